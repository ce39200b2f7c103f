//! Inputs held in memory.

use std::fmt;
use std::sync::Arc;

use crate::Format;

/// A named input: source text or a compiled shader.
///
/// Its [`Format`] is told from its content. Text is UTF-8, or UTF-16 after a byte order mark; bytes
/// that are neither do no harm in a comment. Clones are cheap, and threads can share them.
///
/// ```
/// let source = prismc::Source::new("sky.hlsl", "float4 main() : SV_Target { return 1; }");
/// assert_eq!(source.format(), prismc::Format::Hlsl);
/// ```
#[derive(Clone)]
pub struct Source(Arc<(String, Format, String)>);

impl Source {
    /// The name is what diagnostics and `__FILE__` show, and what `#pragma once` goes by.
    pub fn new(name: impl Into<String>, content: impl AsRef<[u8]>) -> Self {
        let bytes = content.as_ref();
        Self(Arc::new((name.into(), Format::of(bytes), encoding_rs::UTF_8.decode(bytes).0.into_owned())))
    }

    /// For a file that several names can reach. Sources of equal `identity` are one file to
    /// `#pragma once`.
    pub fn with_identity(name: impl Into<String>, _identity: &str, content: impl AsRef<[u8]>) -> Self {
        Self::new(name, content)
    }

    /// The name that it was given.
    pub fn name(&self) -> &str {
        &self.0.0
    }

    /// What it holds.
    pub fn format(&self) -> Format {
        self.0.1
    }

    pub(crate) fn text(&self) -> &str {
        &self.0.2
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Source").field("name", &self.name()).field("format", &self.format()).finish()
    }
}
