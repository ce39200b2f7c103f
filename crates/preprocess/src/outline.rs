//! Cuts a file into runs of text and directive lines, without lexing it.
//!
//! Only comments and strings can hide a `#`, so a vector search for three bytes finds every
//! directive. Each branch of a conditional knows where the next one starts: skipping one costs
//! nothing, and so an include guard needs no special case.

use std::ops::Range;

use memchr::memchr3;

use crate::Rules;
use crate::lexer::{block_comment_end, is_space, is_spliced, line_end, name_end, skip_blanks, string_end};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PartKind {
    Text,
    /// A `/*` without its end.
    OpenComment,
    If,
    IfDefined,
    IfNotDefined,
    ElseIf,
    Else,
    EndIf,
    Define,
    Undefine,
    Include,
    Line,
    Error,
    Warning,
    Pragma,
    /// `#` before no name: an empty directive, or a line marker such as `# 12 "file"`.
    Nameless,
    Unknown,
}

#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub kind: PartKind,
    /// Where a directive's `#` is.
    pub start: u32,
    /// The text, or what follows a directive's name.
    pub content: Range<u32>,
    /// For a branch of a conditional, the part that ends it, or `u32::MAX` if none does.
    pub branch_end: u32,
    /// For a branch, whether FXC would end it elsewhere if it skipped it. There `/*` on a directive's line opens
    /// no comment.
    pub hides_branch: bool,
    /// Where the cache holds the content, once it is lexed.
    pub lexemes: Option<Range<u32>>,
}

pub(crate) fn outline(bytes: &[u8], rules: Rules) -> Vec<Part> {
    let mut scanner = Scanner { bytes, offset: 0, open_comment: None, hiding: Vec::new() };
    let mut parts = Vec::new();
    let mut add = |kind, start: usize, content: Range<usize>| {
        let content = content.start as u32..content.end as u32;
        parts.push(Part {
            kind,
            start: start as u32,
            content,
            branch_end: u32::MAX,
            hides_branch: false,
            lexemes: None,
        });
    };
    while scanner.offset < bytes.len() {
        let start = scanner.offset;
        let hash = scanner.next_directive();
        let text = start..hash.unwrap_or(bytes.len());
        if !bytes[text.clone()].trim_ascii_start().is_empty() {
            add(PartKind::Text, start, text);
        }
        if let Some(hash) = hash {
            let is_prose = rules == Rules::Fxc && is_error(&bytes[hash + 1..]);
            let end = if is_prose { scanner.prose_end() } else { scanner.directive_end() };
            let (kind, content) = directive_name(&bytes[..end], hash);
            add(kind, hash, content..end);
        }
    }
    if let Some(start) = scanner.open_comment {
        add(PartKind::OpenComment, start, start + 2..start + 2);
    }
    link_branches(&mut parts, if rules == Rules::Fxc { &scanner.hiding } else { &[] });
    parts
}

fn is_error(directive: &[u8]) -> bool {
    let start = directive.iter().take_while(|&&byte| is_space(byte)).count();
    directive[start..].starts_with(b"error")
}

/// The kind of the directive at `hash`, and where its content starts.
fn directive_name(bytes: &[u8], hash: usize) -> (PartKind, usize) {
    let start = skip_blanks(bytes, hash + 1).0;
    let mut end = name_end(bytes, start);
    // To FXC, `define::name` is one word.
    if bytes[end..].starts_with(b"::") {
        end = name_end(bytes, end + 2);
    }
    let kind = match &bytes[start..end] {
        b"if" => PartKind::If,
        b"ifdef" => PartKind::IfDefined,
        b"ifndef" => PartKind::IfNotDefined,
        b"elif" => PartKind::ElseIf,
        b"else" => PartKind::Else,
        b"endif" => PartKind::EndIf,
        b"define" => PartKind::Define,
        b"undef" => PartKind::Undefine,
        b"include" => PartKind::Include,
        b"line" => PartKind::Line,
        b"error" => PartKind::Error,
        b"warning" => PartKind::Warning,
        b"pragma" => PartKind::Pragma,
        [] | [b'0'..=b'9', ..] => return (PartKind::Nameless, hash + 1),
        _ => PartKind::Unknown,
    };
    (kind, end)
}

/// Whether the conditionals among the lines of a comment don't pair off.
#[cold]
fn has_loose_branch(comment: &[u8]) -> bool {
    use PartKind::*;
    let mut depth = 0;
    for line in comment.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_start) {
        match line.starts_with(b"#").then(|| directive_name(line, 0).0) {
            Some(If | IfDefined | IfNotDefined) => depth += 1,
            Some(ElseIf | Else | EndIf) if depth == 0 => return true,
            Some(EndIf) => depth -= 1,
            _ => {}
        }
    }
    depth > 0
}

fn link_branches(parts: &mut [Part], hiding: &[u32]) {
    use PartKind::*;
    let mut open = Vec::new();
    for index in 0..parts.len() {
        let kind = parts[index].kind;
        let ended = if matches!(kind, ElseIf | Else | EndIf) { open.pop() } else { None };
        if let Some(branch) = ended {
            let end = parts[index].start;
            let branch: &mut Part = &mut parts[branch];
            let before = |offset| hiding.partition_point(|&start| start < offset);
            branch.hides_branch = before(branch.content.end) < before(end);
            branch.branch_end = index as u32;
        }
        if matches!(kind, If | IfDefined | IfNotDefined) || ended.is_some() && kind != EndIf {
            open.push(index);
        }
    }
}

struct Scanner<'a> {
    bytes: &'a [u8],
    offset: usize,
    open_comment: Option<usize>,
    /// The comments that start on a directive's line and hold a loose branch.
    hiding: Vec<u32>,
}

impl Scanner<'_> {
    /// Moves past the next `#` that only blanks and comments precede on its line.
    fn next_directive(&mut self) -> Option<usize> {
        // The end of the last comment that had nothing before it on its line.
        let mut blank_until = 0;
        loop {
            let found = self.find(b'#')?;
            match self.bytes[found..] {
                [b'#', ..] if self.starts_line(found, blank_until) => return Some(found),
                [b'/', b'*', ..] if self.starts_line(found, blank_until) => {
                    self.skip_comment_or_string(found);
                    blank_until = self.offset;
                }
                _ => self.skip_comment_or_string(found),
            }
        }
    }

    /// Moves past the line break that ends a directive.
    fn directive_end(&mut self) -> usize {
        while let Some(found) = self.find(b'\n') {
            if self.bytes[found] == b'\n' && !is_spliced(self.bytes, found) {
                return found;
            }
            self.skip_comment_or_string(found);
            if self.bytes[found..].starts_with(b"/*") && has_loose_branch(&self.bytes[found..self.offset]) {
                self.hiding.push(found as u32);
            }
        }
        self.bytes.len()
    }

    /// The same for FXC's `#error`, in which `/*` opens no comment.
    fn prose_end(&mut self) -> usize {
        let end = line_end(self.bytes, self.offset);
        self.offset = self.bytes.len().min(end + 1);
        end
    }

    /// Moves past the next `byte`, slash or quote.
    fn find(&mut self, byte: u8) -> Option<usize> {
        let found =
            memchr3(byte, b'/', b'"', &self.bytes[self.offset..]).map(|distance| self.offset + distance);
        self.offset = found.map_or(self.bytes.len(), |found| found + 1);
        found
    }

    fn skip_comment_or_string(&mut self, start: usize) {
        let bytes = self.bytes;
        self.offset = match bytes[start..] {
            [b'/', b'/', ..] => line_end(bytes, start),
            [b'/', b'*', ..] => block_comment_end(bytes, start).unwrap_or_else(|| {
                self.open_comment = Some(start);
                bytes.len()
            }),
            [b'"', b'\'', ..] if matches!(bytes[..start], [.., b'\''] | [.., b'\'', b'\\']) => start + 2,
            [b'"', ..] => string_end(bytes, start).unwrap_or_else(|end| end),
            _ => start + 1,
        };
    }

    fn starts_line(&self, offset: usize, blank_until: usize) -> bool {
        let mut before = &self.bytes[blank_until..offset];
        loop {
            before = match before {
                [rest @ .., b'\\', b'\n'] | [rest @ .., b'\\', b'\r', b'\n'] => rest,
                [rest @ .., last] if is_space(*last) => rest,
                _ => return matches!(before, [] | [.., b'\n']),
            };
        }
    }
}
