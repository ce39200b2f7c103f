//! The interfaces from SPIR-V that DXBC has no form for.

fn refusal(text: &str) -> String {
    let mut module = prismc_ir::parse(text).expect("it is well formed");
    prismc_d3d_out::dxbc::adopt(&mut module, None).expect_err("it has no form").message
}

#[test]
fn an_output_inside_a_texel_is_refused() {
    let message = refusal(
        r#"shader ps_6_0
variable @green "green" f32 output {builtin=target location={lane=1}}

function &main "main" entry
    store [x] f32(1.0), @green
    return
"#,
    );
    assert!(message.contains("starts inside a render target's texel"), "{message}");
}

#[test]
fn interpolating_a_varying_element_is_refused() {
    let message = refusal(
        r#"shader ps_6_0
type $pair = array f32 2 0
variable @pair "pair" $pair input {location={}}
variable @which "which" i32 input {location={row=2}}

function &main "main" entry
    %which: i32 = load @which
    %value: f32 = interpolate_centroid @pair, %which
    return
"#,
    );
    assert!(message.contains("needs constant indices"), "{message}");
}
