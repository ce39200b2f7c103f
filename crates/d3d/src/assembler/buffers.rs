//! Reads the listing's buffer definitions.

use prismc_base::Result;

use super::comments::Comments;
use crate::Keyword;
use crate::cursor::Cursor;
use crate::reflection::*;

/// Reads buffers until a comment that starts none.
pub(super) fn definitions<'a>(
    comments: &mut Comments<'_, 'a>,
    reflection: &mut Reflection<'a>,
) -> Result<()> {
    let mut parser = Parser { comments: comments.clone(), types: &mut reflection.types };
    while let Some(mut line) = parser.next_line()
        && let Some(kind) = line.eat_keyword()
    {
        reflection.buffers.push(parser.buffer(kind, line)?);
        *comments = parser.comments.clone();
    }
    Ok(())
}

struct Parser<'p, 'c, 'a> {
    comments: Comments<'c, 'a>,
    types: &'p mut prismc_base::Arena<TypeId, Type<'a>>,
}

impl<'a> Parser<'_, '_, 'a> {
    fn next_line(&mut self) -> Option<Cursor<'a>> {
        self.comments.find(|&line| !{ line }.rest().is_empty())
    }

    /// The next line inside the braces that follow `opening`.
    fn inner_line(&mut self, opening: &Cursor<'_>) -> Result<Cursor<'a>> {
        self.next_line().ok_or_else(|| opening.error("this definition is not closed"))
    }

    fn buffer(&mut self, kind: BufferKind, mut heading: Cursor<'a>) -> Result<Buffer<'a>> {
        self.inner_line(&heading)?.expect("{")?;
        let mut variables: Vec<Variable<'a>> = Vec::new();
        loop {
            let mut line = self.inner_line(&heading)?;
            match variables.last_mut() {
                _ if line.eat("}") => break,
                Some(last) if line.eat("=") || line.rest().starts_with("0x") => {
                    while !line.is_finished() {
                        last.default.get_or_insert_default().to_mut().extend(line.integer()?.to_le_bytes());
                    }
                }
                Some(last) if line.rest().split_once(':').is_some_and(|(start, _)| !start.contains(' ')) => {
                    last.textures = slots(&mut line, "Texture", "t")?;
                    last.samplers = slots(&mut line, "Sampler", "s")?;
                }
                _ => variables.push(self.variable(line)?),
            }
        }
        let is_short = |variable: &&Variable<'_>| {
            variable.default.as_ref().is_some_and(|bytes| bytes.len() != variable.size as usize)
        };
        if let Some(variable) = variables.iter().find(is_short) {
            return Err(heading.error(format!("the default value of `{}` is not of its size", variable.name)));
        }
        let end =
            variables.iter().map(|variable| variable.offset.saturating_add(variable.size)).max().unwrap_or(0);
        let size = if kind == BufferKind::Element { end } else { end.saturating_add(15) & !15 };
        Ok(Buffer { name: heading.rest().into(), kind, size, flags: 0, variables })
    }

    fn variable(&mut self, mut line: Cursor<'a>) -> Result<Variable<'a>> {
        let Member { name, type_id, offset } = self.declaration(&mut line, 0)?;
        let size = line.expect("Size:").and_then(|()| line.integer())?;
        let flags = if line.eat("[unused]") { VariableFlags::empty() } else { VariableFlags::USED };
        line.finish()?;
        Ok(Variable {
            name,
            offset,
            size,
            flags,
            type_id,
            default: None,
            textures: Slots::NONE,
            samplers: Slots::NONE,
        })
    }

    /// Leaves `line` after the offset, which counts from the start of the buffer.
    fn declaration(&mut self, line: &mut Cursor<'a>, depth: usize) -> Result<Member<'a>> {
        TYPE_DEPTH.check(depth + 1, line.span())?;
        let mut declared =
            if { *line }.word() == "struct" { self.structure(line, depth)? } else { numeric_type(line)? };
        let name = line.take(|next| next != '[' && next != ';').into();
        if line.eat("[") {
            declared.elements = line.small_integer(u16::MAX.into())? as u16;
            line.expect("]")?;
        }
        [";", "//", "Offset:"].iter().try_for_each(|text| line.expect(text))?;
        let offset = line.integer()?;
        declared.members.iter_mut().for_each(|member| member.offset = member.offset.wrapping_sub(offset));
        Ok(Member { name, type_id: self.types.push(declared), offset })
    }

    /// Leaves `line` after the closing brace.
    fn structure(&mut self, line: &mut Cursor<'a>, depth: usize) -> Result<Type<'a>> {
        let opening = *line;
        let name = line.expect("struct").map(|()| line.rest())?;
        self.inner_line(&opening)?.expect("{")?;
        let (mut members, mut scalars) = (Vec::new(), 0_u16);
        loop {
            *line = self.inner_line(&opening)?;
            if line.eat("}") {
                break;
            }
            let member = self.declaration(line, depth + 1)?;
            let Type { rows, columns, elements, .. } = self.types[member.type_id];
            scalars = scalars.wrapping_add(rows.wrapping_mul(columns).wrapping_mul(elements.max(1)));
            members.push(member);
        }
        Ok(Type { members, ..plain_type(name, TypeClass::Struct, BaseType::Void, 1, scalars) })
    }
}

fn numeric_type<'a>(line: &mut Cursor<'a>) -> Result<Type<'a>> {
    let is_row_major = line.eat(TypeClass::RowMajorMatrix.name());
    let name = { *line }.word();
    let base = line.keyword()?;
    let size = |line: &mut Cursor<'_>| line.take_joined(|next| ('1'..='4').contains(&next)).parse().ok();
    let (class, rows, columns) = match (size(line), line.eat_joined("x").then(|| size(line)).flatten()) {
        (Some(rows), Some(columns)) if is_row_major => (TypeClass::RowMajorMatrix, rows, columns),
        (Some(rows), Some(columns)) => (TypeClass::ColumnMajorMatrix, rows, columns),
        (Some(columns), None) => (TypeClass::Vector, 1, columns),
        _ => (TypeClass::Scalar, 1, 1),
    };
    Ok(plain_type(name, class, base, rows, columns))
}

fn plain_type(name: &str, class: TypeClass, base: BaseType, rows: u16, columns: u16) -> Type<'_> {
    let name = (!name.is_empty()).then_some(name.into());
    Type { name, class, base, rows, columns, elements: 0, members: Vec::new(), lineage: Lineage::default() }
}

/// Reads `Textures: t0-t2,` or `Sampler: s1`, if it comes next.
fn slots(line: &mut Cursor<'_>, kind: &str, file: &str) -> Result<Slots> {
    if !line.eat(kind) {
        return Ok(Slots::NONE);
    }
    line.eat_joined("s");
    let register = |line: &mut Cursor<'_>| line.expect(file).and_then(|()| line.integer());
    let first = line.expect(":").and_then(|()| register(line))?;
    let last = if line.eat("-") { register(line)? } else { first };
    line.eat(",");
    Ok(Slots { first, count: last.wrapping_sub(first).wrapping_add(1) })
}
