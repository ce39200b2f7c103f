use crate::*;

#[test]
fn numbers_end_before_swizzles_and_operators() {
    check_both(&[
        ("1.xxx 1.0f.xy 2..r 0.5.x", "1 . xxx 1.0f . xy 2. . r 0.5 . x"),
        ("1e+5 1.e-3f .5h 1.f 1.#INF 7ul", "1e+5 1.e-3f .5h 1.f 1.#INF 7ul"),
        ("0xFe+1 1e+x", "0xFe + 1 1e + x"),
    ]);
}

#[test]
fn operators_are_as_long_as_they_can_be() {
    check_both(&[("a<<=b>>c+++d->e...f::g", "a <<= b >> c ++ + d -> e ... f :: g"), ("é @", "é @")]);
}

#[test]
fn comments_and_strings_hide_directives() {
    check_both(&[
        ("/*\n#error\n*/ a /*/ b */ c // d \\\r\n e\nf", "a c f"),
        ("\"/*\" a '\"' /*\n#error\n*/ \"\\\"\"", "\"/*\" a '\"' \"\\\"\""),
        ("/* a\n */ /* b */ # /* c */ define A /* \n */ 1 // d\nA", "1"),
        ("a /* \n */ #define A\nA", "a # define A A"),
        ("#if 0\nit's \"open\n#endif\na", "a"),
    ]);
}

#[test]
fn to_fxc_the_text_of_an_error_opens_no_comment() {
    let source = "#if 0\n#error include one of common/*.h\n#else\na // */\n#endif";
    check(Rules::Fxc, &[(source, "a")]);
    check(Rules::Dxc, &[(source, "")]);
}

#[test]
fn a_splice_joins_a_name_only_in_c() {
    check(Rules::Fxc, &[("a\\\nb +\\\r\n+", "a b + +")]);
    check(Rules::Dxc, &[("a\\\nb +\\\r\n+ c\\\n d", "ab ++ c d")]);
    check_both(&[("\"a\\\nb\"", "\"ab\"")]);
}

#[test]
fn only_dxc_splices_across_blanks_and_ends_a_line_at_a_carriage_return() {
    for (source, fxc, dxc) in [
        ("// a \\ \nb\nc", "b c", "c"),
        ("#define A a \\ \t\r\nb\r\nA c", "b a \\ c", "a b c"),
        ("// a\rb\nc", "c", "b c"),
        ("#define A a\rb\nA", "a b", "b a"),
    ] {
        check(Rules::Fxc, &[(source, fxc)]);
        check(Rules::Dxc, &[(source, dxc)]);
    }
    let options = Options { rules: Rules::Dxc, defines: &[("A", "\\"), ("B", "1\r2")], ..Options::default() };
    assert_eq!(run_files(&[("main.hlsl", "B A")], &options).words, "1 2 \\");
}

#[test]
fn a_splice_may_come_before_a_directive() {
    check_both(&[("a\n \\\n#define A 1\nA", "a 1"), ("a \\\n#define A", "a # define A")]);
}

#[test]
fn a_qualified_name_is_no_directive() {
    check_faults(&[("#define::a b\n::a", 1504, ":: a")]);
}

#[test]
fn open_strings_and_comments_are_faults() {
    check_faults(&[("\"a\r\nb", 1005, "\"a\" b"), ("a /* b", 1001, "a")]);
}

#[test]
fn no_short_input_panics() {
    let pieces = [
        "#define F(a,...) ",
        "#define A ",
        "#if ",
        "#else",
        "#endif",
        "#include ",
        "#line ",
        "#pragma ",
        "\n",
        "\n",
        "\n",
        "F",
        "A",
        "a",
        "(",
        ")",
        ",",
        "#",
        "##",
        "\\",
        "\\\n",
        "\"",
        "'",
        "/",
        "*",
        "é",
        "1",
        ".",
        "::",
        " ",
        "<",
        "{",
        "defined ",
        "__LINE__",
        "_Pragma",
        "__VA_ARGS__",
        "F(",
    ];
    let (mut random, mut preprocessor) = (fastrand::Rng::with_seed(1), Preprocessor::default());
    for round in 0..30_000 {
        let source: String = (0..24).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let options =
            Options { rules: [Rules::Fxc, Rules::Dxc, Rules::DxcLegacy][round % 3], ..Options::default() };
        let outcome = run_in(&mut preprocessor, &[("main.hlsl", &source)], &options);
        let sources = &outcome.preprocessed.sources;
        for token in &outcome.preprocessed.tokens {
            assert!(sources.resolve(token.span).is_some(), "{source}");
            assert!(
                sources.macro_chain(token.span).iter().all(|step| sources.resolve(step.inside).is_some())
            );
        }
    }
}
