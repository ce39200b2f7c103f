//! One instruction of models 1 to 3, as text.

use crate::Keyword;
use crate::code::Swizzle;
use crate::d3dbc::{
    Comparison, Destination, File, Instruction, Lookup, Opcode, Register, Relative, ResultFlags, Source,
    Usage, Version,
};
use crate::text::{LANES, mask_letters};

/// How Microsoft's C library prints what is no number.
pub(crate) const NOT_FINITE: [(u32, &str); 4] =
    [(0x7f80_0000, "1.#INF"), (0xff80_0000, "-1.#INF"), (0x7fc0_0000, "1.#QNAN"), (0xffc0_0000, "-1.#IND")];

pub(super) fn print(text: &mut String, instruction: &Instruction, version: Version) {
    if instruction.is_co_issued {
        text.push_str("+ ");
    }
    if let Some(predicate) = &instruction.predicate {
        text.push('(');
        source(text, predicate, version);
        text.push_str(") ");
    }
    name(text, instruction, version);
    let mut separator = " ";
    if let Some(Destination { register, relative, mask, .. }) = instruction.destination {
        text.push_str(std::mem::replace(&mut separator, ", "));
        address(text, register, relative, version);
        if mask != 0xf {
            put!(text, ".{}", mask_letters(mask));
        }
    }
    for operand in &instruction.sources {
        text.push_str(std::mem::replace(&mut separator, ", "));
        source(text, operand, version);
    }
    for &word in &instruction.words {
        match instruction.opcode {
            Opcode::Def => put!(text, ", {}", nine_digits(word)),
            Opcode::DefI => put!(text, ", {}", word as i32),
            Opcode::DefB => put!(text, ", {}", word != 0),
            _ => break,
        }
    }
}

fn name(text: &mut String, instruction: &Instruction, version: Version) {
    text.push_str(instruction.opcode.name_in(version));
    match instruction.opcode {
        Opcode::Tex => text.extend(instruction.get().map(Lookup::name)),
        opcode if opcode.compares() => text.extend(instruction.get().map(Comparison::name)),
        _ => {}
    }
    let Some(Destination { register, flags, shift, .. }) = instruction.destination else { return };
    if instruction.opcode == Opcode::Dcl {
        // A pixel shader's registers have usages only where they are the inputs of model 3.
        let has_usage = !version.is_pixel() || register.file == File::Input && version.model.0 >= 3;
        match (instruction.texture_type(), instruction.usage()) {
            (Some(texture), _) => text.push_str(texture.name()),
            (_, Some((Usage::Position, 0))) if !has_usage => {}
            (_, Some((usage, 0))) => put!(text, "_{}", usage.name()),
            (_, Some((usage, index))) => put!(text, "_{}{index}", usage.name()),
            _ => {}
        }
    }
    text.extend(Destination::SHIFTS.iter().filter(|row| row.0 == shift).map(|row| row.1));
    text.extend(ResultFlags::NAMES.iter().filter(|row| flags.contains(row.0)).map(|row| row.1));
}

fn source(text: &mut String, source: &Source, version: Version) {
    let (prefix, suffix) = source.modifier.affixes();
    text.push_str(prefix);
    address(text, source.register, source.relative, version);
    text.push_str(suffix);
    swizzle(text, source.swizzle);
}

fn address(text: &mut String, register: Register, relative: Option<Relative>, version: Version) {
    text.push_str(&register.name(version));
    if let Some(relative) = relative {
        put!(text, "[{}", relative.register.name(version));
        swizzle(text, relative.swizzle);
        text.push(']');
    }
}

fn swizzle(text: &mut String, swizzle: Swizzle) {
    let letters = swizzle.lanes().map(|lane| LANES[usize::from(lane)]);
    if swizzle != Swizzle::IDENTITY {
        text.push('.');
        text.extend(&letters[..if letters == [letters[0]; 4] { 1 } else { 4 }]);
    }
}

/// C's `%.9g` as Microsoft's library prints it: ties go away from zero, and exponents have three digits.
fn nine_digits(bits: u32) -> String {
    let number = f64::from(f32::from_bits(bits));
    if !number.is_finite() {
        return NOT_FINITE.iter().find(|row| row.0 == bits).unwrap_or(&NOT_FINITE[2]).1.into();
    }
    let size = if number == 0.0 { 0.0 } else { number.abs().next_up() };
    let scientific = format!("{size:.8e}");
    let (digits, exponent) = scientific.split_once('e').expect("the format has an exponent");
    let (digits, exponent) = match exponent.parse::<i32>().expect("the exponent is a number") {
        exponent @ -4..=8 => (format!("{size:.0$}", (8 - exponent) as usize), String::new()),
        exponent => (digits.into(), format!("e{exponent:+04}")),
    };
    let digits =
        if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { &digits };
    format!("{}{digits}{exponent}", if number.is_sign_negative() { "-" } else { "" })
}
