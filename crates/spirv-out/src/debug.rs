//! The source's files and lines, for debuggers.

use prismc_base::{Position, SourceLines};
use rustc_hash::FxHashMap;
use spirv::{Op, SourceLanguage};

use crate::binary::{Assembler, Id};

/// What fits one instruction, with room for its other operands.
const MOST_TEXT_BYTES: usize = 4 * 65_000;

pub(crate) struct Lines<'a> {
    source: &'a dyn SourceLines,
    paths: FxHashMap<&'a str, Id>,
    /// The block, the file and the line that are in force. A line ends with its block.
    current: (Id, Id, u32),
}

impl<'a> Lines<'a> {
    /// Puts the text of every file into the module.
    pub(crate) fn new(source: &'a dyn SourceLines, version: u32, out: &mut Assembler) -> Self {
        let mut lines = Lines { source, paths: FxHashMap::default(), current: (0, 0, 0) };
        for (path, text) in source.texts() {
            let head = [SourceLanguage::HLSL as u32, version, lines.path(path, out)];
            let (first, mut rest) = text.split_at(text.floor_char_boundary(MOST_TEXT_BYTES));
            out.sources.add_text(Op::Source, &head, first, &[]);
            while !rest.is_empty() {
                let next;
                (next, rest) = rest.split_at(rest.floor_char_boundary(MOST_TEXT_BYTES));
                out.sources.add_text(Op::SourceContinued, &[], next, &[]);
            }
        }
        lines
    }

    fn path(&mut self, path: &'a str, out: &mut Assembler) -> Id {
        *self.paths.entry(path).or_insert_with(|| {
            let id = out.id();
            out.strings.add_text(Op::String, &[id], path, &[]);
            id
        })
    }

    /// Gives the instructions that follow a place.
    pub(crate) fn mark(&mut self, position: Position, out: &mut Assembler) {
        let Some((path, line)) = self.source.line(position) else { return };
        let place = (out.block, self.path(path, out), line);
        if std::mem::replace(&mut self.current, place) != place {
            out.effect(Op::Line, &[place.1, line, 0]);
        }
    }
}
