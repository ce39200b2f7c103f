//! Outlined files and their lexemes, kept from one run to the next.
//!
//! During a run the cache only grows, so a macro can name its body by a range of `lexemes` and never copy it.

use std::ops::Range;
use std::sync::Arc;

use prismc_base::{Arena, Interner, Symbol};
use rustc_hash::FxHashMap;

use crate::lexer::{self, Lexeme};
use crate::outline::{Part, outline};
use crate::{Rules, SourceFile, limits, line_breaks};

prismc_base::id! {
    pub(crate) struct FileId
}

pub(crate) struct File {
    original: Arc<str>,
    /// What is outlined and lexed, which has the offsets of the original.
    text: Arc<str>,
    pub parts: Vec<Part>,
    rules: Rules,
}

#[derive(Default)]
pub(crate) struct Cache {
    pub files: Arena<FileId, File>,
    pub lexemes: Vec<Lexeme>,
    /// How many tokens the latest run gave. The next will likely give about as many.
    pub latest_length: usize,
    /// By identity, and whether the file is lexed in FXC's way.
    latest: FxHashMap<(Arc<str>, bool), FileId>,
    file_bytes: usize,
}

impl Cache {
    pub(crate) fn file(&mut self, source: &SourceFile, rules: Rules) -> FileId {
        let key = (source.identity.clone(), rules == Rules::Fxc);
        if let Some(&id) = self.latest.get(&key) {
            let text = &self.files[id].original;
            if Arc::ptr_eq(text, &source.text) || *text == source.text {
                return id;
            }
        }
        let original = source.text.clone();
        let text = if rules == Rules::Fxc { original.clone() } else { line_breaks::respell(&original) };
        let parts = outline(text.as_bytes(), rules);
        self.file_bytes += source.text.len() + size_of_val(&*parts) + size_of::<File>();
        let id = self.files.push(File { original, text, parts, rules });
        self.latest.insert(key, id);
        id
    }

    /// Where in `lexemes` a part's content is.
    pub(crate) fn lex(
        &mut self,
        file: FileId,
        part: usize,
        blank: Symbol,
        interner: &mut Interner,
    ) -> Range<usize> {
        let File { text, parts, rules, .. } = &mut self.files[file];
        let Part { content, lexemes, .. } = &mut parts[part];
        let range = lexemes.get_or_insert_with(|| {
            let first = self.lexemes.len() as u32;
            let text = &text[..content.end as usize];
            lexer::lex(text, content.start as usize, *rules, blank, interner, &mut self.lexemes);
            first..self.lexemes.len() as u32
        });
        range.start as usize..range.end as usize
    }

    /// Empty, but with the room that its lexemes had.
    pub(crate) fn cleared(mut self) -> Self {
        self.lexemes.clear();
        self.lexemes.shrink_to(limits::BYTES_KEPT.end() / size_of::<Lexeme>());
        Self { lexemes: self.lexemes, latest_length: self.latest_length, ..Self::default() }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.file_bytes + size_of_val(&*self.lexemes)
    }
}
