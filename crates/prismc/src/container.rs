//! The chunks of a DXBC file.

use prismc_d3d::{Chunk, Tag};

use crate::source::Content;
use crate::{Diagnostic, Error, Format, Source};

/// A DXBC file as its chunks, for stripping them or adding some.
///
/// ```
/// use prismc::{Container, Source};
///
/// let bytecode = prismc::assemble(&Source::new("nothing.asm", "ps_4_0\nret"))?;
/// let mut container = Container::read(&Source::new("nothing.dxbc", &bytecode))?;
/// container.remove(b"STAT");
/// assert!(container.to_bytes().len() < bytecode.len());
/// # Ok::<(), prismc::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Container {
    chunks: Vec<([u8; 4], Vec<u8>)>,
    /// Whether only Direct3D's debug layer accepts its checksum.
    debug_only: bool,
}

impl Container {
    /// Checks the container's frame, but not what its chunks hold.
    pub fn read(source: &Source) -> Result<Self, Error> {
        let Content::Binary(Format::Dxbc, bytes) = &source.content else {
            return Err(Error::unsupported(
                source,
                format!("this needs DXBC, and the input is {}", source.description()),
            ));
        };
        let container = prismc_d3d::Container::read(bytes)
            .map_err(|report| Diagnostic::without_places(*report, Some(source)))?;
        let chunks = container.chunks.into_iter().map(|chunk| (chunk.tag.0, chunk.data.into())).collect();
        Ok(Self { chunks, debug_only: container.debug_only })
    }

    /// The content of the first chunk with this tag.
    pub fn get(&self, tag: &[u8; 4]) -> Option<&[u8]> {
        self.chunks.iter().find(|chunk| chunk.0 == *tag).map(|chunk| &chunk.1[..])
    }

    /// Adds a chunk at the end, in place of any with the same tag.
    pub fn set(&mut self, tag: &[u8; 4], content: &[u8]) {
        self.remove(tag);
        self.chunks.push((*tag, content.to_vec()));
    }

    /// Removes the chunks with this tag, if there are any.
    pub fn remove(&mut self, tag: &[u8; 4]) {
        self.chunks.retain(|chunk| chunk.0 != *tag);
    }

    /// Checks that its root signature, if it has one, binds all that its code declares.
    pub fn verify_root_signature(&self) -> Result<(), Error> {
        let verdict = prismc_d3d::root_signature::verify(&self.borrowed());
        verdict.map_err(|report| Diagnostic::without_places(*report, None).into())
    }

    /// The file, with a new checksum.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.borrowed().write()
    }

    fn borrowed(&self) -> prismc_d3d::Container<'_> {
        let chunks = self.chunks.iter().map(|(tag, content)| Chunk::new(Tag(*tag), content)).collect();
        prismc_d3d::Container { chunks, debug_only: self.debug_only }
    }
}
