use prismc_preprocess::WarningLevel;

use crate::*;

fn places(outcome: &Outcome) -> Vec<String> {
    let Preprocessed { tokens, sources, .. } = &outcome.preprocessed;
    let lines = tokens[..tokens.len() - 1].iter().map(|token| sources.line(token.span.start).unwrap());
    lines.map(|(path, line)| format!("{path}:{line}")).collect()
}

#[test]
fn a_token_leads_back_through_macros_and_includes() {
    let header = "#define INNER x + bad\n#define OUTER(a) (a INNER)\n/* é */ OUTER(arg)\r\n";
    let outcome = run_files(&[("main.hlsl", "\n#include \"a.h\""), ("a.h", header)], &Options::default());
    let Preprocessed { tokens, sources, .. } = &outcome.preprocessed;
    let shown = |span| {
        let location = sources.resolve(span).unwrap();
        format!(
            "{}:{}:{} {}",
            location.path, location.line, location.column, &location.line_text[location.range]
        )
    };
    let bad = tokens[4].span;
    assert_eq!(shown(tokens[1].span), "a.h:3:15 arg");
    assert_eq!(shown(bad), "a.h:3:9 OUTER");
    let chain: Vec<_> = sources.macro_chain(bad).iter().map(|step| (step.name, shown(step.inside))).collect();
    assert_eq!(chain, [("INNER", "a.h:1:19 bad".into()), ("OUTER", "a.h:2:21 INNER".into())]);
    assert_eq!(
        sources.include_chain(bad).into_iter().map(shown).collect::<Vec<_>>(),
        ["main.hlsl:2:10 \"a.h\""]
    );
}

#[test]
fn line_directives_rename_lines_and_survive_text_output() {
    let main = "a\n#line 50\nb\n#include \"a.h\"\nc\n#line 7 \"d\\\\\\\"e\"\nd\n# 20 \"f\" 1\n\nf";
    let outcome = run_files(&[("main.hlsl", main), ("a.h", "\nh")], &Options::default());
    let expected = ["main.hlsl:1", "main.hlsl:50", "a.h:2", "main.hlsl:52", "d\\\"e:7", "f:21"];
    assert_eq!(places(&outcome), expected);
    assert_eq!(places(&run(&outcome.text, Rules::Fxc)), expected);
}

#[test]
fn warning_pragmas_hold_from_their_place_on() {
    let main = "a\n#include \"a.h\"\nb\n#pragma warning(push)\n#pragma warning(once: 1; error: 3206 2)\n\
                #define M c\nM\n#pragma warning(pop)\nd";
    let outcome =
        run_files(&[("main.hlsl", main), ("a.h", "h\n#pragma warning(disable: 3206)")], &Options::default());
    for Outcome { preprocessed, .. } in [run(&outcome.text, Rules::Fxc), outcome] {
        let level = |index: usize| preprocessed.warning_level(3206, preprocessed.tokens[index].span.start);
        use WarningLevel::*;
        assert_eq!([0, 1, 2, 3, 4].map(level), [Default, Default, Disabled, Error, Disabled]);
    }
}

#[test]
fn dxc_expands_all_of_pack_matrix_and_passes_none_over_in_silence() {
    for operand in ["WHOLE", "(SAME(row_major))"] {
        let source = format!("#define WHOLE (row_major)\n#define SAME(x) x\n#pragma pack_matrix {operand}");
        check(Rules::Dxc, &[(&source, "#pragma pack_matrix(row_major)")]);
    }
    for (operand, severity, under_fxc) in [
        ("(Row_Major)", Severity::Error, ""),
        ("row_major", Severity::Error, ""),
        ("()", Severity::Error, "#pragma pack_matrix()"),
        ("(row_major);", Severity::Warning, ""),
    ] {
        let source = format!("#pragma pack_matrix {operand}");
        assert_eq!(run(&source, Rules::Dxc).diagnostics[0].severity, severity, "{source}");
        check(Rules::Fxc, &[(&source, under_fxc)]);
    }
}

#[test]
fn other_pragmas() {
    check_both(&[("a\n#pragma pack_matrix( row_major )\nb", "a #pragma pack_matrix(row_major) b")]);
    check(Rules::Dxc, &[("_Pragma(\"pack_matrix(column_major)\") b", "#pragma pack_matrix(column_major) b")]);
    let named = "#define ORDER row_major\n#pragma pack_matrix(ORDER)\nb";
    check(Rules::Dxc, &[(named, "#pragma pack_matrix(row_major) b")]);
    check(Rules::Fxc, &[(named, "b")]);
    let outcome =
        run("#pragma message(\"a\" \"b\")\n#pragma def(vs, c3, 1, -2.5, 0, 4)\n#pragma other", Rules::Fxc);
    let pragmas = &outcome.preprocessed.pragmas;
    assert_eq!(pragmas.messages[0].1, "ab");
    assert_eq!(outcome.diagnostics.iter().map(|warning| warning.code).collect::<Vec<_>>(), [Some(3568)]);
}

#[test]
fn a_line_number_after_a_zero_is_octal_only_to_fxc() {
    check(Rules::Fxc, &[("#line 010\n__LINE__", "8")]);
    check(Rules::Dxc, &[("#line 010\n__LINE__", "10"), ("#line 09\n__LINE__", "9")]);
}
