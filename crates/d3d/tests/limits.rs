//! Small listings that would grow large.

use prismc_base::Position;

#[test]
fn rows_that_share_a_large_struct_are_refused() {
    let (members, rows) = ("// float a;\n".repeat(2000), "// s c0 1\n".repeat(2000));
    let listing =
        format!("// Parameters:\n// struct\n// {{\n{members}// }} s;\n// Registers:\n// ---\n{rows}ps_2_0\n");
    let error = prismc_d3d::assemble(&listing, Position(0)).expect_err("it is too large");
    assert!(error.message.contains("expanded constant table"), "{}", error.message);
}
