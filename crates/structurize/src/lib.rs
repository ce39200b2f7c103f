//! Turns any control flow graph into nested ifs, loops and switches.
//!
//! The structurizer sees block numbers, never instructions. It places each reachable block exactly once,
//! and its time is near linear. `docs/control-flow.md` explains it with a drawn example.
//!
//! | Module | What it finds |
//! |---|---|
//! | `flow` | The reachable blocks in reverse postorder, and their edges |
//! | `dominators` | The dominator tree |
//! | `irreducible` | Loops with several entries, each of which gets one header that dispatches |
//! | `loops` | The loop nest, and the blocks that come after each loop |
//! | `tree` | The block that each block is placed under, and questions about subtrees |
//! | `layout` | The [`Program`] |

mod dominators;
mod flow;
mod graph;
mod graphviz;
mod irreducible;
mod layout;
mod lists;
mod loops;
mod program;
mod tree;

pub use graph::{Block, Contents, Dispatcher, Graph, Merge, Terminator};
pub use graphviz::graphviz;
pub use lists::Lists;
pub use program::{Construct, Kind, Program, Step, Test};

use prismc_base::Result;

use flow::Flow;
use loops::Loops;
use tree::Tree;

/// Nests the blocks of `graph`. Fails only if it has no block, or names one that it doesn't have.
pub fn structurize(graph: &Graph) -> Result<Program> {
    with_loops(graph, |flow, loops| layout::layout(flow, loops, &Tree::new(flow, loops)))
}

/// Makes `graph` reducible and finds its loops.
fn with_loops<T>(graph: &Graph, then: impl FnOnce(&Flow<'_>, &Loops) -> T) -> Result<T> {
    graph.check()?;
    let flow = Flow::new(graph);
    let reducible = irreducible::add_dispatchers(&flow);
    let flow = reducible.as_ref().map_or(flow, Flow::new);
    Ok(then(&flow, &Loops::new(&flow)))
}
