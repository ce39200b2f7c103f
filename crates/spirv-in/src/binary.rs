//! Bytes to words, words to instructions, and an instruction to its operands.

use prismc_base::{Error, Result, Span};
use spirv::Op;

use crate::error::{at_offset, invalid, unsupported};
use crate::limits;

pub(crate) type Id = u32;

const HEADER_WORDS: usize = 5;
const VERSION_WORD: usize = 1;
const BOUND_WORD: usize = 3;

pub(crate) struct Binary {
    words: Vec<u32>,
}

/// The magic number tells the byte order.
fn word_reader(bytes: &[u8]) -> Option<fn([u8; 4]) -> u32> {
    let readers: [fn([u8; 4]) -> u32; 2] = [u32::from_le_bytes, u32::from_be_bytes];
    let magic = *bytes.first_chunk()?;
    readers.into_iter().find(|read| read(magic) == spirv::MAGIC_NUMBER)
}

impl Binary {
    pub(crate) fn read(bytes: &[u8]) -> Result<Binary> {
        let in_header = |word: usize, error| at_offset(error, 4 * word, "header");
        let read = word_reader(bytes).ok_or_else(|| in_header(0, invalid("the magic number is wrong")))?;
        let (words, rest) = bytes.as_chunks();
        if words.len() < HEADER_WORDS || !rest.is_empty() {
            return Err(at_offset(invalid("the module is cut short"), 4 * words.len(), "end"));
        }
        let words: Vec<u32> = words.iter().map(|&word| read(word)).collect();
        let [_, major, minor, _] = words[VERSION_WORD].to_be_bytes();
        if major != 1 || minor > 6 {
            return Err(in_header(VERSION_WORD, unsupported(format_args!("version {major}.{minor}"))));
        }
        limits::IDS
            .check(words[BOUND_WORD] as usize, Span::NONE)
            .map_err(|error| in_header(BOUND_WORD, error))?;
        Ok(Binary { words })
    }

    /// Every id is below this.
    pub(crate) fn bound(&self) -> u32 {
        self.words[BOUND_WORD]
    }

    /// All but those that only tell of the source.
    pub(crate) fn instructions(&self) -> Result<Vec<Instruction<'_>>> {
        let mut instructions = Vec::with_capacity(self.words.len() / 4);
        let mut start = HEADER_WORDS;
        while let Some(&first) = self.words.get(start) {
            let (length, opcode) = (first as usize >> 16, first & 0xffff);
            let here = |error| at_offset(error, 4 * start, format_args!("opcode {opcode}"));
            let operands = self.words.get(start + 1..start + length);
            let operands =
                operands.ok_or_else(|| here(invalid("the instruction's length doesn't fit the module")))?;
            match Op::from_u32(opcode).ok_or_else(|| here(unsupported("this instruction")))? {
                Op::Nop | Op::Line | Op::NoLine | Op::String | Op::ModuleProcessed => {}
                Op::Source | Op::SourceContinued | Op::SourceExtension => {}
                op => {
                    instructions.push(Instruction { op, start: start as u32, operands: Operands(operands) })
                }
            }
            start += length;
        }
        Ok(instructions)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Instruction<'a> {
    pub(crate) op: Op,
    /// In words.
    start: u32,
    pub(crate) operands: Operands<'a>,
}

impl Instruction<'_> {
    /// Makes `error` one about this instruction.
    pub(crate) fn locate(&self, error: Error) -> Error {
        at_offset(error, 4 * self.start as usize, format_args!("Op{:?}", self.op))
    }
}

/// The operands that are still to be read.
#[derive(Clone, Copy)]
pub(crate) struct Operands<'a>(pub(crate) &'a [u32]);

impl Operands<'_> {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub(crate) fn optional(&mut self) -> Option<u32> {
        self.0.split_off_first().copied()
    }

    #[inline]
    pub(crate) fn word(&mut self) -> Result<u32> {
        self.optional().ok_or_else(|| invalid("an operand is missing"))
    }

    pub(crate) fn words<const COUNT: usize>(&mut self) -> Result<[u32; COUNT]> {
        let mut words = [0; COUNT];
        words.iter_mut().try_for_each(|word| self.word().map(|read| *word = read))?;
        Ok(words)
    }

    /// A number of a type with so many bits.
    pub(crate) fn literal(&mut self, bits: u32) -> Result<u64> {
        let low = self.word()?;
        let high = if bits > 32 { self.word()? } else { 0 };
        Ok((u64::from(high) << 32 | u64::from(low)) & u64::MAX >> (64 - bits))
    }

    /// A member of one of SPIR-V's enums, which `kind` names.
    pub(crate) fn named<T>(&mut self, kind: &str, from_number: fn(u32) -> Option<T>) -> Result<T> {
        let number = self.word()?;
        from_number(number).ok_or_else(|| unsupported(format_args!("the {kind} {number}")))
    }

    pub(crate) fn string(&mut self) -> Result<String> {
        let bytes: Vec<u8> =
            self.0.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
        self.0 = self.0.get(bytes.len() / 4 + 1..).ok_or_else(|| invalid("a string has no end"))?;
        String::from_utf8(bytes).map_err(|_| invalid("a string is not UTF-8"))
    }
}
