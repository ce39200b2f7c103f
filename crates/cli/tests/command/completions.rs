//! The scripts for shells.

use std::process::Command;

use crate::folder::{Folder, Ran};

#[test]
fn bash_offers_commands_flags_and_choices() {
    let folder = Folder::with(&[]);
    let script = folder.run("completions bash", 0).stdout;
    for (line, offers) in [
        ("dis", "disassemble"),
        ("compile a -Zp", "-Zpc -Zpr"),
        ("compile --dump s", "structure"),
        ("build a", ""),
    ] {
        let ask = format!(
            "COMP_WORDS=(prismc {line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _prismc; echo \"${{COMPREPLY[*]}}\""
        );
        let output = Command::new("bash").args(["-c", &format!("{script}{ask}")]).output().unwrap();
        assert_eq!(Ran::expect(output, 0).stdout.trim_end(), offers);
    }
}

#[test]
fn other_shells_are_named_or_refused() {
    let folder = Folder::with(&[]);
    folder.run("completions zsh", 0).prints("#compdef prismc");
    folder.run("completions fish", 0).prints("-l dump -x -a 'ir cfg structure'");
    folder.run("completions csh", 2).says("unknown shell");
}
