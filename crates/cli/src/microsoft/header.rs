//! A shader as an array in a C header, in the shape that each of Microsoft's tools gives it.

use std::fmt::Write;

use prismc::{Format, Options};

use crate::failure::Failure;

pub(super) fn check_variable(name: Option<&str>) -> Result<(), Failure> {
    let is_wrong = |name: &&str| {
        name.starts_with(|first: char| first.is_ascii_digit()) || !name.chars().all(is_in_identifier)
    };
    name.filter(is_wrong)
        .map_or(Ok(()), |name| Err(Failure::usage(format!("`Vn` takes a C identifier, not {name:?}"))))
}

fn is_in_identifier(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// `g_main`, or before model 4 `g_ps20_main`.
pub(super) fn default_variable(options: &Options) -> String {
    let entry =
        options.entry.as_deref().unwrap_or("main").replace(|character| !is_in_identifier(character), "_");
    match options.profile.filter(|_| options.target == Format::D3dbc) {
        Some(profile) => {
            format!("g_{}_{entry}", profile.to_string().replace('_', "").replace(['a', 'b'], "1"))
        }
        None => format!("g_{entry}"),
    }
}

pub(super) fn fxc(variable: &str, code: &[u8], listing: &str) -> String {
    let listing: String = listing.lines().map(inert).collect();
    let rows = rows(code, 6, |row, byte| write!(row, " {byte:3},"));
    format!("#if 0\n{listing}#endif\n\nconst BYTE {variable}[] =\n{{\n{rows}}};\n")
}

pub(super) fn dxc(variable: &str, code: &[u8]) -> String {
    let rows = rows(code, 12, |row, byte| write!(row, " {byte:#04x},"));
    format!("const unsigned char {variable}[] = {{\n{rows}}};\n")
}

fn rows(code: &[u8], length: usize, cell: impl Fn(&mut String, u8) -> std::fmt::Result) -> String {
    let mut rows = String::new();
    for row in code.chunks(length) {
        rows += "   ";
        row.iter().try_for_each(|&byte| cell(&mut rows, byte)).expect("strings grow");
        rows += "\n";
    }
    rows
}

/// A listing holds names from the input, and C reads directives, comments and quotes even under `#if 0`.
fn inert(line: &str) -> String {
    let line = line.replace(|character: char| character.is_control() || "\\?".contains(character), " ");
    let is_live = !line.starts_with("//") && line.contains(['#', '%', '*', '"', '\'']);
    format!("{}{line}\n", if is_live { "// " } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_in_a_listing_cannot_end_the_skipped_text() {
        let header = fxc("a", &[1], "// name\\\n#endif\n%:endif\nx /* y\r#endif\nret");
        assert!(
            header.starts_with("#if 0\n// name \n// #endif\n// %:endif\n// x /* y #endif\nret\n#endif\n")
        );
    }

    #[test]
    fn the_default_name_holds_the_profile_only_before_model_4() {
        let name = |flags: &[&str]| default_variable(&Options::from_flags(flags).unwrap());
        assert_eq!(name(&["-Tps_2_b", "--to=d3dbc"]), "g_ps21_main");
        assert_eq!(name(&["-Tps_4_0", "--to=dxbc", "-Esky::Pixel"]), "g_sky__Pixel");
    }
}
