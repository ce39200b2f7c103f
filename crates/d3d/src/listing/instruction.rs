//! One instruction as text, by the [`Part`]s of its row.

use super::Form;
use super::operand::{Style, separated};
use crate::Keyword;
use crate::code::*;
use crate::text::{mask_letters, quoted};

/// What stands for a field whose bits mean nothing.
const UNKNOWN: &str = "???";
/// Microsoft's listing joins this to `dcl_globalFlags`.
pub(crate) const NO_FLAGS: &str = "none";

pub(super) fn print(text: &mut String, instruction: &Instruction, form: Form, has_spaces: bool) {
    let style = Style { form, has_spaces, kind: Kind::Any, converted_to: None };
    let mut printer = Printer { text, instruction, style, words: &instruction.words };
    let row = instruction.opcode.row();
    match instruction.opcode {
        Opcode::CustomData => printer.custom_data(),
        _ if row.class == Class::Declaration || row.parts.contains(&Part::Operand) => {
            printer.text.push_str(instruction.opcode.name());
            row.parts.iter().for_each(|&part| printer.part(part));
        }
        _ => printer.operation(),
    }
}

struct Printer<'a> {
    text: &'a mut String,
    instruction: &'a Instruction,
    style: Style,
    /// The words that no part has taken yet.
    words: &'a [u32],
}

impl Printer<'_> {
    fn operation(&mut self) {
        let Instruction { opcode, texel_offset, resource_dimension, return_types, .. } = *self.instruction;
        self.text.push_str(opcode.name());
        let (test, suffixes) = opcode.row().test_and_suffixes();
        test.iter().for_each(|&part| self.part(part));
        // `sync` keeps a flag where others keep saturation, and Microsoft's listing shows it as both.
        let shows_saturation =
            opcode.row().has_result() || opcode == Opcode::Sync && self.style.form == Form::Microsoft;
        if shows_saturation {
            self.flags(ResultFlags::NAMES, u32::MAX);
        }
        self.text.extend(texel_offset.map(|_| "_aoffimmi"));
        self.text.extend(resource_dimension.map(|_| "_indexable"));
        match self.instruction.get() {
            Some(Precise(0xf)) => self.text.push_str(" [precise]"),
            Some(Precise(mask @ 1..)) => put!(self.text, " [precise({})]", mask_letters(mask)),
            _ => {}
        }
        if let Some([u, v, w]) = texel_offset {
            put!(self.text, "({u},{v},{w})");
        }
        match resource_dimension {
            Some((dimension @ Dimension::StructuredBuffer, stride)) => {
                put!(self.text, "({}, stride={stride})", dimension.name())
            }
            Some((dimension, _)) => put!(self.text, "({})", dimension.name()),
            None => {}
        }
        if return_types.is_some() {
            self.return_types(return_types);
        }
        suffixes.iter().for_each(|&part| self.part(part));
        if opcode != Opcode::Sync {
            self.text.push(' ');
        }
        separated(self.text, ", ", self.instruction.operands.iter().enumerate(), |text, (index, operand)| {
            let (kind, converted_to) =
                (literal_kind(opcode, index, self.style.form), converted_to(self.instruction, index));
            Style { kind, converted_to, ..self.style }.operand(text, operand);
        });
    }

    fn part(&mut self, part: Part) {
        match part {
            Part::Operand => self.declared_operand(),
            Part::Comma => self.text.push(','),
            Part::Test => self.keyword::<Test>("", ""),
            Part::SizeType => self.keyword::<SizeType>("", ""),
            Part::CountType => self.keyword::<CountType>("", ""),
            Part::SyncFlags => {
                let is_global = self.instruction.controls & SyncFlags::UAV_GLOBAL.bits() != 0;
                let implied = if is_global && self.style.form == Form::Microsoft {
                    SyncFlags::UAV_GROUP.bits()
                } else {
                    0
                };
                self.flags(SyncFlags::NAMES, !implied);
            }
            Part::UavFlags => self.flags(UavFlags::NAMES, u32::MAX),
            Part::GlobalFlags => {
                self.text.push_str(if self.instruction.controls == 0 { NO_FLAGS } else { " " });
                let set = GlobalFlags::NAMES.iter().filter(|row| self.instruction.controls & row.0 != 0);
                separated(self.text, " | ", set, |text, row| text.push_str(row.1));
            }
            Part::Dimension => self.keyword::<Dimension>("_", ""),
            Part::Samples => {
                if let (
                    Some(Dimension::Texture2DMs | Dimension::Texture2DMsArray),
                    Some(SampleCount(count)),
                ) = (self.instruction.get(), self.instruction.get())
                {
                    put!(self.text, "({count})");
                }
            }
            Part::Indexing => self.keyword::<Indexing>(" ", ""),
            Part::SamplerMode => self.keyword::<SamplerMode>(" ", ""),
            Part::Interpolation => self.keyword::<Interpolation>(" ", ""),
            Part::Topology => self.keyword::<Topology>(" ", " "),
            Part::Primitive => match self.instruction.get() {
                Some(Primitive::Patch(points)) => put!(self.text, " patch{points} "),
                other => {
                    let row = Primitive::NAMED.iter().find(|row| Some(row.0) == other);
                    put!(self.text, " {} ", row.map_or(UNKNOWN, |row| row.2));
                }
            },
            Part::ControlPoints => {
                put!(self.text, " {}", self.instruction.get().map_or(0, |ControlPoints(count)| count))
            }
            Part::Domain => self.keyword::<Domain>(" ", ""),
            Part::Partitioning => self.keyword::<Partitioning>(" ", ""),
            Part::OutputPrimitive => self.keyword::<OutputPrimitive>(" ", ""),
            _ => self.words_part(part),
        }
    }

    fn words_part(&mut self, part: Part) {
        let taken;
        (taken, self.words) = self.words.split_at(part.words(self.style.has_spaces));
        match (part, taken) {
            (Part::Number, [number]) => put!(self.text, " {number}"),
            (Part::Factor, &[bits]) => {
                self.text.push(' ');
                Style { kind: Kind::Float, ..self.style }.operand(self.text, &Operand::scalar(bits));
            }
            (Part::ReturnTypes, &[packed]) => {
                self.text.push(' ');
                self.return_types(ReturnType::unpack(packed));
            }
            (Part::SystemName, &[code]) => {
                put!(self.text, " {}", SystemName::from_code(code).map_or(UNKNOWN, Keyword::name))
            }
            (Part::BufferSize | Part::CallSite, [number]) => put!(self.text, "[{number}]"),
            (Part::Space, [space]) => put!(self.text, ", space={space}"),
            (Part::TempArray, [register, length]) => put!(self.text, " x{register}[{length}]"),
            (Part::FunctionBody, [body]) => put!(self.text, " fb{body}"),
            (Part::FunctionTable, [table, _]) => {
                put!(self.text, " ft{table}");
                self.table("fb");
            }
            (Part::Interface, [interface, calls, lengths]) => {
                let suffix =
                    if self.instruction.get() == Some(Indexing::Dynamic) { "_dynamicindexed" } else { "" };
                put!(self.text, "{suffix} fp{interface}[{}][{calls}]", lengths >> 16);
                self.table("ft");
            }
            _ => {}
        }
    }

    fn keyword<K: Keyword + Control>(&mut self, before: &str, after: &str) {
        self.text.extend([before, self.instruction.get().map_or(UNKNOWN, K::name), after]);
    }

    fn flags(&mut self, names: &[(u32, &str)], shown: u32) {
        self.text.extend(
            names.iter().filter(|row| self.instruction.controls & shown & row.0 != 0).map(|row| row.1),
        );
    }

    fn return_types(&mut self, types: Option<[ReturnType; 4]>) {
        put!(self.text, "({})", types.map_or([UNKNOWN; 4], |types| types.map(Keyword::name)).join(","));
    }

    fn table(&mut self, prefix: &str) {
        self.text.push_str(" = {");
        separated(self.text, ", ", self.words, |text, entry| put!(text, "{prefix}{entry}"));
        self.text.push('}');
    }

    fn declared_operand(&mut self) {
        let operand = &self.instruction.operands[0];
        self.text.push(' ');
        if !self.instruction.opcode.declares_binding() {
            return self.style.operand(self.text, operand);
        }
        let name = operand.file.name().to_ascii_uppercase();
        match operand.values {
            [id, first, u32::MAX, _] if self.style.has_spaces => put!(self.text, "{name}{id}[{first}:*]"),
            [id, first, last, _] if self.style.has_spaces => put!(self.text, "{name}{id}[{first}:{last}]"),
            [register, size, ..] if operand.file == File::ConstantBuffer => {
                put!(self.text, "{name}{register}[{size}]")
            }
            _ => self.style.operand(self.text, &operand.select(Selection::None)),
        }
    }

    fn custom_data(&mut self) {
        if let Some(message) = Message::from_instruction(self.instruction) {
            put!(
                self.text,
                "{} {}",
                if message.is_error { "errorf" } else { "printf" },
                quoted(&message.format)
            );
            for argument in &message.arguments {
                self.text.push_str(", ");
                self.style.operand(self.text, argument);
            }
        } else if let Some(class @ DataClass::ImmediateConstantBuffer) = self.instruction.get() {
            put!(self.text, "{} {{ ", class.name());
            separated(self.text, &format!(",\n{:30}", ""), self.words.chunks(4), |text, row| {
                text.push_str("{ ");
                separated(text, ", ", row, |text, &bits| self.style.number(text, bits));
                text.push('}');
            });
            self.text.push_str(" }");
        } else {
            self.text.push_str("undecipherable custom data");
        }
    }
}

/// Microsoft's listing shows all the literals of an instruction alike, and takes some that are
/// floats for integers.
fn literal_kind(opcode: Opcode, index: usize, form: Form) -> Kind {
    use Opcode::*;
    let row = opcode.row();
    let sources = &row.kinds()[row.destinations.into()..];
    match opcode {
        _ if form == Form::Exact => row.kinds()[index],
        _ if sources.contains(&Kind::Any) => Kind::Any,
        Lod | Rcp | DerivRtxCoarse | DerivRtxFine | DerivRtyCoarse | DerivRtyFine => Kind::Int,
        Gather4Po | Gather4PoC | Gather4PoFeedback | Gather4PoCFeedback => Kind::Int,
        EvalSnapped | EvalSampleIndex | EvalCentroid | DFma | DRcp | DToI | DToU => Kind::Int,
        _ if sources.contains(&Kind::Float) || sources.contains(&Kind::Double) => Kind::Float,
        _ => Kind::Int,
    }
}

/// Arithmetic works in the precision of its first destination.
fn converted_to(instruction: &Instruction, index: usize) -> Option<Precision> {
    use Opcode::*;
    let row = instruction.opcode.row();
    let first_source = row.destinations.into();
    let is_arithmetic = matches!(
        row.class,
        Class::Float
            | Class::Rounding
            | Class::Int
            | Class::Uint
            | Class::Arithmetic
            | Class::Move
            | Class::Select
    );
    let converts = match instruction.opcode {
        IShl | IShr | UShr | UBfe | IBfe | Bfi | EvalSnapped | EvalSampleIndex | DToF => {
            index == first_source
        }
        _ => {
            is_arithmetic
                && index >= first_source
                && ![row.kinds()[0], row.kinds()[index]].contains(&Kind::Condition)
        }
    };
    converts.then(|| instruction.operands[0].precision)
}
