use crate::*;

#[test]
fn a_name_has_no_escapes_and_no_comments() {
    let files = [
        ("main.hlsl", "#include \"in\\next.h\" // c\n#include <a//b.h>"),
        ("in\\next.h", "a"),
        ("a//b.h", "b"),
    ];
    let outcome = run_files(&files, &Options::default());
    assert_eq!((outcome.words.as_str(), outcome.diagnostics), ("a b", vec![]));
    assert_eq!(outcome.preprocessed.sources.files().count(), 3);
}

#[test]
fn guards_and_once_stop_a_second_reading() {
    let files = [
        (
            "main.hlsl",
            "#include \"once.h\"\n#include \"ONCE.h\"\n#include \"guard.h\"\n#include \"guard.h\"\n#undef G\n#include \"guard.h\"",
        ),
        ("once.h", "#pragma once\nonce"),
        ("guard.h", "#ifndef G\n#define G\nguard\n#endif"),
    ];
    assert_eq!(run_files(&files, &Options::default()).words, "once guard guard");
}

#[test]
fn macros_can_name_and_test_a_file() {
    let main = "#define F <a.h>\n#if __has_include(F) && !__has_include(\"b.h\")\n#include F\n#endif";
    let options = Options { rules: Rules::Dxc, ..Options::default() };
    assert_eq!(run_files(&[("main.hlsl", main), ("a.h", "a")], &options).words, "a");
}

#[test]
fn kept_files_follow_new_defines_rules_and_text() {
    let mut preprocessor = Preprocessor::default();
    let mut words = |header, defines, rules| {
        let files = [("main.hlsl", "#include \"a.h\""), ("a.h", header)];
        run_in(&mut preprocessor, &files, &Options { defines, rules, ..Options::default() }).words
    };
    let header = "#ifdef A\nn::A\n#else\nnone\n#endif";
    assert_eq!(words(header, &[("A", "1")], Rules::Fxc), "n :: A");
    assert_eq!(words(header, &[], Rules::Fxc), "none");
    assert_eq!(words(header, &[("A", "1")], Rules::Dxc), "n :: 1");
    assert_eq!(words("edited", &[], Rules::Dxc), "edited");
}

#[test]
fn a_conditional_ends_with_its_file() {
    let outcome =
        run_files(&[("main.hlsl", "#include \"a.h\"\n#endif"), ("a.h", "#if 1")], &Options::default());
    assert_eq!(outcome.errors(), ["this conditional has no `#endif`", "this `#endif` has no `#if`"]);
}

#[test]
fn the_pragma_operator_can_say_once() {
    let files = [
        (
            "main.hlsl",
            "#define ONCE _Pragma(\"once\")\n#include \"a.h\"\n#include \"b.h\"\n#include \"a.h\"\n#include \"b.h\"",
        ),
        ("a.h", "a ONCE"),
        ("b.h", "b"),
    ];
    assert_eq!(run_files(&files, &Options { rules: Rules::Dxc, ..Options::default() }).words, "a b b");
}
