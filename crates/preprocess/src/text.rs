//! Tokens back to text, which compiles to the same result and with the same line numbers.

use std::fmt::Write;

use prismc_base::Interner;

use crate::substitute::quote;
use crate::{Preprocessed, Token, TokenKind};

/// The most lines to skip by line breaks rather than by `#line`.
const BLANK_LINES: u32 = 8;

impl Preprocessed {
    pub fn to_text(&self, interner: &Interner) -> String {
        let mut writer = Writer::default();
        let mut pragmas = self.pragmas.lines.iter().peekable();
        for (index, token) in self.tokens.iter().enumerate() {
            while let Some((_, line)) = pragmas.next_if(|(before, _)| *before <= index) {
                writer.directive(line);
            }
            let spelling = token.spelling(interner);
            match token.kind {
                TokenKind::End => writer.end_line(),
                TokenKind::PackRowMajor | TokenKind::PackColumnMajor | TokenKind::PackDefault => {
                    writer.directive(spelling)
                }
                _ => {
                    // A `#` that starts a line would be taken for a directive.
                    if let Some(place) =
                        self.sources.line(token.span.start).filter(|_| !spelling.starts_with('#'))
                    {
                        writer.move_to(place);
                    }
                    writer.token(*token, spelling);
                }
            }
        }
        writer.text
    }
}

#[derive(Default)]
struct Writer<'a> {
    text: String,
    /// The path and the number that a reader gives the line being written.
    place: Option<(&'a str, u32)>,
    /// The last token on that line.
    previous: Option<Token>,
    open_braces: usize,
}

impl<'a> Writer<'a> {
    fn move_to(&mut self, (path, line): (&'a str, u32)) {
        match self.place {
            // Arguments come from later lines than the body of their macro, which follows them.
            Some((current, at))
                if current == path && line <= at && at - line <= BLANK_LINES && self.previous.is_some() => {}
            Some((current, at)) if current == path && line >= at && line - at <= BLANK_LINES => {
                (at..line).for_each(|_| self.break_line());
            }
            _ => {
                self.end_line();
                writeln!(self.text, "#line {line} {}", quote(path)).expect("writing to a string can't fail");
                self.place = Some((path, line));
            }
        }
    }

    fn token(&mut self, token: Token, spelling: &str) {
        const DEEPEST_INDENT: usize = 16;
        self.open_braces = self.open_braces.saturating_sub(usize::from(token.kind == TokenKind::CloseBrace));
        match self.previous {
            None => (0..self.open_braces.min(DEEPEST_INDENT)).for_each(|_| self.text.push_str("    ")),
            Some(previous) if token.spaced || could_join(previous, token) => self.text.push(' '),
            Some(_) => {}
        }
        self.open_braces += usize::from(token.kind == TokenKind::OpenBrace);
        self.text.push_str(spelling);
        self.previous = Some(token);
    }

    fn directive(&mut self, line: &str) {
        self.end_line();
        self.text.push_str(line);
        self.break_line();
    }

    fn end_line(&mut self) {
        if self.previous.is_some() {
            self.break_line();
        }
    }

    fn break_line(&mut self) {
        if self.text.ends_with('\\') {
            self.text.push(' ');
        }
        self.text.push('\n');
        self.previous = None;
        self.place = self.place.map(|(path, line)| (path, line.wrapping_add(1)));
    }
}

/// Whether two tokens might lex differently without a space between them.
fn could_join(left: Token, right: Token) -> bool {
    use TokenKind::*;
    let stands_alone = |kind| {
        matches!(
            kind,
            OpenParen | CloseParen | OpenBracket | CloseBracket | OpenBrace | CloseBrace | Comma | Semicolon
        )
    };
    let is_member = matches!((left.kind, right.kind), (Name, Dot) | (Dot, Name));
    left.span.end != right.span.start && !stands_alone(left.kind) && !stands_alone(right.kind) && !is_member
}
