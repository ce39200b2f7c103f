//! From positions back to files, lines, and the includes and macros that led there.
//!
//! Each inclusion of a file and each expansion of a macro has a region of the address space. An
//! expansion's region mirrors its `#define` line. Arguments keep the positions where they were
//! written.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use memchr::memchr_iter;
use prismc_base::{Position, Result, SourceLines, Span};
use rustc_hash::FxHashMap;

use crate::lexer::name_end;
use crate::{SourceFile, limits};

/// The path of the text that holds the caller's defines.
pub(crate) const COMMAND_LINE: &str = "<command line>";

/// A place in a file, as a message shows it.
#[derive(Clone, Debug)]
pub struct Location<'a> {
    pub file: &'a SourceFile,
    /// The bytes of the file's text that the span covers.
    pub bytes: Range<usize>,
    /// The path and the line go by `#line`.
    pub path: &'a str,
    pub line: u32,
    /// In characters, from 1.
    pub column: u32,
    /// The source line, without its line break.
    pub line_text: &'a str,
    /// The bytes of `line_text` that the span covers.
    pub range: Range<usize>,
}

/// A step on the way from a macro's call to a token.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expansion<'a> {
    pub name: &'a str,
    /// In the macro's `#define` line: the token, or the call of the next macro.
    pub inside: Span,
}

struct File {
    source: SourceFile,
    line_starts: OnceLock<Vec<u32>>,
}

impl File {
    /// The line that holds an offset, from 0, and the offset of its start.
    fn line_at(&self, offset: u32) -> (u32, usize) {
        let starts = self.line_starts.get_or_init(|| {
            let later = memchr_iter(b'\n', self.source.text.as_bytes()).map(|end| end as u32 + 1);
            std::iter::once(0).chain(later).collect()
        });
        let line = starts.partition_point(|&start| start <= offset) - 1;
        (line as u32, starts[line] as usize)
    }
}

#[derive(Clone, Copy)]
enum Origin {
    File(u32),
    /// The position of the macro's name in its `#define` line.
    Macro(Position),
}

#[derive(Clone, Copy)]
struct Region {
    start: u32,
    origin: Origin,
    /// The operand of the `#include`, or the macro's name in the call.
    cause: Span,
    /// The region in which a chain of macro calls starts, or this one.
    outermost: u32,
}

/// What a `#line` makes of the lines that follow it.
struct LineMark {
    path: Arc<str>,
    /// To be added to the number of a line in the file.
    shift: u32,
}

#[derive(Default)]
pub struct SourceMap {
    files: Vec<File>,
    file_indices: FxHashMap<Arc<str>, u32>,
    regions: Vec<Region>,
    line_marks: BTreeMap<u32, LineMark>,
    size: u32,
}

impl SourceMap {
    /// Where the user wrote the code: for a span that comes from a macro, the outermost call.
    pub fn resolve(&self, span: Span) -> Option<Location<'_>> {
        let span = self.outermost(span);
        let region = self.region(span.start)?;
        let Origin::File(file) = region.origin else { return None };
        let (file, offset) = (&self.files[file as usize], span.start.0 - region.start);
        let (line, line_start) = file.line_at(offset);
        let rest = &file.source.text[line_start..];
        let line_text = rest.split('\n').next().unwrap_or(rest).trim_end_matches('\r');
        let start = line_text.floor_char_boundary(offset as usize - line_start);
        let end = line_text.ceil_char_boundary(start + span.end.0.saturating_sub(span.start.0) as usize);
        let (path, line) = self.apply_line_marks(region, span.start, file, line);
        let column = line_text[..start].chars().count() as u32 + 1;
        let is_within = self.region_start(span.end).0 == region.start && span.start <= span.end;
        let bytes =
            offset as usize..if is_within { (span.end.0 - region.start) as usize } else { line_start + end };
        Some(Location { file: &file.source, bytes, path, line, column, line_text, range: start..end })
    }

    /// The path and the line that [`resolve`](Self::resolve) gives, without the cost of the rest.
    pub fn line(&self, position: Position) -> Option<(&str, u32)> {
        let position = self.outermost(position.into()).start;
        let region = self.region(position)?;
        let Origin::File(file) = region.origin else { return None };
        let file = &self.files[file as usize];
        Some(self.apply_line_marks(region, position, file, file.line_at(position.0 - region.start).0))
    }

    /// The macros that a span's start comes from, the innermost first.
    pub fn macro_chain(&self, mut span: Span) -> Vec<Expansion<'_>> {
        let mut chain = Vec::new();
        while let Some(region @ &Region { origin: Origin::Macro(defined), .. }) = self.region(span.start) {
            let is_within = span.start <= span.end && self.region_start(span.end).0 == region.start;
            let mirror = |position: Position| Position(position.0 - region.start + defined.0);
            let inside = Span {
                start: mirror(span.start),
                end: mirror(if is_within { span.end } else { span.start }),
            };
            let name = self.resolve(defined.into()).map_or("", |Location { line_text, range, .. }| {
                &line_text[range.start..name_end(line_text.as_bytes(), range.start)]
            });
            chain.push(Expansion { name, inside });
            span = region.cause;
        }
        chain
    }

    /// The operands of the `#include` lines that lead to a span, the innermost first.
    pub fn include_chain(&self, span: Span) -> Vec<Span> {
        let includer = |span: &Span| {
            let region = self.region(self.outermost(*span).start)?;
            (region.cause != Span::NONE).then_some(region.cause)
        };
        std::iter::successors(includer(&span), includer).collect()
    }

    /// Every file that was read, once, in the order of first use.
    pub fn files(&self) -> impl Iterator<Item = &SourceFile> {
        self.files.iter().map(|file| &file.source).filter(|source| &*source.identity != COMMAND_LINE)
    }

    /// Moves each end that lies in a macro's expansion to the outermost call.
    pub(crate) fn outermost(&self, span: Span) -> Span {
        let call = |position| {
            let region = &self.regions[self.region(position)?.outermost as usize];
            matches!(region.origin, Origin::Macro(_)).then_some(region.cause)
        };
        let start = call(span.start).map_or(span.start, |call| call.start);
        let end = call(span.end).map_or(span.end, |call| call.end);
        Span { start, end }
    }

    pub(crate) fn region_start(&self, position: Position) -> Position {
        Position(self.region(position).map_or(0, |region| region.start))
    }

    /// Gives one inclusion of a file its addresses, and returns the first.
    pub(crate) fn add_inclusion(&mut self, source: &SourceFile, directive: Span) -> Result<u32> {
        let known = self.file_indices.get(&source.identity).copied();
        let is_same = |&index: &u32| {
            let text = &self.files[index as usize].source.text;
            Arc::ptr_eq(text, &source.text) || *text == source.text
        };
        let index = known.filter(is_same).unwrap_or_else(|| {
            self.file_indices.insert(source.identity.clone(), self.files.len() as u32);
            self.files.push(File { source: source.clone(), line_starts: OnceLock::new() });
            self.files.len() as u32 - 1
        });
        self.add_region(Origin::File(index), source.text.len(), directive, self.regions.len() as u32)
    }

    /// Gives one expansion its addresses. Returns how far they are from those of the `definition`.
    pub(crate) fn add_expansion(&mut self, definition: Span, call: Span) -> Result<u32> {
        let outermost = match self.region(call.start) {
            Some(&Region { origin: Origin::Macro(_), outermost, .. }) => outermost,
            _ => self.regions.len() as u32,
        };
        let length = (definition.end.0 - definition.start.0) as usize;
        let start = self.add_region(Origin::Macro(definition.start), length, call, outermost)?;
        Ok(start.wrapping_sub(definition.start.0))
    }

    /// Obeys a `#line` that ends at `position`.
    pub(crate) fn add_line_mark(&mut self, position: Position, line: u32, path: Option<Arc<str>>) {
        let (current_path, current_line) = self.line(position).expect("a directive is in a file");
        let earlier = self.line_mark(self.region_start(position).0, position).map_or(0, |mark| mark.shift);
        let shift = line.wrapping_sub(current_line).wrapping_sub(1).wrapping_add(earlier);
        let path = path.unwrap_or_else(|| current_path.into());
        self.line_marks.insert(position.0, LineMark { path, shift });
    }

    fn add_region(&mut self, origin: Origin, length: usize, cause: Span, outermost: u32) -> Result<u32> {
        // A region also holds the position of its end, and position 0 belongs to none.
        let start = self.size + 1;
        limits::ADDRESSES.check(start as usize + length, cause)?;
        self.size = start + length as u32;
        self.regions.push(Region { start, origin, cause, outermost });
        Ok(start)
    }

    fn region(&self, position: Position) -> Option<&Region> {
        let later = self.regions.partition_point(|region| region.start <= position.0);
        self.regions[..later].last().filter(|_| position.0 <= self.size)
    }

    fn line_mark(&self, region_start: u32, position: Position) -> Option<&LineMark> {
        self.line_marks.range(region_start..position.0).next_back().map(|(_, mark)| mark)
    }

    fn apply_line_marks<'a>(
        &'a self,
        region: &Region,
        position: Position,
        file: &'a File,
        line: u32,
    ) -> (&'a str, u32) {
        match self.line_mark(region.start, position) {
            Some(mark) => (&mark.path, (line + 1).wrapping_add(mark.shift)),
            None => (&file.source.path, line + 1),
        }
    }
}

impl SourceLines for SourceMap {
    fn texts(&self) -> Vec<(&str, &str)> {
        self.files().map(|file| (&*file.path, &*file.text)).collect()
    }

    fn line(&self, position: Position) -> Option<(&str, u32)> {
        self.line(position)
    }
}
