//! Reads one instruction, by the [`Part`]s of its row.

use prismc_base::{Model, Result};

use super::operand::{self, Role, list, number};
use crate::Keyword;
use crate::code::*;
use crate::cursor::{Cursor, is_in_word};
use crate::listing::instruction::NO_FLAGS;

/// The largest stride that an access can repeat.
const LARGEST_STRIDE: u32 = 0xfff;

/// Reads the instruction on `line`. An immediate constant buffer goes on in the `lines` after it.
pub(crate) fn parse<'a>(
    mut line: Cursor<'a>,
    lines: &mut impl Iterator<Item = Cursor<'a>>,
    program: &Program,
) -> Result<Instruction> {
    if line.eat(DataClass::ImmediateConstantBuffer.name()) {
        return immediate_constants(line, lines);
    }
    if let Some(is_error) = line.longest([(false, "printf"), (true, "errorf")]) {
        return message(line, is_error);
    }
    let start = line;
    let opcode = opcode(&mut line)?;
    let mut parser = Parser { cursor: line, instruction: Instruction::new(opcode, []), model: program.model };
    let row = opcode.row();
    if row.class == Class::Declaration || row.parts.contains(&Part::Operand) {
        row.parts.iter().try_for_each(|&part| parser.part(part))?;
    } else {
        parser.operation(start)?;
    }
    parser.cursor.finish().map(|()| parser.instruction)
}

/// Takes the longest name that ends where the word does, or at one of its underscores.
fn opcode(cursor: &mut Cursor<'_>) -> Result<Opcode> {
    let word = { *cursor }.word();
    let word = word.strip_suffix(NO_FLAGS).unwrap_or(word);
    let mut names = std::iter::successors(Some(word), |name| Some(name.rsplit_once('_')?.0));
    let found = names.find_map(Opcode::from_name).filter(|&opcode| opcode != Opcode::CustomData);
    let opcode = found.ok_or_else(|| cursor.expected("an instruction"))?;
    cursor.eat(opcode.name());
    Ok(opcode)
}

fn immediate_constants<'a>(
    mut cursor: Cursor<'a>,
    lines: &mut impl Iterator<Item = Cursor<'a>>,
) -> Result<Instruction> {
    let start = cursor;
    let mut instruction = Instruction::new(Opcode::CustomData, []).with(DataClass::ImmediateConstantBuffer);
    cursor.expect("{")?;
    loop {
        while cursor.is_finished() {
            cursor =
                lines.next().ok_or_else(|| start.error("the immediate constant buffer is not closed"))?;
        }
        if cursor.eat("}") {
            return cursor.finish().map(|()| instruction);
        }
        for opening in ["{", ",", ",", ","] {
            cursor.expect(opening)?;
            instruction.words.push(number(&mut cursor)?);
        }
        cursor.expect("}")?;
        cursor.eat(",");
    }
}

fn message(mut cursor: Cursor<'_>, is_error: bool) -> Result<Instruction> {
    let mut message = Message { is_error, format: cursor.string()?, arguments: Vec::new() };
    while cursor.eat(",") {
        message.arguments.push(operand::parse(&mut cursor, Role::Source)?);
    }
    cursor.finish().map(|()| message.to_instruction())
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    instruction: Instruction,
    model: Model,
}

impl<'a> Parser<'a> {
    fn operation(&mut self, start: Cursor<'_>) -> Result<()> {
        let opcode = self.instruction.opcode;
        let row = opcode.row();
        let (test, suffixes) = row.test_and_suffixes();
        test.iter().try_for_each(|&part| self.part(part))?;
        if row.has_result() || opcode == Opcode::Sync {
            self.flags(ResultFlags::NAMES);
        }
        self.extensions()?;
        suffixes.iter().try_for_each(|&part| self.part(part))?;
        if !{ self.cursor }.take_joined(is_in_word).is_empty() {
            return Err(start.expected("an instruction"));
        }
        for index in 0..row.kinds().len() {
            if self.cursor.is_finished() {
                return Err(start.error(format!("`{}` takes {} operands", opcode.name(), row.kinds().len())));
            }
            if index > 0 {
                self.cursor.expect(",")?;
            }
            let role = if index < row.destinations.into() { Role::Destination } else { Role::Source };
            self.instruction.operands.push(operand::parse(&mut self.cursor, role)?);
        }
        // FXC ends a texture's `samplepos` with a word that means nothing.
        if opcode == Opcode::SamplePos && self.instruction.operands[1].file == File::Resource {
            self.instruction.words.push(0);
        }
        Ok(())
    }

    fn extensions(&mut self) -> Result<()> {
        let (has_offset, is_indexable) =
            (self.cursor.eat_joined("_aoffimmi"), self.cursor.eat_joined("_indexable"));
        let mut ahead = self.cursor;
        if ahead.eat("[precise") {
            let mut mask = 0xf;
            if ahead.eat("(") {
                mask = ahead.mask();
                ahead.expect(")")?;
            }
            ahead.expect("]")?;
            self.instruction.set(Precise(mask));
            self.cursor = ahead;
        }
        if has_offset {
            self.instruction.texel_offset = Some(self.tuple("three offsets", |cursor| {
                let start = *cursor;
                let offset = cursor.integer()? as i32;
                if (-8..8).contains(&offset) {
                    Ok(offset as i8)
                } else {
                    Err(start.expected("an offset from -8 to 7"))
                }
            })?);
        }
        if is_indexable {
            self.cursor.expect("(")?;
            let dimension = self.cursor.keyword()?;
            let stride =
                if self.cursor.eat(",") { self.after("stride=")?.small_integer(LARGEST_STRIDE)? } else { 0 };
            self.cursor.expect(")")?;
            self.instruction.resource_dimension = Some((dimension, stride as u16));
        }
        if { self.cursor }.eat_joined("(") {
            self.instruction.return_types = Some(self.tuple("four return types", Cursor::keyword)?);
        }
        Ok(())
    }

    fn part(&mut self, part: Part) -> Result<()> {
        match part {
            Part::Operand => self.declared_operand()?,
            Part::Comma => self.cursor.expect(",")?,
            Part::Test => {
                let test = self.cursor.eat_keyword::<Test>();
                self.instruction.set(test.ok_or_else(|| self.cursor.expected("`_z` or `_nz`"))?);
            }
            Part::SizeType => self.suffix::<SizeType>(),
            Part::CountType => self.suffix::<CountType>(),
            Part::SyncFlags => self.flags(SyncFlags::NAMES),
            Part::UavFlags => self.flags(UavFlags::NAMES),
            Part::GlobalFlags => {
                self.cursor.eat(NO_FLAGS);
                while !self.cursor.is_finished() {
                    let flag = self.cursor.longest(GlobalFlags::NAMES.iter().copied());
                    self.instruction.controls |= flag.ok_or_else(|| self.cursor.expected("a global flag"))?;
                    self.cursor.eat("|");
                }
            }
            Part::Dimension => self.cursor.expect("_").and_then(|()| self.control::<Dimension>())?,
            Part::Samples => {
                let is_multisampled = matches!(
                    self.instruction.get(),
                    Some(Dimension::Texture2DMs | Dimension::Texture2DMsArray)
                );
                if is_multisampled && self.cursor.eat_joined("(") {
                    self.instruction.set(SampleCount(self.cursor.small_integer(127)? as u8));
                    self.cursor.expect(")")?;
                }
            }
            Part::Indexing => self.control::<Indexing>()?,
            Part::SamplerMode => self.control::<SamplerMode>()?,
            Part::Interpolation => self.control::<Interpolation>()?,
            Part::Topology => self.control::<Topology>()?,
            Part::Primitive => self.primitive()?,
            Part::ControlPoints => self.instruction.set(ControlPoints(self.cursor.small_integer(32)? as u8)),
            Part::Domain => self.control::<Domain>()?,
            Part::Partitioning => self.control::<Partitioning>()?,
            Part::OutputPrimitive => self.control::<OutputPrimitive>()?,
            _ => {
                let words = self.words_part(part)?;
                self.instruction.words.extend(words);
            }
        }
        Ok(())
    }

    fn words_part(&mut self, part: Part) -> Result<Vec<u32>> {
        Ok(match part {
            Part::Number => vec![self.cursor.integer()?],
            Part::Factor => {
                self.cursor.expect("l").and_then(|()| self.tuple::<_, 1>("one number", number))?.into()
            }
            Part::ReturnTypes => vec![ReturnType::pack(self.tuple("four return types", Cursor::keyword)?)],
            Part::SystemName => vec![self.cursor.keyword::<SystemName>()?.code()],
            Part::BufferSize if self.has_spaces() => vec![self.bracketed()?],
            Part::Space if self.has_spaces() => {
                vec![self.cursor.expect(",").and_then(|()| self.after("space="))?.integer()?]
            }
            Part::TempArray => vec![self.after("x")?.integer()?, self.bracketed()?],
            Part::FunctionBody => vec![self.after("fb")?.integer()?],
            Part::FunctionTable => {
                let (table, bodies) = (self.after("ft")?.integer()?, self.table("fb")?);
                [vec![table, bodies.len() as u32], bodies].concat()
            }
            Part::Interface => {
                if self.cursor.eat_joined("_dynamicindexed") {
                    self.instruction.set(Indexing::Dynamic);
                }
                let (interface, length, calls) =
                    (self.after("fp")?.integer()?, self.bracketed()?, self.bracketed()?);
                let tables = self.table("ft")?;
                [vec![interface, calls, length << 16 | tables.len() as u32], tables].concat()
            }
            Part::CallSite => {
                // The operand took the call site for its last index.
                let operand = &mut self.instruction.operands[0];
                let last = operand.dimensions.checked_sub(1).ok_or_else(|| self.cursor.expected("`[`"))?;
                operand.dimensions = last;
                vec![std::mem::take(&mut operand.values[usize::from(last)])]
            }
            _ => Vec::new(),
        })
    }

    fn declared_operand(&mut self) -> Result<()> {
        let start = self.cursor;
        let operand = if !self.instruction.opcode.declares_binding() {
            operand::parse(&mut self.cursor, Role::Declared)?
        } else {
            let file = self.cursor.eat_keyword().filter(|file: &File| file.is_bound());
            let (file, id) = (
                file.ok_or_else(|| start.expected("a `CB`, `s`, `t` or `u` register"))?,
                self.cursor.integer()?,
            );
            if self.has_spaces() {
                let first = self.after("[")?.integer()?;
                let last = if self.after(":")?.eat("*") { u32::MAX } else { self.cursor.integer()? };
                self.cursor.expect("]")?;
                Operand::new(file, &[id, first, last]).select(Selection::Swizzle(Swizzle::IDENTITY))
            } else if file == File::ConstantBuffer {
                Operand::new(file, &[id, self.bracketed()?]).select(Selection::Swizzle(Swizzle::IDENTITY))
            } else {
                Operand::new(file, &[id])
            }
        };
        self.instruction.operands.push(operand);
        Ok(())
    }

    fn primitive(&mut self) -> Result<()> {
        let start = self.cursor;
        let primitive = match self.cursor.eat("patch") {
            true => self
                .cursor
                .integer()
                .ok()
                .filter(|points| (1..=32).contains(points))
                .map(|points| Primitive::Patch(points as u8)),
            false => self.cursor.longest(Primitive::NAMED.map(|row| (row.0, row.2))),
        };
        self.instruction.set(primitive.ok_or_else(|| start.expected("an input primitive"))?);
        Ok(())
    }

    fn has_spaces(&self) -> bool {
        self.model >= Model(5, 1)
    }

    fn control<K: Keyword + Control>(&mut self) -> Result<()> {
        self.instruction.set(self.cursor.keyword::<K>()?);
        Ok(())
    }

    /// A control whose usual value has no name.
    fn suffix<K: Keyword + Control>(&mut self) {
        if let Some(&value) = K::ALL[1..].iter().find(|value| self.cursor.eat_joined(value.name())) {
            self.instruction.set(value);
        }
    }

    /// Flags that are joined to the name, in any order.
    fn flags(&mut self, names: &[(u32, &str)]) {
        while let Some(row) = names.iter().find(|row| self.cursor.eat_joined(row.1)) {
            self.instruction.controls |= row.0;
        }
    }

    fn after(&mut self, text: &str) -> Result<&mut Cursor<'a>> {
        self.cursor.expect(text)?;
        Ok(&mut self.cursor)
    }

    fn bracketed(&mut self) -> Result<u32> {
        let number = self.after("[")?.integer()?;
        self.cursor.expect("]").map(|()| number)
    }

    fn tuple<T, const N: usize>(
        &mut self,
        what: &str,
        item: impl Fn(&mut Cursor<'a>) -> Result<T>,
    ) -> Result<[T; N]> {
        let start = self.cursor;
        list(self.after("(")?, item)?.try_into().map_err(|_| start.error(format!("expected {what}")))
    }

    fn table(&mut self, prefix: &str) -> Result<Vec<u32>> {
        let mut entries = Vec::new();
        self.after("=")?.expect("{")?;
        while !self.cursor.eat("}") {
            entries.push(self.after(prefix)?.integer()?);
            self.cursor.eat(",");
        }
        Ok(entries)
    }
}
