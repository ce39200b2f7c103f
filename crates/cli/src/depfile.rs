//! The files that an output was made from, as Make and Ninja read them.

use crate::failure::Failure;
use crate::output::STANDARD_STREAM;

/// One rule for the output, and an empty one for each include, so that Make goes on when an include
/// has been deleted. The first of `files` is the input.
pub(crate) fn rules<'a>(output: &str, files: impl Iterator<Item = &'a str>) -> Result<String, Failure> {
    let files: Vec<(usize, &str)> = files.enumerate().filter(|&(_, file)| file != STANDARD_STREAM).collect();
    let mut rule = format!("{}:", escape(output)?);
    let mut empty_rules = String::new();
    for (index, file) in files {
        let file = escape(file)?;
        rule += &format!(" \\\n  {file}");
        if index > 0 {
            empty_rules += &format!("\n{file}:\n");
        }
    }
    Ok(format!("{rule}\n{empty_rules}"))
}

fn escape(path: &str) -> Result<String, Failure> {
    let mut escaped = String::new();
    for (offset, character) in path.char_indices() {
        match character {
            // The colon of a Windows drive stays bare.
            ':' if offset == 1 && cfg!(windows) => {}
            ' ' | '#' | ':' => escaped.push('\\'),
            '$' => escaped.push('$'),
            // Make would read these as syntax, and has no escape for them that Ninja shares.
            _ if character.is_control() || ";=|%".contains(character) => {
                return Err(Failure::Other(format!(
                    "a depfile can't name {path:?}, which holds {character:?}"
                )));
            }
            _ => {}
        }
        escaped.push(character);
    }
    Ok(escaped)
}
