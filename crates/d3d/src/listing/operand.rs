//! Operands and literals as text.

use super::Form;
use crate::Keyword;
use crate::code::{File, Kind, Modifier, Operand, Precision, Selection};
use crate::text::{LANES, mask_letters, six_decimals};

/// The largest integer that is printed in decimal.
const LARGEST_DECIMAL: u32 = 10000;

/// How the operands of one instruction are printed.
#[derive(Clone, Copy)]
pub(super) struct Style {
    pub(super) form: Form,
    pub(super) has_spaces: bool,
    /// What a literal's bits are shown as.
    pub(super) kind: Kind,
    /// The precision that the instruction converts the operand to.
    pub(super) converted_to: Option<Precision>,
}

impl Style {
    pub(super) fn operand(self, text: &mut String, operand: &Operand) {
        text.push_str(operand.modifier.name());
        if operand.is_literal() {
            self.literal(text, operand);
        } else {
            self.register(text, operand);
            selection(text, operand.selection);
        }
        match self.converted_to.filter(|&target| target != operand.precision) {
            Some(target) => put!(text, " {{{} as {}}}", operand.precision.name(), target.name()),
            None if operand.precision != Precision::Full => put!(text, " {{{}}}", operand.precision.name()),
            None => {}
        }
        if operand.non_uniform {
            text.push_str(" { nonuniform }");
        }
        if matches!(operand.modifier, Modifier::Absolute | Modifier::NegateAbsolute) {
            text.push('|');
        }
    }

    fn register(self, text: &mut String, operand: &Operand) {
        if self.has_spaces && operand.file.is_bound() {
            text.push_str(&operand.file.name().to_ascii_uppercase());
        } else {
            text.push_str(operand.file.name());
        }
        // A first index is part of the name, unless it picks a vertex or a table's entry.
        let first_is_bracketed = match operand.file {
            File::ImmediateConstantBuffer | File::This => true,
            File::Input | File::InputControlPoint | File::OutputControlPoint => operand.dimensions > 1,
            _ => false,
        };
        for dimension in 0..operand.dimensions.into() {
            let constant = operand.values[dimension] as i32;
            match operand.relative[dimension] {
                Some(relative) => {
                    text.push('[');
                    Style { converted_to: None, ..self }.operand(text, &relative.operand());
                    put!(text, " + {constant}]");
                }
                None if dimension == 0 && !first_is_bracketed => put!(text, "{}", constant as u32),
                None => put!(text, "[{constant}]"),
            }
        }
    }

    fn literal(self, text: &mut String, operand: &Operand) {
        put!(text, "{}(", operand.file.name());
        let words = &operand.values[..operand.literal_words()];
        if operand.file == File::DoubleLiteral {
            separated(text, ", ", words.as_chunks().0, |text, &[low, high]| {
                self.double(text, u64::from(high) << 32 | u64::from(low));
            });
        } else {
            let is_tight = self.form == Form::Microsoft && self.kind == Kind::Any;
            separated(text, if is_tight { "," } else { ", " }, words, |text, &bits| self.number(text, bits));
        }
        text.push(')');
    }

    pub(super) fn number(self, text: &mut String, bits: u32) {
        let value = f32::from_bits(bits);
        let looks_like_float = value.is_normal() || bits == (-0.0_f32).to_bits();
        let is_float = match (self.kind, self.form) {
            (Kind::Float, Form::Microsoft) => true,
            (Kind::Float, Form::Exact) => looks_like_float || bits == 0,
            (kind, _) => kind == Kind::Any && looks_like_float,
        };
        match self.form {
            Form::Microsoft if is_float => put!(text, "{}", six_decimals(value.into())),
            Form::Exact if is_float => put!(text, "{value:?}"),
            _ if (bits as i32).unsigned_abs() <= LARGEST_DECIMAL => put!(text, "{}", bits as i32),
            _ => put!(text, "{bits:#010x}"),
        }
    }

    fn double(self, text: &mut String, bits: u64) {
        match (self.form, f64::from_bits(bits)) {
            (Form::Microsoft, value) => put!(text, "{}l", six_decimals(value)),
            (Form::Exact, value) if value.is_finite() => put!(text, "{value:?}l"),
            (Form::Exact, _) => put!(text, "{bits:#018x}"),
        }
    }
}

fn selection(text: &mut String, selection: Selection) {
    match selection {
        Selection::None | Selection::Scalar => {}
        Selection::Mask(mask) => put!(text, ".{}", mask_letters(mask)),
        Selection::Lane(lane) => text.extend(['.', LANES[usize::from(lane)]]),
        Selection::Swizzle(swizzle) => {
            text.push('.');
            text.extend(swizzle.lanes().map(|lane| LANES[usize::from(lane)]));
        }
    }
}

pub(super) fn separated<T>(
    text: &mut String,
    separator: &str,
    items: impl IntoIterator<Item = T>,
    mut print: impl FnMut(&mut String, T),
) {
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            text.push_str(separator);
        }
        print(text, item);
    }
}
