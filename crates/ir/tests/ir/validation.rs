use prismc_ir::{parse, validate};

/// What the validator says of a function's body.
fn complaint(body: &str) -> String {
    let text = format!(
        r#"shader ps_5_0
        variable @in "in" f32 input {{}}
        variable @out "out" f32 output {{}}
        function &main "main" entry
            %x: f32 = load @in
            %test: bool = flt %x, f32(0.0)
            {body}
            return"#
    );
    parse(&text).and_then(|module| validate(&module)).unwrap_err().message
}

#[test]
fn a_value_is_not_visible_after_its_region() {
    let body = "^if = if %test\n%y: f32 = fneg %x\nexit ^if\nelse\nexit ^if\nend\nstore [x] %y, @out";
    assert!(complaint(body).contains("out of scope"));
}

#[test]
fn exits_give_what_their_construct_receives() {
    let body = "^if = if %test\nexit ^if %x\nelse\nexit ^if\nend\n%y: f32 = result";
    assert!(complaint(body).contains("don't fit"));
}

#[test]
fn operands_have_the_ops_types() {
    assert!(complaint("%y: f32 = fadd %x, i32(1)").contains("wrong types"));
}

#[test]
fn an_input_is_read_only() {
    assert!(complaint("store [x] %x, @in").contains("read-only"));
}

#[test]
fn nothing_leaves_a_continuing_region() {
    let body = "^loop = loop\ncontinue ^loop\ncontinuing\nexit ^loop\nend";
    assert!(complaint(body).contains("continuing"));
}
