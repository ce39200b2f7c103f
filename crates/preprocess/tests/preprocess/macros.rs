use crate::*;

#[test]
fn calls_are_replaced_and_read_again() {
    check_both(&[
        ("#define A B + 1\n#define B 2\nA", "2 + 1"),
        ("#define F(a, b) b a\nF(F(1, 2), (3, 4)) F", "( 3 , 4 ) 2 1 F"),
        ("#define F(a) [a]\n#define OPEN F(\nOPEN 1)", "[ 1 ]"),
        ("#define F(a) [a]\n#define G F\nG(1)", "[ 1 ]"),
        ("#define F (a)\nF(1)", "( a ) ( 1 )"),
        ("#define F(a) -a\n-F(-1)", "- - - 1"),
        ("#define F(a) [a]\nF(\n#if F\n#else\n2\n#endif\n)", "[ 2 ]"),
        ("#define A 1\n#undef A\nA", "A"),
    ]);
}

#[test]
fn empty_and_variadic_arguments_work_unless_held_to_fxc() {
    let cases = [
        ("#define F(a, b) [a##b]\nF(,) F(1,) F(,2)", "[ ] [ 1 ] [ 2 ]"),
        ("#define F() 1\nF()", "1"),
        ("#define F(a, ...) a(__VA_ARGS__)\nF(f) F(f, 1, 2)", "f ( ) f ( 1 , 2 )"),
        ("#define F(a, rest...) f(a, ##rest)\nF(1) F(1, 2)", "f ( 1 ) f ( 1 , 2 )"),
    ];
    check_both(&cases);
    for (source, _) in cases {
        let outcome =
            run_files(&[("main.hlsl", source)], &Options { fxc_limits: true, ..Options::default() });
        assert!(outcome.errors()[0].starts_with("FXC doesn't accept"), "{source}");
    }
}

#[test]
fn the_rules_differ_on_expanding_operands() {
    let source = "#define N 3\n#define F(a) float##a N##a #a\nF(N)";
    check(Rules::Fxc, &[(source, "float3 N3 \"3\"")]);
    check(Rules::Dxc, &[(source, "floatN NN \"N\"")]);
    check(Rules::DxcLegacy, &[(source, "float3 N3 \"N\"")]);
}

#[test]
fn pasting_and_stringizing() {
    check_both(&[
        (
            "#define P(a, b) a##b\n#define xy 5\nP(x, y) P(+, =) P(1., f) P(Tex, 2D) P(v, .x)",
            "5 += 1.f Tex2D v . x",
        ),
        ("#define S(a) #a\nS( a  +b ) S(\"\\n\")", r#""a +b" "\"\\n\"""#),
    ]);
}

#[test]
fn fxc_expands_arguments_while_it_reads_them() {
    check(
        Rules::Fxc,
        &[
            ("#define F(a, b) b a\n#define PAIR 1, 2\nF(PAIR)", "2 1"),
            ("#define F(a, b) b a\nF({1, 2}, [3, 4])", "[ 3 , 4 ] { 1 , 2 }"),
            ("#define F(a) a\n#define AB a ## b\nAB F(AB)", "a ## b ab"),
            ("#define F(a) a\nF(F)(1) F\n(2)", "1 F ( 2 )"),
        ],
    );
}

#[test]
fn fxc_never_expands_a_macro_that_reaches_a_cycle() {
    check(
        Rules::Fxc,
        &[
            ("#define color input.color\ncolor", "color"),
            ("#define A B 1\n#define B B 2\nA\n#undef B\nA", "A B 1"),
            ("#define F(x) F(x + 1)\nF(2)", "F ( 2 )"),
            ("#define A B B\n#define B 1\nA", "1 1"),
        ],
    );
}

#[test]
fn c_stops_recursion_at_the_inner_name() {
    check(
        Rules::Dxc,
        &[
            ("#define color input.color\n#define F(a) a\nF(color)", "input . color"),
            ("#define A B 1\n#define B A 2\nA B", "A 2 1 B 1 2"),
            ("#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)", "2 * 9 * g"),
            ("#define F(a) a\nF(F)(1) F\n(2)", "F ( 1 ) 2"),
            ("#define S(a) #a\n#define OPEN S(\nS(OPEN)", "\"OPEN\""),
        ],
    );
}

#[test]
fn fxc_takes_a_qualified_name_for_one() {
    let source = "#define B 1\nA::B A:: B";
    check(Rules::Fxc, &[(source, "A :: B A :: 1"), ("#define A::B 2\nA::B", "2")]);
    check(Rules::Dxc, &[(source, "A :: 1 A :: 1")]);
}

#[test]
fn built_in_macros() {
    check_both(&[("#define F(a) a __LINE__\nF(\n__LINE__\n) __FILE__", "3 4 \"main.hlsl\"")]);
    check(Rules::Dxc, &[("#define F(a) a a\nF(__COUNTER__) __COUNTER__", "0 0 1")]);
}

#[test]
fn the_caller_defines_and_asks_for_macros() {
    let options =
        Options { defines: &[("A", "1\n\\"), ("F(x)", "x+x")], final_macro: Some("B"), ..Options::default() };
    let outcome = run_files(&[("main.hlsl", "A F(2)\n#define B F(3)")], &options);
    assert_eq!(outcome.words, "1 \\ 2 + 2");
    assert_eq!(outcome.preprocessed.final_macro.unwrap().len(), 3);
}

#[test]
fn only_a_different_redefinition_warns() {
    assert!(run("#define A 1 + 2\n#define A 1  +  2", Rules::Fxc).diagnostics.is_empty());
    assert_eq!(run("#define A 1\n#define A 2", Rules::Fxc).diagnostics[0].code, Some(1519));
}

#[test]
fn malformed_definitions_and_calls_are_faults() {
    check_faults(&[
        ("#define\na", 1500, "a"),
        ("#define 1 2\na", 1500, "a"),
        ("#define F(a b) c\nF(1)", 1500, "F ( 1 )"),
        ("#define F(a,\nF", 1500, "F"),
        ("#define F(a, a) a\nF(1, 2)", 1511, "1"),
        ("#define F(a) a\nF(1, 2) b", 1516, "F b"),
        ("#define F(a) a\nF((1) b", 1515, "F"),
        ("#undef\na", 1500, "a"),
        ("#DEFINE A 1\nA", 1504, "A"),
    ]);
}
