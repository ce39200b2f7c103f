//! Reading and writing the little-endian records that chunks are made of.

use std::borrow::Cow;
use std::fmt::{self, Display};

use prismc_base::{Diagnostic, Error, Limit, Result, Span};
use rustc_hash::FxHashMap;

use crate::{Keyword, Tag};

const NAME_BYTES: Limit = Limit::new("bytes in a name", 4096);

/// Where something lies in a container: its chunk, and its offset from the start of the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub chunk: Tag,
    pub offset: usize,
}

impl Place {
    #[cold]
    pub fn error(self, message: impl Display) -> Error {
        Diagnostic::error(Span::NONE, format!("{self}: {message}"))
    }

    #[cold]
    pub fn unsupported(self, message: impl Display) -> Error {
        Diagnostic::unsupported(Span::NONE, format!("{self}: {message}"))
    }

    /// Puts this place before the message of an error that has none.
    #[cold]
    pub fn locate(self, mut error: Error) -> Error {
        error.message = format!("{self}: {}", error.message);
        error
    }
}

impl Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.chunk {
            Tag::NONE => write!(formatter, "offset {:#x}", self.offset),
            Tag::DXBC => write!(formatter, "container header, offset {:#x}", self.offset),
            chunk => write!(formatter, "chunk {chunk}, offset {:#x}", self.offset),
        }
    }
}

/// A position in a chunk's bytes. Every read is checked, and fails with the place.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    bytes: &'a [u8],
    position: usize,
    start: Place,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(bytes: &'a [u8], start: Place) -> Self {
        Self { bytes, position: 0, start }
    }

    pub(crate) fn remaining(&self) -> usize {
        self.bytes.len() - self.position
    }

    pub(crate) fn place(&self) -> Place {
        Place { offset: self.start.offset + self.position, ..self.start }
    }

    /// The place of the word that was read last.
    pub(crate) fn last_place(&self) -> Place {
        Place { offset: self.start.offset + self.position.saturating_sub(4), ..self.start }
    }

    /// A reader at an offset that was just read, where `count` records of `size` bytes must fit.
    pub(crate) fn table(&self, offset: u32, count: u32, size: usize) -> Result<Self> {
        let length = u64::from(count) * size as u64;
        if count == 0 {
            return Ok(*self);
        }
        if u64::from(offset) + length > self.bytes.len() as u64 {
            let message =
                format!("{length} bytes at {offset:#x} don't fit in the {} there are", self.bytes.len());
            return Err(self.last_place().error(message));
        }
        Ok(Self { position: offset as usize, ..*self })
    }

    #[inline]
    pub(crate) fn bytes(&mut self, length: usize) -> Result<&'a [u8]> {
        if length > self.remaining() {
            return Err(self.cut_short(length));
        }
        self.position += length;
        Ok(&self.bytes[self.position - length..self.position])
    }

    /// Splits off the next `length` bytes as a reader of their own.
    #[inline]
    pub(crate) fn take(&mut self, length: usize) -> Result<Self> {
        let start = self.place();
        Ok(Self::new(self.bytes(length)?, start))
    }

    #[cold]
    fn cut_short(&self, length: usize) -> Error {
        self.place().error(format!("cut short: {length} bytes are needed and {} are left", self.remaining()))
    }

    #[inline]
    pub(crate) fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(self.bytes(N)?.try_into().expect("`bytes` returns the length that it is asked for"))
    }

    #[inline]
    pub(crate) fn word(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    #[inline]
    pub(crate) fn words<const N: usize>(&mut self) -> Result<[u32; N]> {
        let (words, _) = self.bytes(4 * N)?.as_chunks();
        Ok(std::array::from_fn(|index| u32::from_le_bytes(words[index])))
    }

    pub(crate) fn half_word(&mut self) -> Result<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub(crate) fn half_words<const N: usize>(&mut self) -> Result<[u16; N]> {
        let (halves, _) = self.bytes(2 * N)?.as_chunks();
        Ok(std::array::from_fn(|index| u16::from_le_bytes(halves[index])))
    }

    #[inline]
    pub(crate) fn keyword<K: Keyword>(&mut self) -> Result<K> {
        let code = self.word()?;
        self.decode(code)
    }

    /// Interprets a field of the word that was read last.
    #[inline]
    pub(crate) fn decode<K: Keyword>(&self, code: u32) -> Result<K> {
        K::from_code(code).ok_or_else(|| self.unknown(K::SUBJECT, code))
    }

    #[cold]
    fn unknown(&self, subject: &str, code: u32) -> Error {
        self.last_place().error(format!("unknown {subject} {code}"))
    }

    /// Reads an offset, and the zero-terminated name there.
    pub(crate) fn name(&mut self) -> Result<Cow<'a, str>> {
        let offset = self.word()?;
        let rest = self.bytes.get(offset as usize..).unwrap_or_default();
        let Some(length) = rest.iter().position(|&byte| byte == 0) else {
            return Err(self
                .last_place()
                .error(format!("the name at {offset:#x} runs past the chunk's end")));
        };
        NAME_BYTES.check(length, Span::NONE).map_err(|error| self.last_place().locate(error))?;
        Ok(String::from_utf8_lossy(&rest[..length]))
    }
}

/// Two half words as one word.
pub(crate) fn pair(low: u16, high: u16) -> u32 {
    u32::from(low) | u32::from(high) << 16
}

/// Some bits of a token.
#[derive(Clone, Copy)]
pub(crate) struct Field {
    shift: u32,
    pub(crate) width: u32,
}

pub(crate) const fn bits(shift: u32, width: u32) -> Field {
    Field { shift, width }
}

impl Field {
    #[inline]
    pub(crate) const fn get(self, token: u32) -> u32 {
        token >> self.shift & self.maximum()
    }

    #[inline]
    pub(crate) fn put(self, value: impl Into<u32>) -> u32 {
        (value.into() & self.maximum()) << self.shift
    }

    #[inline]
    pub(crate) const fn maximum(self) -> u32 {
        (1 << self.width) - 1
    }
}

/// A chunk being written. Names are stored once.
#[derive(Default)]
pub(crate) struct Writer<'a> {
    bytes: Vec<u8>,
    names: FxHashMap<&'a str, u32>,
}

impl<'a> Writer<'a> {
    /// What FXC fills the gap after a name with.
    const PADDING: u8 = 0xab;

    /// Aligns the end to a word, and returns it.
    pub(crate) fn align(&mut self) -> u32 {
        self.bytes.resize(self.bytes.len().next_multiple_of(4), Self::PADDING);
        self.bytes.len() as u32
    }

    /// Appends bytes at the next word, and returns their offset.
    pub(crate) fn bytes(&mut self, bytes: &[u8]) -> u32 {
        let offset = self.align();
        self.bytes.extend_from_slice(bytes);
        offset
    }

    /// Appends words, and returns their offset.
    pub(crate) fn words(&mut self, words: &[u32]) -> u32 {
        let offset = self.align();
        self.bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        offset
    }

    /// Makes room for words that [`fill`](Self::fill) writes later, and returns their offset.
    pub(crate) fn reserve(&mut self, words: usize) -> u32 {
        let offset = self.align();
        self.bytes.resize(self.bytes.len() + 4 * words, 0);
        offset
    }

    /// Writes record number `index` of the table at `offset`.
    pub(crate) fn fill(&mut self, offset: u32, index: usize, record: &[u32]) {
        let (slots, _) = self.bytes[offset as usize + 4 * index * record.len()..].as_chunks_mut();
        slots.iter_mut().zip(record).for_each(|(slot, word)| *slot = word.to_le_bytes());
    }

    /// The offset of a name, which is appended if it is new.
    pub(crate) fn name(&mut self, name: &'a str) -> u32 {
        *self.names.entry(name).or_insert_with(|| {
            let offset = self.bytes.len() as u32;
            self.bytes.extend_from_slice(name.as_bytes());
            self.bytes.push(0);
            offset
        })
    }

    pub(crate) fn finish(mut self) -> Vec<u8> {
        self.align();
        self.bytes
    }
}
