//! Random control flow graphs, as SPIR-V with no merge instructions, and the result of walking them.
//!
//! Each block has phis that take one another's values, mixes in a value from a block that dominates it, and
//! folds the mix into a trace. The mix picks the arm to take, until the fuel is spent: from then on each block
//! takes its shortest way out.

mod assembly;

use std::ops::Range;

use anyhow::{Context, Result};
use prismc::{Compiler, NoIncludes, Options, Source};
use prismc_testkit::{Device, Slot, assemble};

use assembly::{Joined, LANES, assembly};

const PHIS: usize = 3;
const FUEL: u32 = 40;
const MULTIPLIER: u32 = 0x9e37_79b1;

/// So many graphs share one shader.
const BATCH: u64 = 10;

/// Compiles the graphs of some seeds, runs them, and returns the seeds whose results are wrong.
pub fn check(device: &mut dyn Device, seeds: Range<u64>) -> Result<Vec<u64>> {
    let mut wrong = Vec::new();
    for first in seeds.clone().step_by(BATCH as usize) {
        let batch = first..seeds.end.min(first + BATCH);
        let graphs: Vec<_> = batch.clone().map(Graph::new).collect();
        let joined =
            if (first / BATCH).is_multiple_of(2) { Joined::AsFunctions } else { Joined::InOneFunction };
        let results = run(device, &graphs, joined).with_context(|| format!("with the seeds {batch:?}"))?;
        for ((seed, graph), results) in batch.zip(&graphs).zip(results.chunks(LANES)) {
            wrong.extend(
                (0..).zip(results).any(|(input, &result)| graph.walk(input) != result).then_some(seed),
            );
        }
    }
    Ok(wrong)
}

fn run(device: &mut dyn Device, graphs: &[Graph], joined: Joined) -> Result<Vec<u32>> {
    // In lavapipe 22, a lane that has left a loop sees values from the later trips of its neighbours.
    let width = if device.tags().iter().any(|tag| tag == "mesa22") { 1 } else { LANES };
    let source = Source::new("graphs.spv", assemble(&assembly(graphs, joined, width))?);
    let module = Compiler::new().compile(&source, &Options::default(), &mut NoIncludes)?.code;
    let mut buffers = [(Slot::binding(0, 0), vec![0; LANES * graphs.len()])];
    device.dispatch(&module, [(LANES / width) as u32, 1, 1], &mut buffers)?;
    let [(_, results)] = buffers;
    Ok(results)
}

/// The shader of one graph.
pub fn module(seed: u64) -> Result<Vec<u8>> {
    assemble(&assembly(&[Graph::new(seed)], Joined::InOneFunction, LANES))
}

/// A module with one function of graphs in a row, and at least so many blocks.
pub fn large_module(blocks: usize) -> Result<Vec<u8>> {
    let graphs = (0..).map(Graph::new).scan(0, |total, graph| {
        (std::mem::replace(total, *total + graph.blocks.len()) < blocks).then_some(graph)
    });
    assemble(&assembly(&graphs.collect::<Vec<_>>(), Joined::InOneFunction, LANES))
}

struct Random(fastrand::Rng);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0.u32(..bound as u32) as usize
    }
}

struct Graph {
    blocks: Vec<Block>,
}

struct Block {
    targets: Vec<usize>,
    /// For each arm, what the phis of its target get. Arms with one target agree.
    handed: Vec<[Value; PHIS]>,
    far: Value,
    /// The arm of the shortest way out.
    escape: usize,
    /// Whether it always escapes, because some arm leads into an endless loop.
    is_wary: bool,
    is_convergent: bool,
}

#[derive(Clone, Copy)]
enum Value {
    Phi { block: usize, index: usize },
    Mix { block: usize },
}

impl Graph {
    /// A graph of an odd seed is irreducible, and one of an even seed is not.
    fn new(seed: u64) -> Self {
        let random = &mut Random(fastrand::Rng::with_seed(seed));
        loop {
            let mut edges = forward_edges(random);
            let is_irreducible = add_back_edges(random, &mut edges, seed % 2 == 1);
            let distances = distances_to_an_end(&edges);
            if is_irreducible == (seed % 2 == 1) && distances[0].is_some() {
                return Self::fill(random, &edges, &distances);
            }
        }
    }

    fn fill(random: &mut Random, edges: &[Vec<usize>], distances: &[Option<usize>]) -> Self {
        let dominators = dominators(edges);
        let block = |(block, targets): (usize, &Vec<usize>)| {
            let mut visible = || {
                let above = &dominators[block];
                let block = if above.is_empty() || random.below(2) == 0 {
                    block
                } else {
                    above[random.below(above.len())]
                };
                match random.below(PHIS + 2) {
                    index @ ..PHIS => Value::Phi { block, index },
                    _ => Value::Mix { block },
                }
            };
            let choices: Vec<_> =
                targets.iter().map(|_| [Value::Mix { block }, visible(), visible()]).collect();
            let far = match visible() {
                Value::Mix { block: source } if source == block => Value::Phi { block, index: 2 },
                value => value,
            };
            let handed = targets.iter().map(|target| {
                let mut values = choices[targets.iter().position(|first| first == target).unwrap()];
                values.rotate_left(target % PHIS);
                values
            });
            let distance = |&arm: &usize| distances[targets[arm]].unwrap_or(usize::MAX);
            Block {
                targets: targets.clone(),
                handed: handed.collect(),
                far,
                escape: (0..targets.len()).min_by_key(distance).unwrap_or(0),
                is_wary: targets.iter().any(|&target| distances[target].is_none()),
                is_convergent: random.below(6) == 0,
            }
        };
        Self { blocks: edges.iter().enumerate().map(block).collect() }
    }

    /// What the graph's code gives for `input`.
    fn walk(&self, input: u32) -> u32 {
        let mut phis = vec![[input; PHIS]; self.blocks.len()];
        let mut mixes = vec![0; self.blocks.len()];
        let (mut current, mut trace) = (0, input);
        for spent in 0.. {
            let block = &self.blocks[current];
            let value = |value, phis: &[[u32; PHIS]], mixes: &[u32]| match value {
                Value::Phi { block, index } => phis[block][index],
                Value::Mix { block } => mixes[block],
            };
            let sum =
                (phis[current][0] ^ value(block.far, &phis, &mixes) >> 3).wrapping_add(phis[current][1]);
            mixes[current] = sum.wrapping_add(trace).wrapping_mul(MULTIPLIER);
            trace = mixes[current] ^ current as u32;
            if block.targets.is_empty() {
                break;
            }
            let choice = (mixes[current] >> 16) as usize % block.targets.len();
            let arm = if spent < FUEL && !block.is_wary { choice } else { block.escape };
            current = block.targets[arm];
            phis[current] = block.handed[arm].map(|handed| value(handed, &phis, &mixes));
        }
        trace
    }
}

/// An acyclic graph, some of whose blocks may be unreachable.
fn forward_edges(random: &mut Random) -> Vec<Vec<usize>> {
    let count = 3 + random.below(22);
    let reach = 2 + random.below(count / 2);
    let targets = |block: usize| {
        let arms =
            if block == count - 1 { 0 } else { [0, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 3, 4, 5][random.below(14)] };
        let step = |arm| if arm == 0 && random.below(4) > 0 { 1 } else { 1 + random.below(reach) };
        (0..arms).map(step).map(|step| (block + step).min(count - 1)).collect()
    };
    (0..count).map(targets).collect()
}

/// Returns whether one of the new edges closes a cycle at a block that doesn't dominate it.
fn add_back_edges(random: &mut Random, edges: &mut [Vec<usize>], goes_anywhere: bool) -> bool {
    let before = dominators(edges);
    let reachable: Vec<_> = (0..edges.len()).filter(|&block| !before[block].is_empty()).collect();
    let mut added = Vec::new();
    for _ in 0..1 + random.below(1 + edges.len() / 3) {
        let position = random.below(reachable.len());
        let from = reachable[position];
        let candidates = if goes_anywhere { &reachable[..=position] } else { &before[from] };
        let to = candidates[candidates.len() - 1 - random.below(candidates.len()).min(random.below(8))];
        if !edges[from].is_empty() {
            let arm = random.below(edges[from].len() + 1);
            edges[from].insert(arm, to);
            added.push((from, to));
        }
        if edges[from].len() == 2 && random.below(12) == 0 && !goes_anywhere {
            edges[from] = vec![to];
        }
    }
    let after = dominators(edges);
    let reaches_forward = |start: usize, end: usize| {
        let mut reached: Vec<_> = (0..edges.len()).map(|block| block == start).collect();
        for block in start..end {
            let is_reached = reached[block];
            edges[block].iter().for_each(|&target| reached[target] |= is_reached && target > block);
        }
        reached[end]
    };
    goes_anywhere && added.iter().any(|&(from, to)| !after[from].contains(&to) && reaches_forward(to, from))
}

/// All the dominators of each block, itself included. An unreachable block has none.
fn dominators(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    const UNREACHED: u64 = u64::MAX;
    let mut sets = vec![UNREACHED; edges.len()];
    sets[0] = 1;
    for _ in 0..edges.len() {
        for (from, targets) in edges.iter().enumerate() {
            targets.iter().for_each(|&to| sets[to] &= sets[from] | 1 << to);
        }
    }
    let members =
        |set: u64| (0..edges.len()).filter(|block| set != UNREACHED && set >> block & 1 == 1).collect();
    sets.into_iter().map(members).collect()
}

fn distances_to_an_end(edges: &[Vec<usize>]) -> Vec<Option<usize>> {
    let mut distances: Vec<_> = edges.iter().map(|targets| targets.is_empty().then_some(0)).collect();
    for _ in 0..edges.len() {
        for (from, targets) in edges.iter().enumerate().filter(|(_, targets)| !targets.is_empty()) {
            distances[from] =
                targets.iter().filter_map(|&to| distances[to]).min().map(|distance| distance + 1);
        }
    }
    distances
}
