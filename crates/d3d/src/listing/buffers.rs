//! The listing's buffer definitions: each buffer's variables, declared as in HLSL.

use prismc_base::{Budget, Limit, Result, Span};

use crate::Keyword;
use crate::reflection::{Reflection, Slots, Type, TypeClass, Variable, VariableFlags};
use crate::text::one_line;

/// Types are shared in the chunk and spelled out in the listing, so it can be far the larger.
const DEFINITION_BYTES: Limit = Limit::new("bytes of buffer definitions in a listing", 64 << 20);
/// Where the comment after a declaration starts.
const COMMENT_COLUMN: usize = 40;

pub(super) fn definitions(text: &mut String, reflection: &Reflection<'_>) -> Result<()> {
    if reflection.buffers.is_empty() {
        return Ok(());
    }
    text.push_str("//\n// Buffer Definitions: \n//\n");
    let mut printer = Printer { text, reflection, budget: Budget::new(DEFINITION_BYTES), gap: None };
    for buffer in &reflection.buffers {
        put!(printer.text, "// {} {}\n// {{\n//\n", buffer.kind.name(), one_line(&buffer.name));
        printer.gap = None;
        buffer.variables.iter().try_for_each(|variable| printer.variable(variable))?;
        printer.text.push_str("//\n// }\n//\n");
    }
    Ok(())
}

struct Printer<'a> {
    text: &'a mut String,
    reflection: &'a Reflection<'a>,
    budget: Budget,
    /// Whether an empty line is due before the next declaration, or `None` if a buffer has just begun.
    gap: Option<bool>,
}

impl Printer<'_> {
    fn variable(&mut self, variable: &Variable<'_>) -> Result<()> {
        let declared = &self.reflection.types[variable.type_id];
        self.declaration(&variable.name, declared, variable.offset, 3)?;
        match variable.offset {
            u32::MAX => self.text.push_str(" Size:   N/A"),
            _ => put!(self.text, " Size: {:5}", variable.size),
        }
        self.text.push_str(if variable.flags.contains(VariableFlags::USED) { "\n" } else { " [unused]\n" });

        let default = variable.default.as_deref().unwrap_or_default();
        self.budget.spend(4 * default.len(), Span::NONE)?;
        for (index, row) in default.as_chunks().0.chunks(4).enumerate() {
            self.text.push_str(if index == 0 { "//      = " } else { "//        " });
            row.iter().for_each(|&word| put!(self.text, "{:#010x} ", u32::from_le_bytes(word)));
            self.text.push('\n');
        }

        let objects = [("Texture", 't', variable.textures, 11), ("Sampler", 's', variable.samplers, 9)];
        let objects: Vec<_> = objects.into_iter().filter_map(object_range).collect();
        if !objects.is_empty() {
            put!(self.text, "{:COMMENT_COLUMN$}// {}\n", "", objects.join(", "));
        }
        Ok(())
    }

    /// Leaves the last line open, after its offset.
    fn declaration(&mut self, name: &str, declared: &Type<'_>, offset: u32, indent: usize) -> Result<()> {
        let type_name = declared.name.as_deref().map_or(String::new(), |name| format!(" {}", one_line(name)));
        let is_structure = matches!(declared.class, TypeClass::Struct | TypeClass::InterfaceClass);
        if self.gap.replace(is_structure).is_some_and(|is_due| is_due || is_structure) {
            put!(self.text, "//{:indent$}\n", "");
        }
        let start = match declared.class {
            TypeClass::Struct | TypeClass::InterfaceClass => {
                put!(self.text, "//{0:indent$}struct{type_name}\n//{0:indent$}{{\n", "");
                for member in &declared.members {
                    let (declared, offset) =
                        (&self.reflection.types[member.type_id], offset.wrapping_add(member.offset));
                    self.declaration(&member.name, declared, offset, indent + 4)?;
                    self.text.push('\n');
                }
                self.text.push_str("//\n");
                "}".into()
            }
            TypeClass::InterfacePointer => format!("interface{type_name}"),
            TypeClass::Scalar | TypeClass::Object => declared.base.name().into(),
            TypeClass::Vector => format!("{}{}", declared.base.name(), declared.columns),
            TypeClass::ColumnMajorMatrix => {
                format!("{}{}x{}", declared.base.name(), declared.rows, declared.columns)
            }
            TypeClass::RowMajorMatrix => {
                format!("row_major {}{}x{}", declared.base.name(), declared.rows, declared.columns)
            }
        };
        let elements =
            if declared.elements <= 1 { String::new() } else { format!("[{}]", declared.elements) };
        let line = format!("//{:indent$}{start} {}{elements};", "", one_line(name));
        let offset = if offset == u32::MAX { "N/A".into() } else { offset.to_string() };
        put!(self.text, "{line:COMMENT_COLUMN$}// Offset: {offset:>4}");
        self.budget.spend(line.len() + type_name.len() + 4 * indent + COMMENT_COLUMN, Span::NONE)
    }
}

fn object_range((kind, file, Slots { first, count }, width): (&str, char, Slots, usize)) -> Option<String> {
    match count {
        0 => None,
        1 => Some(format!("{:width$}{file}{first}", format!("{kind}: "))),
        _ => Some(format!(
            "{:width$}{file}{first}-{file}{}",
            format!("{kind}s: "),
            first.wrapping_add(count - 1)
        )),
    }
}
