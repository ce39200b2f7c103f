use crate::*;

fn run_on_small_stack(source: &str, rules: Rules) -> Outcome {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(1 << 20);
        thread.spawn_scoped(scope, || run(source, rules)).unwrap().join().unwrap()
    })
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

#[test]
fn long_chains_and_deep_nests_work() {
    let objects = lines(20_000, |n| format!("#define M{n} M{}", n + 1)) + "M0";
    let functions = lines(20_000, |n| format!("#define M{n}(a) M{}(a)", n + 1)) + "M0(1)";
    let calls = format!("#define F(a) a\n{}1{}", "F(".repeat(500), ")".repeat(500));
    let conditionals = "#if 1\n".repeat(50_000) + "1\n" + &"#endif\n".repeat(50_000);
    for rules in [Rules::Fxc, Rules::Dxc] {
        for (source, expected) in
            [(&objects, "M20000"), (&functions, "M20000 ( 1 )"), (&calls, "1"), (&conditionals, "1")]
        {
            assert_eq!(run_on_small_stack(source, rules).words, expected);
        }
    }
}

#[test]
fn runaway_input_names_a_limit() {
    let doubling = lines(60, |n| format!("#define M{n} M{0} M{0}", n + 1)) + "#define M60\nM0";
    let pasting = format!("#define P(a) a##a\n{}x{}", "P(".repeat(60), ")".repeat(60));
    for (source, subject) in [
        ("#include \"main.hlsl\"", "nested includes"),
        (&doubling, "tokens read"),
        (&pasting, "tokens read"),
        (&format!("#define F(a) a\n{}{}", "F(".repeat(5000), ")".repeat(5000)), "macro calls"),
        (&format!("#if {}", "(".repeat(100_000)), "nested operators"),
    ] {
        let outcome = run_on_small_stack(source, Rules::Fxc);
        assert!(outcome.errors()[0].contains(subject), "{:?}", outcome.errors());
    }
}
