//! Reads one instruction of models 1 to 3.
//!
//! Besides what listings print, it takes what people write: `.rgba`, short swizzles, `c[a0.x + 4]`.

use prismc_base::Result;

use crate::Keyword;
use crate::code::Swizzle;
use crate::cursor::Cursor;
use crate::d3dbc::{
    Comparison, Destination, File, Instruction, Lookup, Modifier, Opcode, Register, Relative, ResultFlags,
    Source, TextureType, Usage, Version,
};
use crate::listing::d3dbc::instruction::NOT_FINITE;

const LARGEST_USAGE_INDEX: u32 = 15;
const OTHER_NAMES: [(Opcode, &str); 4] = [
    (Opcode::BreakP, "breakp"),
    (Opcode::BreakP, "break_pred"),
    (Opcode::If, "if_pred"),
    (Opcode::CallNz, "callnz_pred"),
];

pub(crate) fn parse(mut line: Cursor<'_>, version: Version) -> Result<Instruction> {
    let is_co_issued = line.eat("+");
    let mut predicate = None;
    if version.model.0 >= 2 && line.eat("(") {
        predicate = Some(source(&mut line, version)?);
        line.expect(")")?;
    }
    let start = line;
    let (mut instruction, flags, shift) = name(&mut line, version)?;
    (instruction.is_co_issued, instruction.predicate) = (is_co_issued, predicate);
    if instruction.opcode == Opcode::Break && !line.is_finished() {
        instruction.opcode = Opcode::BreakP;
    }
    let opcode = instruction.opcode;
    if opcode.has_destination() {
        let (register, relative) = address(&mut line, version)?;
        let mask =
            if line.eat_joined(".") { lanes(&mut line).fold(0, |mask, lane| mask | 1 << lane) } else { 0xf };
        instruction.destination = Some(Destination { register, relative, mask, flags, shift });
    } else if !flags.is_empty() || shift != 0 {
        return Err(start.error("only an instruction with a destination takes these suffixes"));
    }
    for index in 0..opcode.sources(version) {
        if index > 0 || opcode.has_destination() {
            line.expect(",")?;
        }
        instruction.sources.push(source(&mut line, version)?);
    }
    while instruction.words.len() < opcode.words() {
        line.expect(",")?;
        instruction.words.push(match opcode {
            Opcode::Def => float(&mut line)?,
            Opcode::DefI => line.integer()?,
            _ => {
                line.longest([(1, "true"), (0, "false")]).ok_or_else(|| line.expected("`true` or `false`"))?
            }
        });
    }
    line.finish()?;
    Ok(instruction)
}

/// The opcode with its suffixes, of which the last belong to the destination.
fn name(line: &mut Cursor<'_>, version: Version) -> Result<(Instruction, ResultFlags, i8)> {
    let start = *line;
    let opcodes = Opcode::ALL.iter().rev().filter(|&&opcode| opcode != Opcode::Comment);
    let names = opcodes.map(|&opcode| (opcode, opcode.name_in(version))).chain(OTHER_NAMES);
    let opcode = line.longest(names).ok_or_else(|| start.expected("an instruction"))?;
    let mut rest = line.split_word();
    let mut instruction = Instruction::new(opcode, None, []);
    match opcode {
        Opcode::Tex => instruction = instruction.with(rest.keyword::<Lookup>()?),
        Opcode::SetP => instruction = instruction.with(rest.keyword::<Comparison>()?),
        Opcode::If | Opcode::Break if let Some(comparison) = rest.eat_keyword::<Comparison>() => {
            let opcode = if opcode == Opcode::If { Opcode::IfC } else { Opcode::BreakC };
            instruction = Instruction::new(opcode, None, []).with(comparison);
        }
        Opcode::Dcl => instruction = declaration(&mut rest)?,
        _ => {}
    }
    let (mut flags, mut shift) = (ResultFlags::empty(), 0);
    while !rest.is_finished() {
        match rest.longest(ResultFlags::NAMES) {
            Some(flag) => flags |= flag,
            None => {
                shift = rest.longest(Destination::SHIFTS).ok_or_else(|| start.expected("an instruction"))?
            }
        }
    }
    Ok((instruction, flags, shift))
}

/// A `dcl` whose register is still to be read.
fn declaration(suffixes: &mut Cursor<'_>) -> Result<Instruction> {
    if let Some(texture) = suffixes.eat_keyword::<TextureType>() {
        return Ok(Instruction::declare_sampler(texture, 0));
    }
    let (mut after, mut usage, mut index) = (*suffixes, Usage::Position, 0);
    if after.eat("_")
        && let Some(named) = after.eat_keyword()
    {
        (*suffixes, usage) = (after, named);
        if suffixes.rest().starts_with(|next: char| next.is_ascii_digit()) {
            index = suffixes.small_integer(LARGEST_USAGE_INDEX)?;
        }
    }
    Ok(Instruction::declare(usage, index as u8, Register::POSITION.mask(0)))
}

fn source(line: &mut Cursor<'_>, version: Version) -> Result<Source> {
    let start = *line;
    let prefix = match line.eat("1") {
        true => line.expect("-").map(|()| "1-")?,
        false => line.longest(["-", "!"].map(|prefix| (prefix, prefix))).unwrap_or_default(),
    };
    let (register, relative) = address(line, version)?;
    let suffixes = Modifier::ALL.iter().map(|modifier| (modifier.affixes().1, modifier.affixes().1));
    let suffix = line.longest(suffixes.chain([("_dz", "_db"), ("_dw", "_da")])).unwrap_or_default();
    let modifier = Modifier::ALL.iter().copied().find(|modifier| modifier.affixes() == (prefix, suffix));
    let modifier = modifier.ok_or_else(|| start.error("these modifiers can't be used together"))?;
    Ok(Source { register, relative, modifier, swizzle: swizzle(line)? })
}

fn address(line: &mut Cursor<'_>, version: Version) -> Result<(Register, Option<Relative>)> {
    let start = *line;
    let (file, mut number) = register(line, version)?;
    let mut relative = None;
    if line.eat_joined("[") {
        loop {
            if line.rest().starts_with(|next: char| next.is_ascii_digit()) {
                number = Some(number.unwrap_or(0).saturating_add(line.integer()?));
            } else {
                let place = *line;
                let (file, number) = register(line, version)?;
                let found = Relative { register: numbered(file, number, place)?, swizzle: swizzle(line)? };
                if relative.replace(found).is_some() || version.model.0 < 2 && found != Relative::address(0) {
                    return Err(place.error("this register can't be added to the number"));
                }
            }
            if !line.eat("+") {
                break line.expect("]")?;
            }
        }
    }
    Ok((numbered(file, number.or(relative.map(|_| 0)), start)?, relative))
}

fn register(line: &mut Cursor<'_>, version: Version) -> Result<(File, Option<u32>)> {
    if let Some(named) = line.longest(Register::NAMED) {
        return Ok((named.file, Some(named.index.into())));
    }
    let files = File::ALL.iter().rev().map(|&file| (file, file.name_in(version)));
    let file = line.longest(files).ok_or_else(|| line.expected("a register"))?;
    Ok((file, line.take_joined(|next| next.is_ascii_digit()).parse().ok()))
}

fn numbered(file: File, number: Option<u32>, start: Cursor<'_>) -> Result<Register> {
    let (runs, run) =
        (if file == File::Constant { &File::CONSTANTS[..] } else { &[file] }, File::CONSTANT_RUN.into());
    let register =
        |number: u32| Some(Register::new(*runs.get(number.div_euclid(run) as usize)?, (number % run) as u16));
    number.and_then(register).ok_or_else(|| start.expected("a register"))
}

/// A short swizzle repeats its last lane.
fn swizzle(line: &mut Cursor<'_>) -> Result<Swizzle> {
    if !line.eat_joined(".") {
        return Ok(Swizzle::IDENTITY);
    }
    let start = *line;
    let lanes: Vec<u8> = lanes(line).collect();
    if !(1..=4).contains(&lanes.len()) {
        return Err(start.expected("one to four lanes"));
    }
    Ok(Swizzle::new(std::array::from_fn(|place| lanes[place.min(lanes.len() - 1)])))
}

fn lanes<'a>(line: &mut Cursor<'a>) -> impl Iterator<Item = u8> + use<'a> {
    const LETTERS: &str = "xyzwrgbaXYZWRGBA";
    let letters = line.take_joined(|next| LETTERS.contains(next)).chars();
    letters.filter_map(|letter| Some(LETTERS.find(letter)? as u8 % 4))
}

fn float(line: &mut Cursor<'_>) -> Result<u32> {
    if let Some(bits) = line.longest(NOT_FINITE) {
        return Ok(bits);
    }
    let start = *line;
    let digits = line.take(|next| next.is_ascii_digit() || "+-.eE".contains(next));
    line.eat_joined("f");
    digits.parse().map(f32::to_bits).map_err(|_| start.expected("a number"))
}
