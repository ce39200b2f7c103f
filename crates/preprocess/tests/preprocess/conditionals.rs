use crate::*;

fn holds(condition: &str, rules: Rules) -> bool {
    let outcome = run(&format!("#define A 2\n#define HAS_A defined(A)\n#if {condition}\nyes\n#endif"), rules);
    assert!(outcome.diagnostics.is_empty(), "{condition}: {:?}", outcome.diagnostics);
    outcome.words == "yes"
}

#[test]
fn the_first_branch_that_holds_is_read() {
    check_both(&[
        ("#if 0\na\n#elif 1\nb\n#elif 1\nc\n#else\nd\n#endif\ne", "b e"),
        ("#ifdef A\n#if 1\na\n#else\nb\n#endif\n#bogus\n#else\nc\n#endif", "c"),
        ("#define A\n#ifndef A\na\n#endif\n#ifdef A\nb\n#endif", "b"),
    ]);
}

#[test]
fn arithmetic_that_both_rules_share() {
    for condition in [
        "1 + A * 3 == 7 && 7 / 2 == 3 && 7 % 4 == 3",
        "(1 | 2 & 0) == 1 && (6 ^ 3) == 5 && 1 << A == 4 && ~0 == -1",
        "0x1F == 31 && 017 == 15 && 3ul == 3 && 'a' == 97 && '\\n' == 10",
        "defined A && defined(A) && HAS_A && !defined B && !B",
        "(0 ? 1 : 0 ? 2 : 3) == 3",
        "1 || 1 / 0",
    ] {
        assert!(holds(condition, Rules::Fxc) && holds(condition, Rules::Dxc), "{condition}");
        assert!(!holds(&format!("!({condition})"), Rules::Fxc), "{condition}");
    }
}

#[test]
fn fxc_has_only_unsigned_32_bit_numbers() {
    for condition in ["-1 < 0", "-6 / 2 == -3", "0x100000000", "true", "defined(__LINE__)"] {
        assert!(!holds(condition, Rules::Fxc) && holds(condition, Rules::Dxc), "{condition}");
    }
    assert!(!holds("-1 < 0u", Rules::Dxc));
}

#[test]
fn malformed_conditionals_are_faults() {
    check_faults(&[
        ("#endif\na", 1510, "a"),
        ("#else\na", 1509, "a"),
        ("#elif 0\na", 1508, "a"),
        ("a\n#if 0\nb", 1502, "a"),
        ("#if 0\n#else\na\n#else\nb\n#endif", 1514, "a b"),
        ("#if 1\na\n#else\nb\n#elif 1\nc\n#endif", 1514, "a"),
        ("#if 0 +\na\n#else\nb\n#endif", 1500, "a b"),
        ("#if 0 x\na\n#else\nb\n#endif", 1500, "b"),
        ("#if 1.0\na\n#endif", 1500, "a"),
        ("#if 1 / 0\na\n#endif", 1503, "a"),
        ("#ifdef\na\n#endif", 1500, "a"),
    ]);
}

#[test]
fn some_errors_allow_no_recovery() {
    for (source, message) in [
        ("#error no  way\r\n", "#error no  way"),
        ("#define A\n#if A\n#endif", "the condition expands to nothing"),
        ("#include \"absent.h\"", "can't include `absent.h`: not found"),
    ] {
        let outcome = run_files(&[("main.hlsl", source)], &Options { recover: true, ..Options::default() });
        assert_eq!(outcome.errors(), [message]);
    }
}

/// FXC gives `a`, because it sees no comment on a directive's line that it skips.
#[test]
fn a_skipped_directive_whose_comment_hides_a_branch_is_refused() {
    let hiding = "#if 0\n#define A /*\n#else\na\n// */\n#endif";
    assert!(run(hiding, Rules::Fxc).errors()[0].starts_with("skipping this branch is not supported"));
    check(Rules::Dxc, &[(hiding, "")]);
    check_both(&[
        ("#if 1\n#define A /*\n#else\na\n// */\nb\n#endif", "b"),
        ("#if 0\n#define A /*\n#if 1\n#else\n#endif\n*/\n#else\nb\n#endif", "b"),
    ]);
}
