//! A module as text.

use std::fmt::{self, Display, Formatter};

use prismc_base::Id;

use super::Text;
use crate::{
    Constant, Data, DataId, Detail, Function, Hint, Instruction, LengthStep, Module, Op, Scalar, Storage,
    Type, Value,
};

pub(super) const LANE_LETTERS: [char; 4] = ['x', 'y', 'z', 'w'];

/// Indentation stops growing here, so that the text stays linear in the function.
const DEEPEST_INDENT: usize = 64;

impl Display for Type {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(self.scalar.name())?;
        if self.lanes > 1 { write!(out, "x{}", self.lanes) } else { Ok(()) }
    }
}

impl Display for Module {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(out, "shader {} {}", self.profile, text(&self.settings))?;
        for (id, data) in self.data.iter() {
            match data {
                Data::Array { element, length, stride, matrix } => {
                    let kind = if *matrix { "matrix" } else { "array" };
                    writeln!(out, "type ${} = {kind} {} {length} {stride}", id.0, data_name(self, *element))?;
                }
                Data::Struct { name, members } => {
                    let members = members.iter().map(|member| {
                        format!("{} {} {}", text(&member.name), data_name(self, member.data), member.offset)
                    });
                    writeln!(out, "type ${} = struct {} ({})", id.0, text(name), list(members))?;
                }
                Data::Words { stride } => writeln!(out, "type ${} = words {stride}", id.0)?,
                Data::Opaque | Data::Leaf { .. } => {}
            }
        }
        for (id, variable) in self.variables.iter() {
            let (name, data) = (text(&variable.name), data_name(self, variable.data));
            writeln!(out, "variable @{} {name} {data} {}", id.0, storage(self, &variable.storage))?;
        }
        for (id, _) in self.data.iter().filter(|&(id, _)| !self.data.specialized_length(id).is_empty()) {
            let steps = self.data.specialized_length(id).iter().map(|&step| match step {
                LengthStep::Push(pushed) => value(self, pushed),
                LengthStep::Apply(op) => op.name().to_owned(),
            });
            writeln!(out, "; the length of ${} is {}", id.0, list(steps))?;
        }
        for (id, function) in self.functions.iter() {
            let role = match id {
                _ if id == self.entry => " entry",
                _ if Some(id) == self.patch_constants => " patch_constants",
                _ => "",
            };
            writeln!(out, "\nfunction &{} {}{role}", id.0, text(&function.name))?;
            out.write_str(&print_function(self, function, |_| None))?;
        }
        Ok(())
    }
}

/// A function's instructions, one a line, each with the comment that `comment` gives its index.
pub fn print_function(
    module: &Module,
    function: &Function,
    comment: impl Fn(usize) -> Option<&'static str>,
) -> String {
    let (mut out, mut depth) = (String::new(), 1usize);
    for (index, instruction) in
        function.instructions.iter().enumerate().filter(|(_, found)| found.op != Op::Nop)
    {
        let op = instruction.op;
        depth = depth.saturating_sub((op == Op::End || op.divides_construct()).into());
        out += &"    ".repeat(depth.min(DEEPEST_INDENT));
        depth += usize::from(op.opens_construct() || op.divides_construct());
        if op.opens_construct() {
            out += &format!("^{index} = ");
        } else if instruction.ty != Type::VOID {
            out += &format!("%{index}: {} = ", instruction.ty);
        }
        out += op.name();
        if !instruction.flags.is_empty() {
            out += &format!(" !{}", text(&instruction.flags));
        }
        let operands = list(function.operands(instruction).iter().map(|&operand| value(module, operand)));
        let comment = comment(index).map(|comment| format!("; {comment}"));
        for part in
            [detail(instruction), Some(operands), comment].iter().flatten().filter(|part| !part.is_empty())
        {
            out += " ";
            out += part;
        }
        out += "\n";
    }
    out
}

fn text(item: &impl Text) -> String {
    let mut out = String::new();
    item.print(&mut out);
    out
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

fn data_name(module: &Module, id: DataId) -> String {
    match module.data[id] {
        Data::Opaque => "opaque".to_owned(),
        Data::Leaf { ty, signed } => format!("{}{ty}", if signed { "signed " } else { "" }),
        _ => format!("${}", id.0),
    }
}

fn storage(module: &Module, storage: &Storage) -> String {
    match storage {
        Storage::Local => "local".to_owned(),
        Storage::Private => "private".to_owned(),
        Storage::Shared => "shared".to_owned(),
        Storage::Payload => "payload".to_owned(),
        Storage::RayQuery => "ray_query".to_owned(),
        Storage::Table(leaves) => format!("table [{}]", list(leaves.iter().map(|&leaf| value(module, leaf)))),
        Storage::Specialization { id, default } => format!("specialization {id} {}", value(module, *default)),
        Storage::Input(varying) => format!("input {}", text(&**varying)),
        Storage::Output(varying) => format!("output {}", text(&**varying)),
        Storage::Resource(resource) => format!("resource {}", text(&**resource)),
    }
}

/// None where the detail is what the parser assumes.
fn detail(instruction: &Instruction) -> Option<String> {
    let inside = match instruction.detail {
        Detail::None | Detail::Hint(Hint::None) => return None,
        Detail::Label(_) if !matches!(instruction.op, Op::Exit | Op::Continue) => return None,
        Detail::Label(label) => return Some(format!("^{}", label.index())),
        Detail::Function(function) => return Some(format!("&{}", function.index())),
        Detail::Hint(hint) => text(&hint),
        Detail::Lanes(lanes) => lanes
            .iter()
            .take(instruction.ty.lanes.into())
            .map(|&lane| LANE_LETTERS[usize::from(lane)])
            .collect(),
        Detail::Mask(mask) => {
            (0..4).filter(|lane| mask >> lane & 1 == 1).map(|lane| LANE_LETTERS[lane]).collect()
        }
        Detail::Index(index) => text(&index),
        Detail::Atomic(op) => text(&op),
        Detail::Barrier(barrier) => text(&barrier),
        Detail::Reduce(reduction, scan) => format!("{} {}", text(&reduction), text(&scan)),
        Detail::Ray(property) => text(&property),
        Detail::Dimension(dimension) => text(&dimension),
    };
    Some(format!("[{inside}]"))
}

fn value(module: &Module, value: Value) -> String {
    if let Some(index) = value.instruction() {
        format!("%{index}")
    } else if let Some(variable) = value.variable() {
        format!("@{}", variable.0)
    } else if let Some(constant) = module.constants.get(value) {
        format!("{}({})", constant.ty, list((0..constant.lanes().len()).map(|lane| number(constant, lane))))
    } else {
        "_".to_owned()
    }
}

fn number(constant: &Constant, lane: usize) -> String {
    match constant.ty.scalar {
        _ if constant.undefined >> lane & 1 == 1 => "_".to_owned(),
        Scalar::Bool => (constant.bits[lane] == 1).to_string(),
        scalar if scalar.is_integer() => constant.signed(lane).to_string(),
        _ if constant.float(lane).is_nan() => format!("{:#x}", constant.bits[lane]),
        Scalar::F64 => format!("{:?}", constant.float(lane)),
        _ => format!("{:?}", constant.float(lane) as f32),
    }
}
