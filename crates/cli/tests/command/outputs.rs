//! Outputs are written whole or not at all.

use std::process::{Command, Stdio};

use crate::folder::{Folder, Ran, SHADER};

#[test]
fn a_refusal_leaves_the_old_output_and_no_other_file() {
    let folder = Folder::with(&[("a.hlsl", "#error no"), ("out", "old")]);
    folder.run("preprocess a.hlsl -o out", 1);
    assert_eq!(
        (folder.text("out"), folder.names()),
        ("old".to_owned(), vec!["a.hlsl".to_owned(), "out".to_owned()])
    );
}

#[test]
fn an_output_that_cannot_be_written_is_status_1() {
    let folder = Folder::with(&[("a.hlsl", "word"), ("folder/file", "")]);
    folder.run("preprocess a.hlsl -o absent/out", 1).says("can't write `absent/out`");
    folder.run("preprocess a.hlsl -o folder", 1).says("can't write `folder`");
}

#[test]
fn no_source_file_is_overwritten() {
    let folder = Folder::with(&[("a.hlsl", "#include \"b.h\""), ("b.h", "word")]);
    folder.run("preprocess a.hlsl -o ./b.h", 2).says("would overwrite a source file");
    assert_eq!(folder.text("b.h"), "word");
}

#[test]
fn a_closed_pipe_is_an_error_and_no_panic() {
    let folder = Folder::with(&[("a.hlsl", &"word ".repeat(100_000))]);
    let mut child =
        folder.command("preprocess a.hlsl").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    Ran::expect(child.wait_with_output().unwrap(), 1).says("can't write to standard output");
}

#[cfg(target_os = "linux")]
#[test]
fn devices_are_written_in_place() {
    let folder = Folder::with(&[("a.hlsl", "word")]);
    folder.run("preprocess a.hlsl -o /dev/stdout", 0).prints("word");
    folder.run("preprocess a.hlsl -o /dev/stderr", 0).says("word");
    folder.run("preprocess a.hlsl -o /dev/full", 1).says("No space left");
}

#[cfg(unix)]
#[test]
fn a_write_that_stops_halfway_leaves_the_old_output() {
    let folder = Folder::with(&[("a.hlsl", &"word ".repeat(10_000)), ("out", "old")]);
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" preprocess a.hlsl -o out";
    let mut shell = Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_prismc")]).current_dir(folder.path(""));
    Ran::expect(shell.output().unwrap(), 1).says("can't write `out`");
    assert_eq!((folder.text("out"), folder.names().len()), ("old".to_owned(), 2));
}

#[cfg(unix)]
#[test]
fn a_process_that_is_killed_halfway_leaves_no_new_output() {
    let folder = Folder::with(&[("a.hlsl", &"word ".repeat(10_000))]);
    let script = "ulimit -c 0; ulimit -f 1; exec \"$0\" preprocess a.hlsl -o out";
    let mut shell = Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_prismc")]).current_dir(folder.path(""));
    assert_eq!(shell.status().unwrap().code(), None);
    assert!(!folder.path("out").exists());
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link() {
    let folder = Folder::with(&[("a.hlsl", "word"), ("real", "old")]);
    std::os::unix::fs::symlink("real", folder.path("link")).unwrap();
    folder.run("preprocess a.hlsl -o link", 0);
    assert!(folder.path("link").is_symlink() && folder.text("real").contains("word"));
    std::fs::remove_file(folder.path("real")).unwrap();
    folder.run("preprocess a.hlsl -o link", 0);
    assert!(folder.path("link").is_symlink() && folder.text("real").contains("word"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_link_in_shared_memory_is_no_device() {
    let (folder, shared) =
        (Folder::with(&[("a.hlsl", "word"), ("real", "old")]), tempfile::tempdir_in("/dev/shm").unwrap());
    let link = shared.path().join("link");
    std::os::unix::fs::symlink(folder.path("real"), &link).unwrap();
    folder.run(&format!("preprocess a.hlsl -o {}", link.display()), 0);
    assert_eq!(folder.read("real"), folder.output_of("preprocess a.hlsl"));
}

#[test]
fn no_output_overwrites_another() {
    let folder = Folder::with(&[("a.hlsl", SHADER)]);
    folder.run("compile a.hlsl -T ps_5_0 -o out --depfile out", 2).says("two outputs are named `out`");
    folder.run("fxc a.hlsl /T ps_5_0 /Fc listing /Fh out /Fo out", 2).says("two outputs");
    assert_eq!(folder.names(), ["a.hlsl"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_dump_is_never_lost_in_silence() {
    let folder = Folder::with(&[("a.hlsl", SHADER)]);
    folder.run("dxc -spirv -T ps_6_0 a.hlsl --dump ir", 0).prints("; after sweep");
    folder.run("fxc /T ps_5_0 a.hlsl --dump ir", 0).says("; after sweep").prints("dcl_output");
    let full = std::fs::File::create("/dev/full").unwrap();
    let output = folder.command("compile a.hlsl -T ps_5_0 --dump ir").stdout(full).output();
    Ran::expect(output.unwrap(), 1).says("No space left");
}

#[test]
fn a_depfile_escapes_its_names() {
    let folder = Folder::with(&[("a b.hlsl", "#include \"C#$.H\""), ("c#$.h", "")]);
    folder.run("preprocess 'a b.hlsl' -o out --depfile out.d", 0);
    assert_eq!(folder.text("out.d").to_lowercase(), "out: \\\n  a\\ b.hlsl \\\n  c\\#$$.h\n\nc\\#$$.h:\n");
}

#[test]
fn a_name_that_make_would_run_is_refused() {
    let folder = Folder::with(&[("a.hlsl", "#include \"b;c.h\""), ("b;c.h", "")]);
    folder.run("preprocess a.hlsl -o out --depfile out.d", 1).says("a depfile can't name");
    folder.run("preprocess a.hlsl --depfile out.d", 2).says("needs an output");
}
