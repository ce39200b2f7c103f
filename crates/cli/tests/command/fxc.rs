//! FXC's command line.

use std::process::Command;

use crate::folder::{Folder, Ran, SHADER};

fn with_bytecode() -> Folder {
    let folder =
        Folder::with(&[("a.asm", "ps_4_0\ndcl_output o0.xyzw\nmov o0.xyzw, l(1.0, 2.0, 3.0, 4.0)\nret\n")]);
    folder.run("assemble a.asm -o a.cso", 0);
    folder
}

#[test]
fn every_spelling_of_a_switch_means_the_same() {
    let folder = Folder::with(&[("a.hlsl", "#include \"b.h\""), ("in c/b.h", "VALUE")]);
    let utf_16: Vec<u8> =
        "\u{feff}/DVALUE=7\r\n/I \"in c\"\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    folder.write("more.rsp", utf_16);
    for switches in ["/D VALUE=7 /I 'in c'", "-DVALUE=7 '-Iin c'", r"/d:VALUE=7 '/I.\in c\'", "@more.rsp"] {
        folder.run(&format!("fxc /nologo {switches} a.hlsl /P -"), 0).prints("7");
    }
}

#[cfg(unix)]
#[test]
fn an_absolute_path_is_no_switch() {
    let folder = Folder::with(&[("a.hlsl", "word")]);
    let [input, output] = ["a.hlsl", "out"].map(|name| folder.path(name).display().to_string());
    folder.run(&format!("fxc '{input}' '/P{output}'"), 0);
    assert!(folder.text("out").contains("word"));
    folder.run("fxc /Data/absent.hlsl /P out", 1).says("can't read `/Data/absent.hlsl`");
}

#[test]
fn messages_have_the_shape_that_visual_studio_reads() {
    let folder = Folder::with(&[("a.hlsl", "\n#include \"absent.h\"")]);
    let ran = folder.run("fxc /T ps_5_0 a.hlsl /Fo out /Fe log", 1).says("a.hlsl(2,10): error X1507: ");
    assert_eq!(folder.text("log"), ran.stderr);
    assert_eq!(folder.names(), ["a.hlsl", "log"]);
}

#[test]
fn without_an_output_the_listing_is_printed() {
    with_bytecode().run("fxc /dumpbin a.cso", 0).prints("ps_4_0\ndcl_output");
}

#[test]
fn private_data_goes_in_and_out() {
    let folder = with_bytecode();
    folder.write("secret", "abcd");
    folder.run("fxc /dumpbin a.cso /setprivate secret /Fo with.cso", 0);
    folder.run("fxc /dumpbin with.cso /getprivate back", 0);
    folder.run("fxc /dumpbin with.cso /Qstrip_priv /Fo without.cso", 0);
    assert_eq!((folder.text("back"), folder.read("without.cso")), ("abcd".to_owned(), folder.read("a.cso")));
    folder.run("fxc /dumpbin a.cso /getprivate back", 1).says("holds no private data");
}

#[test]
fn a_c_compiler_finds_the_bytecode_in_the_header() {
    let folder = with_bytecode();
    folder.write(
        "out dir/main.c",
        "#include <stdio.h>\ntypedef unsigned char BYTE;\n#include \"a.h\"\n\
         int main(void) { return !fwrite(sky, sizeof sky, 1, stdout); }",
    );
    folder.run(r"fxc /dumpbin a.cso '/Fhout dir\a.h' /Vnsky", 0);
    let mut cc = Command::new("cc");
    Ran::expect(
        cc.args(["-Werror", "out dir/main.c", "-o", "main"]).current_dir(folder.path("")).output().unwrap(),
        0,
    );
    assert_eq!(Command::new(folder.path("main")).output().unwrap().stdout, folder.read("a.cso"));
    folder.run("fxc /dumpbin a.cso /Fh a.h '/Vnx[1];int y'", 2).says("C identifier");
}

#[test]
fn what_is_not_obeyed_is_said() {
    let folder = Folder::with(&[("a.hlsl", SHADER)]);
    folder.run("fxc a.hlsl /P out /Zi /Fd a.pdb", 0).says("warning: `/Fd` is ignored");
    folder.run("fxc a.hlsl /T ps_5_0 /compress", 1).says("`/compress` is not supported");
    folder.run("fxc a.hlsl /T ps_5_0 /Qstrip_reflekt", 2).says("did you mean `/Qstrip_reflect`?");
    for flag in ["--to spirv", "--to=spirv"] {
        folder.run(&format!("fxc a.hlsl /T ps_5_0 {flag}"), 1).says("`--to` is not supported");
    }
    folder.run("fxc /dumpbin a.hlsl /Fo a.cso", 1).says("no compiled shader");
    folder.run("fxc a.hlsl", 2).says("no profile");
    folder.run("fxc a.hlsl /T", 2).says("needs a value");
    folder.run("fxc /?", 0).prints("/Fh FILE");
}

#[cfg(unix)]
#[test]
fn under_the_name_fxc_the_command_is_fxc() {
    let folder = with_bytecode();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_prismc"), folder.path("FXC.exe")).unwrap();
    let output = Command::new(folder.path("FXC.exe")).arg("/dumpbin").arg(folder.path("a.cso")).output();
    Ran::expect(output.unwrap(), 0).prints("ps_4_0");
}

#[test]
fn a_line_of_a_real_build_script_gives_a_stripped_header() {
    let folder = Folder::with(&[("Effect.fx", SHADER), ("Compiled/keep", "")]);
    let switches = "/nologo /WX /Ges /Zi /Zpc /Qstrip_reflect /Qstrip_debug /Tps_4_0 /Emain";
    folder.run(&format!(r"fxc Effect.fx {switches} /FhCompiled\Effect.inc /VnEffect_main /Fo a.cso"), 0);
    assert!(
        folder.text("Compiled/Effect.inc").contains("const BYTE Effect_main[] =\n{\n     68,  88,  66,  67,")
    );
    assert!(!folder.read("a.cso").windows(4).any(|tag| tag == b"RDEF"));
    folder.run("compile a.cso", 0);
}
