//! FXC's switches that take chunks out of a container, or put some in.

use prismc::{Container, Format, Source};

use crate::failure::Failure;
use crate::files::read;

type Tag = &'static [u8; 4];

pub(super) const DEBUG: &[Tag] = &[b"SDBG", b"SPDB", b"ILDB", b"ILDN"];
pub(super) const REFLECTION: &[Tag] = &[b"RDEF", b"STAT"];
pub(super) const PRIVATE_DATA: Tag = b"PRIV";
pub(super) const ROOT_SIGNATURE: Tag = b"RTS0";
const CODE: &[Tag] = &[b"SHDR", b"SHEX", b"DXIL"];

#[derive(Default)]
pub(super) struct Edits {
    pub(super) stripped: Vec<Tag>,
    /// Files to attach.
    pub(super) private_data: Option<String>,
    pub(super) root_signature: Option<String>,
    /// A file whose root signature must fit the shader.
    pub(super) verified_root_signature: Option<String>,
    /// Whether all but the root signature goes.
    pub(super) extracts_root_signature: bool,
}

impl Edits {
    pub(super) fn apply(&self, shader: Source) -> Result<Source, Failure> {
        let needs_container = [&self.private_data, &self.root_signature, &self.verified_root_signature]
            .iter()
            .any(|file| file.is_some())
            || self.extracts_root_signature;
        // As with FXC, stripping leaves the models before 4 alone.
        if !needs_container && (self.stripped.is_empty() || shader.format() == Format::D3dbc) {
            return Ok(shader);
        }
        let mut container = Container::read(&shader)?;
        self.stripped.iter().for_each(|tag| container.remove(tag));
        if let Some(path) = &self.private_data {
            container.set(PRIVATE_DATA, &read(path)?);
        }
        if let Some(path) = &self.root_signature {
            container.set(ROOT_SIGNATURE, &root_signature(&Source::new(path, read(path)?))?);
            container.verify_root_signature()?;
        }
        if let Some(path) = &self.verified_root_signature {
            let mut joined = container.clone();
            joined.set(ROOT_SIGNATURE, &root_signature(&Source::new(path, read(path)?))?);
            joined.verify_root_signature()?;
        }
        if self.extracts_root_signature {
            container = Container::default();
            container.set(ROOT_SIGNATURE, &root_signature(&shader)?);
        }
        Ok(Source::new(shader.name(), container.to_bytes()))
    }
}

pub(super) fn private_data(shader: &Source) -> Result<Vec<u8>, Failure> {
    chunk(shader, PRIVATE_DATA, "private data")
}

/// Whether it is that and nothing more.
pub(super) fn is_root_signature(shader: &Source) -> bool {
    Container::read(shader).is_ok_and(|container| {
        container.get(ROOT_SIGNATURE).is_some() && CODE.iter().all(|tag| container.get(tag).is_none())
    })
}

fn root_signature(shader: &Source) -> Result<Vec<u8>, Failure> {
    chunk(shader, ROOT_SIGNATURE, "root signature")
}

fn chunk(shader: &Source, tag: Tag, what: &str) -> Result<Vec<u8>, Failure> {
    let content = Container::read(shader)?.get(tag).map(<[u8]>::to_vec);
    content.ok_or_else(|| Failure::Other(format!("`{}` holds no {what}", shader.name())))
}
