//! `@file`, which holds more of the command line in the quoting of Windows.

use crate::failure::Failure;
use crate::files;

/// A `@` inside such a file is an ordinary character.
pub(super) fn expand(words: &[String]) -> Result<Vec<String>, Failure> {
    let mut expanded = Vec::new();
    for word in words {
        match word.strip_prefix('@').map(files::portable) {
            Some(path) => {
                let bytes = files::read(&path)?;
                expanded.extend(encoding_rs::UTF_8.decode(&bytes).0.lines().flat_map(split));
            }
            None => expanded.push(word.clone()),
        }
    }
    Ok(expanded)
}

/// Backslashes count only before a quote. There each pair is one, and an odd one keeps the quote.
fn split(line: &str) -> Vec<String> {
    let (mut words, mut word) = (Vec::new(), None::<String>);
    let (mut is_quoted, mut backslashes) = (false, 0_usize);
    for character in line.chars() {
        if character == '"' {
            let word = word.get_or_insert_default();
            word.truncate(word.len() - backslashes.div_ceil(2));
            if backslashes % 2 == 1 {
                word.push('"');
            } else {
                is_quoted = !is_quoted;
            }
        } else if character.is_whitespace() && !is_quoted {
            words.extend(word.take());
        } else {
            word.get_or_insert_default().push(character);
        }
        backslashes = if character == '\\' { backslashes + 1 } else { 0 };
    }
    words.extend(word);
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoting_is_that_of_windows() {
        let words = split(r#"/Fo"a b\c" \\host\d /DE=\"f\" "g\\" """#);
        assert_eq!(words, [r"/Foa b\c", r"\\host\d", r#"/DE="f""#, r"g\", ""]);
    }
}
