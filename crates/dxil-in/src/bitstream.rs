//! LLVM's bitstream: nested blocks of records, each a code and a list of numbers.
//!
//! A record is spelled out in full, or packed as an *abbreviation* says. A block has the abbreviations
//! that the `BLOCKINFO` block gave to its kind, and then those that it defines itself.

use std::ops::Range;

use prismc_base::{Result, Span};

use crate::error::{invalid, require};
use crate::limits;

const MAGIC: &[u8] = b"BC\xc0\xde";
const BLOCK_INFO: u64 = 0;
/// The record in `BLOCKINFO` that says which kind of block the next abbreviations are for.
const SET_BLOCK: u64 = 1;
/// No block that is entered has a higher number.
const BLOCK_KINDS: usize = 20;
const CHARACTERS: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

/// What an entry's first field may say.
const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const PLAIN_RECORD: u64 = 3;
const FIRST_ABBREVIATION: u64 = 4;

/// What comes next in a block.
pub(crate) enum Entry {
    /// To be [entered](Stream::enter) or [skipped](Stream::skip).
    Block(Header),
    /// Its code. Its numbers are in the caller's buffer.
    Record(u64),
    End,
}

#[derive(Clone, Copy)]
pub(crate) struct Header {
    pub(crate) kind: u64,
    /// The bits in each entry's first field.
    width: u32,
    end: usize,
}

#[derive(Clone, Copy)]
enum Operand {
    Literal(u64),
    Fixed(u32),
    Variable(u32),
    Character,
    /// A length, and so many of the operand that follows.
    Array,
    Blob,
}

pub(crate) struct Stream<'a> {
    bits: Bits<'a>,
    /// The bit at which the latest entry began.
    entry: usize,
    block: Header,
    /// The open block's first abbreviation in `own`.
    first_own: usize,
    outer: Vec<(Header, usize)>,
    /// Each abbreviation is a range of these.
    operands: Vec<Operand>,
    inherited: [Vec<Range<usize>>; BLOCK_KINDS],
    own: Vec<Range<usize>>,
    /// In `BLOCKINFO`, the kind of block that is being described.
    described: usize,
}

impl<'a> Stream<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self {
            bits: Bits { bytes, position: 0 },
            entry: 0,
            block: Header { kind: u64::MAX, width: 2, end: 8 * bytes.len() },
            first_own: 0,
            outer: Vec::new(),
            operands: Vec::with_capacity(128),
            inherited: Default::default(),
            own: Vec::new(),
            described: usize::MAX,
        }
    }

    pub(crate) fn read_magic(&mut self) -> Result<()> {
        self.bits.position = 8 * MAGIC.len();
        require(self.bits.bytes.starts_with(MAGIC), "this is not LLVM bitcode")
    }

    /// The byte in which the latest entry began.
    pub(crate) fn offset(&self) -> u32 {
        (self.entry / 8) as u32
    }

    pub(crate) fn bytes_left(&self) -> usize {
        self.room() as usize / 8
    }

    /// Reads on to the next block, record or end. It takes in abbreviations and `BLOCKINFO` on the way.
    pub(crate) fn next(&mut self, fields: &mut Vec<u64>) -> Result<Entry> {
        loop {
            self.entry = self.bits.position;
            let describing = self.block.kind == BLOCK_INFO;
            let entry = match self.bits.fixed(self.block.width) {
                END_BLOCK => Some(self.leave()?),
                ENTER_BLOCK => Some(Entry::Block(self.header()?)),
                DEFINE_ABBREVIATION => self.define_abbreviation().map(|()| None)?,
                PLAIN_RECORD => Some(Entry::Record(self.plain_record(fields)?)),
                id => {
                    Some(Entry::Record(self.abbreviated_record((id - FIRST_ABBREVIATION) as usize, fields)?))
                }
            };
            require(self.bits.position <= self.block.end, "a record runs past the end of its block")?;
            match entry {
                Some(Entry::Block(header)) if describing => self.skip(header),
                Some(Entry::Block(header)) if header.kind == BLOCK_INFO => self.enter(header),
                Some(Entry::Record(SET_BLOCK)) if describing => {
                    self.described = fields.first().map_or(usize::MAX, |&kind| kind as usize);
                }
                Some(entry) if !describing => return Ok(entry),
                _ => {}
            }
        }
    }

    /// The code of the open block's next record, past any blocks inside it.
    pub(crate) fn next_record(&mut self, fields: &mut Vec<u64>) -> Result<Option<u64>> {
        loop {
            match self.next(fields)? {
                Entry::Block(header) => self.skip(header),
                Entry::Record(code) => return Ok(Some(code)),
                Entry::End => return Ok(None),
            }
        }
    }

    pub(crate) fn enter(&mut self, header: Header) {
        self.outer.push((self.block, self.first_own));
        (self.block, self.first_own) = (header, self.own.len());
    }

    pub(crate) fn skip(&mut self, header: Header) {
        self.bits.position = header.end;
    }

    fn header(&mut self) -> Result<Header> {
        let (kind, width) = (self.bits.variable(8), self.bits.variable(4));
        require((2..=16).contains(&width), "a block's entries have an impossible width")?;
        self.bits.align();
        let words = self.bits.fixed(32);
        require(32 * words <= self.room(), "a block runs past the end of what holds it")?;
        Ok(Header { kind, width: width as u32, end: self.bits.position + 32 * words as usize })
    }

    fn leave(&mut self) -> Result<Entry> {
        self.bits.align();
        let outer = self.outer.pop().filter(|_| self.bits.position == self.block.end);
        self.own.truncate(self.first_own);
        (self.block, self.first_own) = outer.ok_or_else(|| invalid("a block ends in the wrong place"))?;
        Ok(Entry::End)
    }

    /// The bits that are left in the open block.
    fn room(&self) -> u64 {
        self.block.end.saturating_sub(self.bits.position) as u64
    }

    /// Reads a count of things that take at least `width` bits each.
    fn length(&mut self, width: u32) -> Result<usize> {
        let length = self.bits.variable(6);
        let fits = length.saturating_mul(width.into()) <= self.room();
        require(fits, "a record runs past the end of its block")?;
        Ok(length as usize)
    }

    fn define_abbreviation(&mut self) -> Result<()> {
        let count = self.bits.variable(5);
        limits::ABBREVIATION_OPERANDS.check(count.try_into().unwrap_or(usize::MAX), Span::NONE)?;
        let first = self.operands.len();
        for _ in 0..count {
            let operand =
                self.bits.operand().ok_or_else(|| invalid("an abbreviation has an unknown operand"))?;
            self.operands.push(operand);
        }
        use Operand::{Array, Blob, Character, Fixed, Variable};
        let scalars = match &self.operands[first..] {
            [scalars @ .., Array, Fixed(_) | Variable(_) | Character] | [scalars @ .., Blob] | scalars => {
                scalars
            }
        };
        let sound = !scalars.is_empty() && !scalars.iter().any(|operand| matches!(operand, Array | Blob));
        require(sound, "an abbreviation is malformed")?;
        let list = match self.block.kind {
            BLOCK_INFO => self.inherited.get_mut(self.described),
            _ => Some(&mut self.own),
        };
        list.into_iter().for_each(|list| list.push(first..self.operands.len()));
        Ok(())
    }

    fn plain_record(&mut self, fields: &mut Vec<u64>) -> Result<u64> {
        let code = self.bits.variable(6);
        let length = self.length(6)?;
        fields.clear();
        fields.extend((0..length).map(|_| self.bits.variable(6)));
        Ok(code)
    }

    fn abbreviated_record(&mut self, index: usize, fields: &mut Vec<u64>) -> Result<u64> {
        let inherited = self.inherited.get(self.block.kind as usize).map_or(&[][..], Vec::as_slice);
        let found = inherited.get(index).or_else(|| self.own.get(self.first_own + index - inherited.len()));
        let range =
            found.ok_or_else(|| invalid("a record names an abbreviation that isn't defined"))?.clone();
        let code = self.bits.scalar(self.operands[range.start]);
        fields.clear();
        for position in range.start + 1..range.end {
            match self.operands[position] {
                Operand::Array => {
                    let (element, length) = (self.operands[position + 1], self.length(1)?);
                    fields.extend((0..length).map(|_| self.bits.scalar(element)));
                    break;
                }
                Operand::Blob => {
                    let length = self.length(8)?;
                    self.bits.align();
                    fields.extend((0..length).map(|_| self.bits.fixed(8)));
                    self.bits.align();
                }
                scalar => fields.push(self.bits.scalar(scalar)),
            }
        }
        Ok(code)
    }
}

/// Past its end it reads zeros, so a stream checks its position only once for each entry.
struct Bits<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl Bits<'_> {
    /// `width` is at most 32.
    #[inline]
    fn fixed(&mut self, width: u32) -> u64 {
        let rest = self.bytes.get(self.position / 8..).unwrap_or_default();
        let window = match rest.first_chunk() {
            Some(&window) => u64::from_le_bytes(window),
            None => last_window(rest),
        };
        let value = window >> (self.position % 8) & ((1 << width) - 1);
        self.position += width as usize;
        value
    }

    /// A number in pieces, lowest first, whose top bits say whether another piece follows.
    #[inline]
    fn variable(&mut self, width: u32) -> u64 {
        let more = 1 << (width - 1);
        let (mut value, mut shift) = (0, 0);
        loop {
            let piece = self.fixed(width);
            value |= (piece & (more - 1)) << shift;
            shift += width - 1;
            if piece & more == 0 || shift >= u64::BITS {
                return value;
            }
        }
    }

    #[inline(always)]
    fn scalar(&mut self, operand: Operand) -> u64 {
        match operand {
            Operand::Literal(value) => value,
            Operand::Fixed(width) => self.fixed(width),
            Operand::Variable(width) => self.variable(width),
            _ => CHARACTERS[self.fixed(6) as usize].into(),
        }
    }

    fn operand(&mut self) -> Option<Operand> {
        if self.fixed(1) == 1 {
            return Some(Operand::Literal(self.variable(8)));
        }
        match self.fixed(3) {
            encoding @ (1 | 2) => match (encoding, self.variable(5)) {
                (_, 0) => Some(Operand::Literal(0)),
                (1, width @ 1..=32) => Some(Operand::Fixed(width as u32)),
                (2, width @ 2..=32) => Some(Operand::Variable(width as u32)),
                _ => None,
            },
            3 => Some(Operand::Array),
            4 => Some(Operand::Character),
            5 => Some(Operand::Blob),
            _ => None,
        }
    }

    fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }
}

#[cold]
fn last_window(rest: &[u8]) -> u64 {
    rest.iter().rev().fold(0, |window, &byte| window << 8 | u64::from(byte))
}
