//! Inputs held in memory.

use std::fmt;
use std::sync::Arc;

#[cfg(feature = "hlsl")]
use prismc_preprocess::SourceFile;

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
pub struct Source {
    name: Arc<str>,
    pub(crate) content: Content,
}

#[derive(Clone)]
pub(crate) enum Content {
    Text { text: Arc<str>, identity: Arc<str> },
    Binary(Format, Arc<[u8]>),
}

impl Source {
    /// The name is what diagnostics and `__FILE__` show, and what `#pragma once` goes by.
    pub fn new(name: impl AsRef<str>, content: impl AsRef<[u8]>) -> Self {
        Self::with_identity(name.as_ref(), name.as_ref(), content)
    }

    /// For a file that several names can reach. Sources of equal `identity` are one file to
    /// `#pragma once`.
    pub fn with_identity(
        name: impl AsRef<str>,
        identity: impl AsRef<str>,
        content: impl AsRef<[u8]>,
    ) -> Self {
        let bytes = content.as_ref();
        let content = match Format::of(bytes) {
            Format::Hlsl => {
                let text = encoding_rs::UTF_8.decode(bytes).0;
                // Classic Mac OS ends a line with a carriage return alone.
                let text = if text.contains('\n') { text.into() } else { text.replace('\r', "\n").into() };
                Content::Text { text, identity: identity.as_ref().into() }
            }
            format => Content::Binary(format, bytes.into()),
        };
        Self { name: name.as_ref().into(), content }
    }

    /// The name that it was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it holds.
    pub fn format(&self) -> Format {
        match self.content {
            Content::Text { .. } => Format::Hlsl,
            Content::Binary(format, _) => format,
        }
    }

    /// A compiled shader as it was given, or text as UTF-8.
    pub fn bytes(&self) -> &[u8] {
        match &self.content {
            Content::Text { text, .. } => text.as_bytes(),
            Content::Binary(_, bytes) => bytes,
        }
    }

    /// For a message about the wrong kind of input. Text needn't be HLSL.
    pub(crate) fn description(&self) -> String {
        if self.format() == Format::Hlsl {
            "no compiled shader".to_owned()
        } else {
            self.format().to_string()
        }
    }

    #[cfg(feature = "hlsl")]
    pub(crate) fn to_file(&self) -> Option<SourceFile> {
        let Content::Text { text, identity } = self.content.clone() else { return None };
        Some(SourceFile { path: self.name.clone(), identity, text })
    }

    #[cfg(feature = "hlsl")]
    pub(crate) fn from_file(file: &SourceFile) -> Self {
        let SourceFile { path, identity, text } = file.clone();
        Self { name: path, content: Content::Text { text, identity } }
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Source").field("name", &self.name()).field("format", &self.format()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_carriage_return_ends_a_line_only_where_no_line_feed_does() {
        let text = |content| Source::new("shader", content).bytes().to_vec();
        assert_eq!(text("// one\rtwo\r"), b"// one\ntwo\n");
        assert_eq!(text("one\r\r\ntwo"), b"one\r\r\ntwo");
    }
}
