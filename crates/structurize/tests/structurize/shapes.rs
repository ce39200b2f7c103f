//! What familiar graphs come out as.

use prismc_structurize::{Block, Contents, Graph, Step, Terminator, graphviz, structurize};

use crate::notation::{parse, print};

#[track_caller]
fn check(graph: &str, expected: &str) {
    assert_eq!(print(&structurize(&parse(graph)).unwrap()), expected);
}

#[test]
fn branches_come_out_as_ifs() {
    check("a>bc b>d c>d d", "a if { b else c } d return");
    check("a>bc b>c c", "a if { b } c return");
    check("a>bc b>f c>de d>f e>f f", "a if { b else c if { d else e } } f return");
}

#[test]
fn early_returns_stay_flat() {
    check("a>bc b c>ed d e>fg f g", "a if { b return } c if { else d return } e if { f return } g return");
}

#[test]
fn a_short_circuit_takes_a_block_and_no_copy() {
    check("a>bd b>cd c>e d>e e", "a block { if { b if { c exit2 } } d } e return");
}

#[test]
fn loops_come_out_as_loops() {
    check("a>b b>cd c>b d", "a loop { b if { else exit1 } c } d return");
    check("a>b b>bc c", "a loop { b if { else exit1 } } c return");
    check("a>bc b>bc c", "a if { loop { b if { else exit1 } } } c return");
    check("a>a", "loop { a }");
}

#[test]
fn several_back_edges_make_one_loop() {
    check("a>b b>bc c>bd d", "a loop { b if { else c if { else exit2 } } } d return");
}

#[test]
fn a_latch_that_continue_reaches_is_the_continuing_part() {
    check(
        "a>b b>ce c>fd d>e e>f f>bg g",
        "a loop { b if { c if { continue2 } d } e continuing f repeat0 } g return",
    );
}

#[test]
fn a_latch_with_a_call_stays_in_the_body() {
    check(
        "a>b b>ce c>fd d>e e>f f*>bg g",
        "a loop { b block { if { c if { exit2 } d } e } f if { else exit1 } } g return",
    );
}

#[test]
fn a_convergent_way_out_goes_after_its_loop() {
    check("a>b b>ce c>db d!>e e", "a block { loop { b if { else exit2 } c if { exit1 } } d } e return");
}

#[test]
fn a_short_way_out_that_cannot_tell_stays_in_its_loop() {
    check("a>b b>ce c>db d>e e", "a loop { b if { else exit1 } c if { d exit1 } } e return");
}

#[test]
fn a_declared_loop_keeps_its_convergent_way_out() {
    check("a>b b>c:gf c>de:e d!>g e>f f>b g", "a loop { b c if { d exit1 } e f } g return");
}

#[test]
fn a_declared_loop_of_one_trip_is_kept() {
    check("a>b:ed b>ec:c c>e d>a e", "loop { a b if { exit1 } c exit0 } e return");
}

#[test]
fn a_jump_out_of_two_loops_leaves_the_outer_one() {
    check(
        "a>b b>c c>fd d>ce e>bf f",
        "a loop { b loop { c if { exit2 } d if { else exit1 } } e if { else exit1 } } f return",
    );
}

#[test]
fn cases_share_targets_and_fall_through() {
    check("a>ebbcd b>c c>e d>e e", "a switch { [1, 2] b fall [3] c [4] d [0] } e return");
    check("a>bcd b>d c>b d>e e>f f", "a switch { [1] c fall [0] b [2] } d e f return");
}

#[test]
fn lanes_meet_before_a_convergent_case_unless_it_is_declared_one() {
    check("a>dbc b>c c!>d d", "a block { switch { [1] b [2] [0] exit1 } c } d return");
    check("a>dbc:d b>c c!>d d", "a switch { [1] b fall [2] c [0] } d return");
}

#[test]
fn unreachable_blocks_are_dropped() {
    check("a>c b>bc c", "a c return");
}

#[test]
fn only_an_irreducible_loop_dispatches() {
    check(
        "a>bc b>c c>bd d>de e",
        "a if { v=0 else v=1 } loop { if v { else c if { else exit2 } } b v=1 } loop { d if { else exit1 } } e return",
    );
}

#[test]
fn a_jump_to_nowhere_is_refused() {
    assert!(structurize(&parse("a>c b")).unwrap_err().message.contains("block 2"));
    assert!(structurize(&Graph::default()).is_err());
}

#[test]
fn the_drawing_boxes_each_loop() {
    let text = graphviz(&parse("a>bc b>c c>bd d>de e"), "a \"title\"", &|block| block.0.to_string()).unwrap();
    assert!(text.starts_with("digraph \"a \\\"title\\\"\" {"), "{text}");
    assert!(text.contains("label=\"irreducible loop\";\n    b2;\n    b1;\n  }"), "{text}");
    assert!(text.contains("label=\"loop\";\n    b3;\n  }"), "{text}");
    assert!(text.contains("b3 -> b3 [label=\"true\", style=bold]"), "{text}");
}

/// The nesting depth of the program for `count` blocks and a last one that returns.
fn depth(count: u32, targets: impl Fn(u32) -> Vec<u32>) -> usize {
    let mut graph = Graph::default();
    for block in 0..=count {
        let targets: Vec<_> = targets(block).into_iter().map(Block).collect();
        let terminator = match targets[..] {
            _ if block == count => Terminator::Leave,
            [target] => Terminator::Jump(target),
            [first, second] => Terminator::Branch(first, second),
            _ => Terminator::Switch(&targets),
        };
        graph.push(terminator, Contents::Plain, None);
    }
    let steps = structurize(&graph).unwrap().steps;
    let depths = steps.iter().scan(0, |depth, step| {
        *depth += usize::from(matches!(step, Step::Open(..)));
        *depth -= usize::from(*step == Step::End);
        Some(*depth)
    });
    depths.max().unwrap()
}

#[test]
fn long_rows_of_jumps_to_the_end_stay_shallow() {
    const COUNT: u32 = 100_000;
    assert!(depth(COUNT, |block| vec![block + 1, COUNT]) < 20);
    assert!(depth(COUNT, |block| vec![block + 1, COUNT, COUNT]) < 20);
    assert!(
        depth(COUNT, |block| if block % 2 == 0 {
            vec![COUNT, block + 1]
        } else {
            vec![block - 1, block + 1]
        }) < 20
    );
}

#[test]
fn deep_nests_need_no_stack() {
    const HALF: u32 = 50_000;
    let nest = |block| {
        if block < HALF { vec![block + 1] } else { vec![(2 * HALF - 1).saturating_sub(block), block + 1] }
    };
    assert_eq!(depth(2 * HALF, nest), HALF as usize + 1);
}
