//! A build list's text to lines of words.
//!
//! Quotes, escapes, comments and continued lines are a shell's, with two additions that a stock
//! splitter lacks. A backslash that escapes nothing stays, so `shaders\sky.hlsl` is a path. And a word
//! remembers whether its braces were quoted, which tells a permutation from a macro's body.

#[derive(Debug, Default, PartialEq)]
pub(super) struct Word {
    pub(super) text: String,
    pub(super) has_bare_brace: bool,
}

pub(super) struct Line {
    /// Where it starts, from 1.
    pub(super) number: usize,
    pub(super) words: Result<Vec<Word>, UnclosedQuote>,
}

#[derive(Debug)]
pub(super) struct UnclosedQuote(pub(super) char);

/// What a backslash escapes outside quotes, and between double ones.
const SPECIAL: &str = " \t\"'\\#$&()*;<>?[]|`~!";
const SPECIAL_IN_QUOTES: &str = "\"\\$`";

/// The lines that aren't blank.
pub(super) fn lines(text: &str) -> Vec<Line> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let mut splitter = Splitter { rest: &text, number: 1 };
    let mut lines = Vec::new();
    while !splitter.rest.is_empty() {
        let line = Line { number: splitter.number, words: splitter.words() };
        if !line.words.as_ref().is_ok_and(Vec::is_empty) {
            lines.push(line);
        }
        splitter.next_if(|_| true);
        splitter.number += 1;
    }
    lines
}

struct Splitter<'a> {
    rest: &'a str,
    number: usize,
}

impl<'a> Splitter<'a> {
    fn words(&mut self) -> Result<Vec<Word>, UnclosedQuote> {
        let mut words = Vec::new();
        let mut word: Option<Word> = None;
        while let Some(character) = self.next_in_line() {
            match character {
                '#' if word.is_none() => while self.next_in_line().is_some() {},
                '"' | '\'' => self.quoted(character, &mut word.get_or_insert_default().text)?,
                '\\' => {
                    if let Some(character) = self.escaped(SPECIAL) {
                        word.get_or_insert_default().text.push(character);
                    }
                }
                _ if character.is_whitespace() => words.extend(word.take()),
                _ => {
                    let word = word.get_or_insert_default();
                    word.has_bare_brace |= character == '{';
                    word.text.push(character);
                    word.text.push_str(self.plain_run());
                }
            }
        }
        words.extend(word);
        Ok(words)
    }

    /// A quote ends with its line at the latest, so that one slip costs one job.
    fn quoted(&mut self, quote: char, text: &mut String) -> Result<(), UnclosedQuote> {
        loop {
            match self.next_in_line().ok_or(UnclosedQuote(quote))? {
                character if character == quote => return Ok(()),
                '\\' if quote == '"' => text.extend(self.escaped(SPECIAL_IN_QUOTES)),
                character => text.push(character),
            }
        }
    }

    /// What a backslash stands for: nothing where it continues the line.
    fn escaped(&mut self, special: &str) -> Option<char> {
        if self.next_if(|next| next == '\n').is_some() {
            self.number += 1;
            return None;
        }
        Some(self.next_if(|next| special.contains(next)).unwrap_or('\\'))
    }

    fn next_in_line(&mut self) -> Option<char> {
        self.next_if(|next| next != '\n')
    }

    fn next_if(&mut self, test: impl FnOnce(char) -> bool) -> Option<char> {
        let next = self.rest.chars().next().filter(|&next| test(next))?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    /// Takes what a word certainly goes on with. Threads wait while a list is read.
    fn plain_run(&mut self) -> &'a str {
        let is_plain = |byte: &u8| byte.is_ascii_graphic() && !matches!(byte, b'"' | b'\'' | b'\\' | b'{');
        let run;
        (run, self.rest) = self.rest.split_at(self.rest.bytes().take_while(is_plain).count());
        run
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(text: &str) -> Vec<(usize, Vec<String>)> {
        let texts = |words: Vec<Word>| words.into_iter().map(|word| word.text).collect();
        lines(text).into_iter().map(|line| (line.number, texts(line.words.unwrap()))).collect()
    }

    #[test]
    fn quotes_and_escapes_are_a_shells() {
        let [(_, words)] = &split(r#"a\ b 'c "d' "e \"f\"" -DX='' g#h # note"#)[..] else {
            panic!("one line")
        };
        assert_eq!(words, &["a b", "c \"d", "e \"f\"", "-DX=", "g#h"]);
    }

    #[test]
    fn a_backslash_that_escapes_nothing_stays() {
        assert_eq!(split(r#"..\sky.hlsl "a b\c" out\{N}"#)[0].1, [r"..\sky.hlsl", r"a b\c", r"out\{N}"]);
    }

    #[test]
    fn a_continued_line_keeps_its_first_number() {
        let lines = split("# top\r\n\r\na \\\r\n  b\r\nc");
        assert_eq!(lines, [(3, vec!["a".to_owned(), "b".to_owned()]), (5, vec!["c".to_owned()])]);
    }

    #[test]
    fn an_unclosed_quote_spoils_one_line() {
        let lines = lines("a 'b\nc");
        assert!(lines[0].words.is_err() && lines[1].words.is_ok());
    }
}
