//! `prismc disassemble` and `prismc assemble`.

use crate::folder::Folder;

const LISTING: &str = "ps_4_0\ndcl_output o0.xyzw\nmov o0.xyzw, l(0.00000001, 1.0, 2.0, 3.0)\nret\n";

#[test]
fn only_the_exact_form_gives_the_same_bytes() {
    let folder = Folder::with(&[("a.asm", LISTING)]);
    folder.run("assemble a.asm -o a.bin", 0);
    folder.run("disassemble a.bin", 0).prints("l(0.000000,1.000000,2.000000,3.000000)");
    folder.run("disassemble --exact a.bin -o exact.asm", 0);
    assert_eq!(folder.output_of("assemble exact.asm"), folder.read("a.bin"));
}

#[test]
fn an_error_points_at_its_line() {
    let folder = Folder::with(&[("a.asm", &LISTING.replace("mov", "move"))]);
    folder.run("assemble a.asm -o a.bin", 1).says("--> a.asm:3:1").says("^");
    folder.run("assemble a.asm", 2).says("needs an output");
}

#[test]
fn what_is_not_whole_bytecode_is_refused() {
    let folder = Folder::with(&[("a.asm", LISTING)]);
    folder.run("disassemble a.asm", 1).says("no compiled shader");
    folder.write("cut.bin", &folder.output_of("assemble a.asm")[..70]);
    folder.run("disassemble cut.bin", 1).says("cut.bin").says("offset");
}
