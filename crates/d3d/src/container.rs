//! The `DXBC` container: a checksum and a list of tagged chunks. DXIL comes in it too.

use std::borrow::Cow;
use std::fmt;

use prismc_base::Result;

use crate::bytes::{Place, Reader};
use crate::checksum::checksum;

const VERSION: u32 = 1;
const CHECKSUM_START: usize = 4;
const CHECKSUM_END: usize = 20;
const HEADER_SIZE: usize = 32;
const CHUNK_HEADER_SIZE: usize = 8;
/// What stands in for a checksum in a container that was not signed, or that asks to bypass the check.
const NO_CHECKSUM: [[u32; 4]; 3] = [[0; 4], [0x01010101; 4], [0x02020202; 4]];

/// The four characters that say what a chunk holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Tag(pub [u8; 4]);

macro_rules! tags {
    ($($(#[$note:meta])* $name:ident = $text:literal;)*) => {
        impl Tag {
            $($(#[$note])* pub const $name: Tag = Tag(*$text);)*
        }
    };
}

tags! {
    /// Stands for a file of Direct3D 9, which has no chunks.
    NONE = b"\0\0\0\0";
    /// The container itself.
    DXBC = b"DXBC";
    /// Model 4 code.
    SHDR = b"SHDR";
    /// Code that needs Direct3D 11.
    SHEX = b"SHEX";
    DXIL = b"DXIL";
    /// Model 2 code for the level 9 profiles.
    AON9 = b"Aon9";
    ISGN = b"ISGN";
    ISG1 = b"ISG1";
    OSGN = b"OSGN";
    OSG5 = b"OSG5";
    OSG1 = b"OSG1";
    PCSG = b"PCSG";
    PSG1 = b"PSG1";
    /// Reflection.
    RDEF = b"RDEF";
    /// Statistics.
    STAT = b"STAT";
    /// Required features.
    SFI0 = b"SFI0";
    /// Class linkage.
    IFCE = b"IFCE";
    /// A root signature.
    RTS0 = b"RTS0";
}

impl fmt::Display for Tag {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.escape_ascii().fmt(formatter)
    }
}

impl fmt::Debug for Tag {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chunk<'a> {
    pub tag: Tag,
    pub data: Cow<'a, [u8]>,
    /// Where the data began in the file that it was read from. Only errors use it.
    pub offset: usize,
}

impl<'a> Chunk<'a> {
    pub fn new(tag: Tag, data: impl Into<Cow<'a, [u8]>>) -> Self {
        Self { tag, data: data.into(), offset: 0 }
    }

    /// The place of the byte at `offset` in the data.
    pub fn place(&self, offset: usize) -> Place {
        Place { chunk: self.tag, offset: self.offset + offset }
    }

    pub(crate) fn reader(&self) -> Reader<'_> {
        Reader::new(&self.data, self.place(0))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Container<'a> {
    pub chunks: Vec<Chunk<'a>>,
    /// Whether the checksum is the kind that only Direct3D's debug layer accepts.
    pub debug_only: bool,
}

impl<'a> Container<'a> {
    /// Whether the bytes start as a container does.
    pub fn detect(bytes: &[u8]) -> bool {
        bytes.starts_with(&Tag::DXBC.0)
    }

    /// Finds the chunks, and checks the checksum if there is one.
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        let mut header = Reader::new(bytes, Place { chunk: Tag::DXBC, offset: 0 });
        if Tag(header.array()?) != Tag::DXBC {
            return Err(header.last_place().error("this is not a DXBC container"));
        }
        let stored = header.words()?;
        if header.word()? != VERSION {
            return Err(header.last_place().error("unknown container version"));
        }
        let size = header.word()? as usize;
        let size_place = header.last_place();
        let count = header.word()?;
        let mut table = header.table(HEADER_SIZE as u32, count, 4)?;

        let bytes = bytes.get(..size).unwrap_or(bytes);
        let mut room = bytes.len();
        let chunks = (0..count).map(|_| read_chunk(bytes, &mut table, &mut room)).collect::<Result<_>>()?;
        if size != bytes.len() || size < HEADER_SIZE {
            return Err(
                size_place.error(format!("the size is given as {size} bytes, which is not the file's"))
            );
        }
        let debug_only = !NO_CHECKSUM.contains(&stored) && stored != checksum(&bytes[CHECKSUM_END..], false);
        if debug_only && stored != checksum(&bytes[CHECKSUM_END..], true) {
            let place = Place { chunk: Tag::DXBC, offset: CHECKSUM_START };
            return Err(place.error("the checksum does not match: the container is damaged"));
        }
        Ok(Self { chunks, debug_only })
    }

    /// The first chunk that has the tag.
    pub fn find(&self, tag: Tag) -> Option<&Chunk<'a>> {
        self.find_any(&[tag])
    }

    /// The first chunk that has one of the tags.
    pub fn find_any(&self, tags: &[Tag]) -> Option<&Chunk<'a>> {
        self.chunks.iter().find(|chunk| tags.contains(&chunk.tag))
    }

    /// The container's bytes, with their checksum.
    pub fn write(&self) -> Vec<u8> {
        let sizes = self.chunks.iter().map(|chunk| CHUNK_HEADER_SIZE + chunk.data.len());
        let mut offset = HEADER_SIZE + 4 * self.chunks.len();
        let size = offset + sizes.clone().sum::<usize>();

        let mut bytes = Vec::with_capacity(size);
        bytes.extend(Tag::DXBC.0);
        bytes.resize(CHECKSUM_END, 0);
        bytes.extend([VERSION, size as u32, self.chunks.len() as u32].map(u32::to_le_bytes).as_flattened());
        for size in sizes {
            bytes.extend((offset as u32).to_le_bytes());
            offset += size;
        }
        for chunk in &self.chunks {
            bytes.extend(chunk.tag.0);
            bytes.extend((chunk.data.len() as u32).to_le_bytes());
            bytes.extend_from_slice(&chunk.data);
        }
        let sum = checksum(&bytes[CHECKSUM_END..], self.debug_only).map(u32::to_le_bytes);
        bytes[CHECKSUM_START..CHECKSUM_END].copy_from_slice(sum.as_flattened());
        bytes
    }
}

/// `room` is how many bytes no earlier chunk has claimed, which keeps chunks from multiplying a file.
fn read_chunk<'a>(bytes: &'a [u8], table: &mut Reader<'_>, room: &mut usize) -> Result<Chunk<'a>> {
    let start = table.word()? as usize;
    let Some((&[a, b, c, d, size @ ..], rest)) =
        bytes.get(start..).and_then(<[u8]>::split_first_chunk::<CHUNK_HEADER_SIZE>)
    else {
        return Err(table
            .last_place()
            .error(format!("the chunk at {start:#x} lies past the container's end")));
    };
    let (tag, size) = (Tag([a, b, c, d]), u32::from_le_bytes(size) as usize);
    let offset = start + CHUNK_HEADER_SIZE;
    let place = Place { chunk: tag, offset };
    let data = Reader::new(rest, place).bytes(size)?;
    *room = room.checked_sub(CHUNK_HEADER_SIZE + size).ok_or_else(|| place.error("chunks overlap"))?;
    Ok(Chunk { tag, data: data.into(), offset })
}
