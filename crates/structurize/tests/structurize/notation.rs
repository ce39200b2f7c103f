//! Graphs and programs as one line of text.

use prismc_structurize::{Block, Contents, Graph, Kind, Merge, Program, Step, Terminator, Test};

/// Reads blocks such as `a>bc`, in alphabetical order. Three targets, or a `?` among them, make a switch.
/// `!` marks a convergent block, and `*` one with a call. `:m` declares a selection's merge, and `:mc` a loop's
/// merge and continue target.
pub(crate) fn parse(text: &str) -> Graph {
    let blocks = |text: &str| -> Vec<Block> {
        text.bytes().filter(u8::is_ascii_lowercase).map(|letter| Block(u32::from(letter - b'a'))).collect()
    };
    let mut graph = Graph::default();
    for word in text.split_whitespace() {
        let (jumps, declared) = word.split_once(':').unwrap_or((word, ""));
        let named = blocks(jumps);
        let terminator = match named[1..] {
            _ if word.contains('?') => Terminator::Switch(&named[1..]),
            [] => Terminator::Leave,
            [target] => Terminator::Jump(target),
            [first, second] => Terminator::Branch(first, second),
            _ => Terminator::Switch(&named[1..]),
        };
        let merge = match blocks(declared)[..] {
            [merge] => Some(Merge::Selection { merge }),
            [merge, continuing] => Some(Merge::Loop { merge, continuing }),
            _ => None,
        };
        let contents = match word {
            _ if word.contains('*') => Contents::Call,
            _ if word.contains('!') => Contents::Convergent,
            _ => Contents::Plain,
        };
        assert_eq!(graph.push(terminator, contents, merge), named[0]);
    }
    graph
}

/// A jump shows how many constructs lie between it and its target.
pub(crate) fn print(program: &Program) -> String {
    let name = |block: Block| char::from(b'a' + block.0 as u8).to_string();
    let variable = |test: Test| if matches!(test, Test::Variable(_)) { " v" } else { "" };
    let (mut words, mut open) = (Vec::new(), Vec::new());
    for step in &program.steps {
        let distance = |construct| open.iter().rev().position(|open| open == construct).unwrap();
        words.push(match step {
            Step::Edge { .. } => continue,
            Step::Code(block) => name(*block),
            Step::Leave(_) => "return".into(),
            Step::Select { arm, .. } => format!("v={arm}"),
            Step::Open(_, Kind::If(test)) => format!("if{} {{", variable(*test)),
            Step::Open(_, Kind::Switch(test)) => format!("switch{} {{", variable(*test)),
            Step::Open(_, Kind::Loop { .. }) => "loop {".into(),
            Step::Open(_, Kind::Block) => "block {".into(),
            Step::Else => "else".into(),
            Step::Continuing => "continuing".into(),
            Step::RepeatIf { arm, .. } => format!("repeat{arm}"),
            Step::Case(arms) => format!("{:?}", program.arms(arms)),
            Step::FallThrough => "fall".into(),
            Step::End => "}".into(),
            Step::Exit(construct) => format!("exit{}", distance(construct)),
            Step::Continue(construct) => format!("continue{}", distance(construct)),
        });
        match step {
            Step::Open(construct, _) => open.push(*construct),
            Step::End => _ = open.pop(),
            _ => {}
        }
    }
    words.join(" ").replace(" else }", " }")
}
