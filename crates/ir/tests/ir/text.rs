use prismc_ir::{parse, validate};

const GUIDE: &str = include_str!("../../../../docs/ir.md");

#[test]
fn the_guides_example_is_valid_and_prints_as_it_parses() {
    let example = GUIDE.split("```").nth(1).unwrap();
    let module = parse(example).unwrap();
    validate(&module).unwrap();
    let printed = module.to_string();
    assert!(printed.contains("fadd !precise"), "{printed}");
    assert_eq!(parse(&printed).unwrap().to_string(), printed);
}

#[test]
fn floats_keep_their_bits() {
    let text = r#"shader ps_5_0
        variable @color "color" f32x4 output {}
        function &main "main" entry
            store [xyzw] f32x4(1e-45, -0.0, 0.1, 3.4028235e38), @color
            return"#;
    let module = parse(&parse(text).unwrap().to_string()).unwrap();
    let function = &module.functions[module.entry];
    let stored = module.constants.get(function.operands(&function.instructions[0])[0]).unwrap();
    assert_eq!(stored.bits, [1, 0x8000_0000, 0x3dcc_cccd, 0x7f7f_ffff]);
}

#[test]
fn an_unknown_value_is_refused() {
    let text = "shader ps_5_0\nfunction &main \"main\" entry\n%a: f32 = fneg %b\nreturn";
    assert!(parse(text).is_err());
}
