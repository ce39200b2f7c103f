//! Scripts that teach a shell the commands, their flags, and the choices of those. The rest is files.

use super::Row;
use crate::commands::{COMMANDS, Command};
use crate::failure::Failure;

type Script = fn() -> String;

const SHELLS: [(&str, Script); 3] = [("bash", bash), ("zsh", zsh), ("fish", fish)];

pub(crate) fn script(shell: &str) -> Result<String, Failure> {
    let found = SHELLS.iter().find(|(name, _)| *name == shell);
    found
        .map(|(_, script)| script())
        .ok_or_else(|| Failure::unknown("shell", shell, SHELLS.iter().map(|shell| shell.0)))
}

impl Row {
    /// Those of its first value, with spaces between.
    fn choices(&self) -> Option<String> {
        self.values.first().filter(|value| value.contains('|')).map(|value| value.replace('|', " "))
    }
}

/// FXC's switches are completed in their spelling with a dash, since a slash starts a path.
fn rows(command: &Command) -> impl Iterator<Item = Row> {
    command.rows().into_iter().map(|row| Row { name: row.name.replace('/', "-"), ..row })
}

fn command_names() -> String {
    COMMANDS.iter().map(|command| command.name).collect::<Vec<_>>().join(" ")
}

/// The arms of a `case` on `COMMAND PREVIOUS CURRENT`, which set `offers`.
fn arms() -> String {
    let mut arms = String::new();
    for command @ Command { name, .. } in COMMANDS {
        for (flag, choices) in rows(command).filter_map(|row| Some((row.name.clone(), row.choices()?))) {
            arms += &format!("        '{name} {flag} '*) offers='{choices}' ;;\n");
        }
        let flags = rows(command).map(|row| row.name).collect::<Vec<_>>().join(" ");
        arms += &format!("        '{name} '*' -'*) offers='{flags} --help' ;;\n");
    }
    arms
}

fn bash() -> String {
    format!(
        r#"_prismc() {{
    local current=${{COMP_WORDS[COMP_CWORD]}} offers=
    case "${{COMP_WORDS[1]}} ${{COMP_WORDS[COMP_CWORD-1]}} $current" in
{}    esac
    [ "$COMP_CWORD" -eq 1 ] && offers='{}'
    COMPREPLY=($(compgen -W "$offers" -- "$current"))
}}
complete -o default -F _prismc prismc
"#,
        arms(),
        command_names()
    )
}

fn zsh() -> String {
    format!(
        r#"#compdef prismc
local offers=
case "$words[2] $words[CURRENT-1] $words[CURRENT]" in
{}esac
(( CURRENT == 2 )) && offers='{}'
if [[ -n $offers ]]; then compadd -- ${{=offers}}; else _files; fi
"#,
        arms().replace("        '", "    '"),
        command_names()
    )
}

fn fish() -> String {
    let quoted = |text: &str| format!("'{}'", text.replace('\\', r"\\").replace('\'', r"\'"));
    let mut script = String::new();
    for command @ Command { name, summary, .. } in COMMANDS {
        script +=
            &format!("complete -c prismc -f -n __fish_use_subcommand -a {name} -d {}\n", quoted(summary));
        for row in rows(command) {
            let flag = row
                .name
                .strip_prefix("--")
                .map_or_else(|| format!("-o {}", &row.name[1..]), |long| format!("-l {long}"));
            let value = match row.choices() {
                Some(choices) => format!(" -x -a '{choices}'"),
                None if row.values.is_empty() => String::new(),
                None => " -r".to_owned(),
            };
            script += &format!(
                "complete -c prismc -n '__fish_seen_subcommand_from {name}' {flag}{value} -d {}\n",
                quoted(&row.help)
            );
        }
    }
    script
}
