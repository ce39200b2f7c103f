//! Finding and decoding files.

use crate::folder::Folder;

#[test]
fn backslashes_and_letter_case_make_no_difference() {
    let folder =
        Folder::with(&[("src/a.hlsl", r#"#include "..\COMMON\\Ünits.H""#), ("Common/ünits.h", "found")]);
    folder.run(r"preprocess SRC\A.hlsl", 0).prints("found");
}

#[test]
fn a_doubled_backslash_after_a_dot_starts_no_absolute_path() {
    let folder = Folder::with(&[("a.hlsl", r#"#include ".\\b.h""#), ("b.h", "found")]);
    folder.run("preprocess a.hlsl", 0).prints("found");
}

#[test]
fn the_exact_spelling_wins_and_two_inexact_ones_are_an_error() {
    let folder = Folder::with(&[("a.hlsl", "#include NAME"), ("One.h", "upper"), ("one.h", "lower")]);
    if folder.names().len() == 3 {
        folder.run(r#"preprocess a.hlsl -DNAME="One.h""#, 0).prints("upper");
        folder.run(r#"preprocess a.hlsl -DNAME="ONE.h""#, 1).says("`One.h` or `one.h`");
    } else {
        // The disk itself ignores letter case.
        folder.run(r#"preprocess a.hlsl -DNAME="ONE.h""#, 0).prints("lower");
    }
}

#[test]
fn pragma_once_knows_a_file_by_any_path() {
    let source = "#include \"b.h\"\n#include \"B.H\"\n#include \"sub/../b.h\"\n#include \"sub/b.h\"";
    let header = "#pragma once\nword";
    let folder = Folder::with(&[("a.hlsl", source), ("b.h", header), ("sub/b.h", header)]);
    assert_eq!(folder.run("preprocess a.hlsl", 0).stdout.matches("word").count(), 2);
}

#[test]
fn quotes_look_beside_the_open_files_first_and_angles_in_the_given_folders() {
    let folder = Folder::with(&[
        ("src/a.hlsl", "#include \"inner/b.h\""),
        ("src/inner/b.h", "#include \"c.h\"\n#include <d.h>"),
        ("src/c.h", "c_beside"),
        ("src/d.h", "d_beside"),
        ("given/c.h", "c_given"),
        ("given/d.h", "d_given"),
    ]);
    folder.run("preprocess src/a.hlsl -I given", 0).prints("c_beside").prints("d_given");
    folder.run("preprocess src/a.hlsl", 0).prints("d_beside");
}

#[test]
fn a_missing_include_names_the_folders_that_were_searched() {
    let folder = Folder::with(&[("src/a.hlsl", "\n#include \"b.h\""), ("src/b.h/not-a-file", "")]);
    folder.run("preprocess src/a.hlsl -Igiven", 1).says("src/a.hlsl:2:10").says("`src/` or `given` or `.`");
}

#[test]
fn every_way_of_saving_gives_the_same_text() {
    let text = "#define A 1 + \\\n 2\n// naïve\nA\n";
    let utf_16 =
        |order: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(order).collect();
    let latin_1 = text.chars().map(|character| character as u8).collect();
    let crlf = format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes();
    let folder = Folder::with(&[("a.hlsl", "#include \"b.h\""), ("b.h", text)]);
    let clean = folder.run("preprocess a.hlsl", 0).prints("1 + 2").stdout;
    for bytes in [utf_16(u16::to_le_bytes), utf_16(u16::to_be_bytes), latin_1, crlf] {
        folder.write("b.h", bytes);
        assert_eq!(folder.run("preprocess a.hlsl", 0).stdout, clean);
    }
}

#[test]
fn the_input_may_be_standard_input() {
    let folder = Folder::with(&[("a.hlsl", "#include \"b.h\""), ("b.h", "found")]);
    let input = std::fs::File::open(folder.path("a.hlsl")).unwrap();
    crate::folder::Ran::expect(folder.command("preprocess -").stdin(input).output().unwrap(), 0)
        .prints("found");
}
