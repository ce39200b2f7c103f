//! A graph in Graphviz's language, with a box around each loop.

use std::fmt::{self, Write};

use prismc_base::Result;

use crate::flow::Flow;
use crate::graph::{Origin, Shape};
use crate::lists::Lists;
use crate::loops::Loops;
use crate::{Block, Graph, with_loops};

/// Draws `graph` as it was given. Back edges are bold, declared merges dotted, and unreachable blocks grey.
pub fn graphviz(graph: &Graph, title: &str, name: &dyn Fn(Block) -> String) -> Result<String> {
    let mut text = String::new();
    with_loops(graph, |flow, loops| {
        writeln!(text, "digraph {} {{\n  node [shape=box];", quoted(title))?;
        write_blocks(&mut text, graph, flow, loops, name)?;
        write_loops(&mut text, flow, loops)?;
        writeln!(text, "}}")
    })?
    .expect("writing to a string succeeds");
    Ok(text)
}

fn quoted(text: &str) -> String {
    let escaped = text.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " ");
    format!("\"{escaped}\"")
}

fn write_blocks(
    text: &mut String,
    graph: &Graph,
    flow: &Flow<'_>,
    loops: &Loops,
    name: &dyn Fn(Block) -> String,
) -> fmt::Result {
    let mut is_reachable = flow.table(false);
    flow.order.iter().for_each(|&block| is_reachable[block] = true);
    for (block, node) in graph.nodes.iter() {
        let colour = if is_reachable[block] { "" } else { ", color=grey, fontcolor=grey" };
        writeln!(text, "  b{} [label={}{colour}];", block.0, quoted(&name(block)))?;
        for (arm, &target) in graph.targets(block).iter().enumerate() {
            let label = match (node.shape, arm) {
                (Shape::Branch, 0) => "true".into(),
                (Shape::Branch, _) => "false".into(),
                (Shape::Switch, 0) => "default".into(),
                (Shape::Switch, _) => format!("case #{arm}"),
                _ => String::new(),
            };
            let is_back_edge = is_reachable[block] && loops.is_header[target] && flow.retreats(block, target);
            let style = if is_back_edge { ", style=bold" } else { "" };
            writeln!(text, "  b{} -> b{} [label=\"{label}\"{style}];", block.0, target.0)?;
        }
        if let Some(declared) = node.merge {
            writeln!(text, "  b{} -> b{} [label=\"merge\", style=dotted];", block.0, declared.merge().0)?;
        }
    }
    Ok(())
}

fn write_loops(text: &mut String, flow: &Flow<'_>, loops: &Loops) -> fmt::Result {
    let members = flow.order.iter().filter_map(|&block| Some((loops.enclosing[block]?, block)));
    let members = Lists::group(flow.graph.block_count(), members);
    let is_outermost = |&block: &Block| loops.is_header[block] && loops.enclosing[block].is_none();
    // `None` closes a box.
    let mut stack: Vec<_> = flow.order.iter().rev().copied().filter(is_outermost).map(Some).collect();
    while let Some(item) = stack.pop() {
        let Some(block) = item else {
            writeln!(text, "  }}")?;
            continue;
        };
        let is_input = flow.graph.nodes[block].origin == Origin::Input;
        if loops.is_header[block] {
            let label = if is_input { "loop" } else { "irreducible loop" };
            writeln!(text, "  subgraph cluster_{} {{ label=\"{label}\";", block.0)?;
            stack.push(None);
            stack.extend(members[block].iter().rev().copied().map(Some));
        }
        if is_input {
            writeln!(text, "    b{};", block.0)?;
        }
    }
    Ok(())
}
