//! Walks random graphs and their programs side by side.

use fastrand::Rng;
use prismc_base::Id;
use prismc_structurize::{Block, Contents, Graph, Kind, Merge, Program, Step, Terminator, Test, structurize};

struct Sample {
    graph: Graph,
    is_convergent: Vec<bool>,
}

/// With `declares`, some blocks get merges that are as random as the edges.
fn sample(random: &mut Rng, declares: bool) -> Sample {
    let count = 1 + random.usize(..40);
    let (reach, back_edges) = (2 + random.usize(..count), random.usize(..5));
    let mut sample = Sample { graph: Graph::default(), is_convergent: Vec::new() };
    for block in 0..count {
        let target = |random: &mut Rng| match random.usize(..12) < back_edges {
            true => Block::new(block.saturating_sub(random.usize(..reach))),
            false => Block::new((block + 1 + random.usize(..reach)).min(count - 1)),
        };
        let targets: Vec<_> = (0..6).map(|_| target(random)).collect();
        let terminator = match random.usize(..12) {
            _ if block == count - 1 => Terminator::Leave,
            0 if block > 3 => Terminator::Leave,
            1..4 => Terminator::Jump(targets[0]),
            4..6 => Terminator::Switch(&targets[..1 + random.usize(..6)]),
            _ => Terminator::Branch(Block::new(block + 1), targets[1]),
        };
        let merge = match random.usize(..8) {
            0 if declares => Some(Merge::Selection { merge: target(random) }),
            1 if declares => Some(Merge::Loop { merge: target(random), continuing: target(random) }),
            _ => None,
        };
        sample.is_convergent.push(random.usize(..8) == 0);
        let contents = if sample.is_convergent[block] { Contents::Convergent } else { Contents::Plain };
        sample.graph.push(terminator, contents, merge);
    }
    sample
}

/// The positions of each construct's steps, and the construct around each step.
struct Nesting {
    /// The opening step, those that start further parts, and the end.
    parts: Vec<Vec<usize>>,
    around: Vec<Vec<usize>>,
}

fn nesting(program: &Program) -> Nesting {
    let mut nesting = Nesting { parts: vec![Vec::new(); program.construct_count], around: Vec::new() };
    let mut open = Vec::new();
    for (position, step) in program.steps.iter().enumerate() {
        if let Step::Open(construct, _) = step {
            open.push(construct.index());
        }
        nesting.around.push(open.clone());
        match step {
            Step::Open(..) | Step::Else | Step::Continuing | Step::Case(_) => {
                nesting.parts[*open.last().unwrap()].push(position)
            }
            Step::End => nesting.parts[open.pop().unwrap()].push(position),
            Step::Exit(construct) | Step::Continue(construct) => assert!(open.contains(&construct.index())),
            _ => {}
        }
    }
    assert!(open.is_empty());
    nesting
}

/// Takes a random path, and checks each block that the program comes to and the edge that it was handed.
fn walk(graph: &Graph, program: &Program, nesting: &Nesting, random: &mut Rng) {
    let (mut expected, mut previous, mut arm) = (Some(Block(0)), None, 0);
    let mut handed = vec![None; graph.block_count()];
    let mut variables = vec![usize::MAX; program.dispatcher_count];
    let (mut position, mut blocks, mut steps) = (0, 0, 0);
    while blocks < 60 {
        steps += 1;
        assert!(steps < 100_000, "the program spins between blocks");
        let parts = nesting.around[position].last().map_or(&[][..], |&construct| &nesting.parts[construct]);
        let choice = |test| match test {
            Test::Terminator(block) if Some(block) == previous => arm,
            Test::Terminator(_) => panic!("a stale condition is tested"),
            Test::Variable(dispatcher) => variables[dispatcher.index()],
        };
        match program.steps[position] {
            Step::Code(block) => {
                assert_eq!((Some(block), handed[block.index()]), (expected, previous));
                let targets = graph.targets(block);
                arm = random.usize(..targets.len().max(1));
                (expected, previous, blocks) = (targets.get(arm).copied(), Some(block), blocks + 1);
            }
            Step::Leave(block) => return assert_eq!((expected, previous), (None, Some(block))),
            Step::Edge { from, to, .. } => handed[to.index()] = Some(from),
            Step::Select { dispatcher, arm } => variables[dispatcher.index()] = arm as usize,
            Step::Open(_, Kind::If(test)) => position = parts[choice(test)],
            Step::Open(_, Kind::Switch(test)) => {
                let arm = choice(test) as u32;
                let takes =
                    |step: &Step| matches!(step, Step::Case(arms) if program.arms(arms).contains(&arm));
                position = *parts.iter().find(|&&part| takes(&program.steps[part])).unwrap();
            }
            Step::RepeatIf { block, arm } => {
                position += usize::from(choice(Test::Terminator(block)) != arm as usize)
            }
            Step::Open(..) | Step::Continuing => {}
            Step::Else | Step::Case(_) => position = *parts.last().unwrap(),
            Step::FallThrough => {
                position += 1;
                assert!(matches!(program.steps[position], Step::Case(_)));
            }
            Step::End if matches!(program.steps[parts[0]], Step::Open(_, Kind::Loop { .. })) => {
                position = parts[0]
            }
            Step::End => {}
            Step::Exit(construct) => position = *nesting.parts[construct.index()].last().unwrap(),
            Step::Continue(construct) => {
                position = *nesting.parts[construct.index()].iter().nth_back(1).unwrap()
            }
        }
        position += 1;
    }
}

/// The blocks that paths from the successors of `start` reach without passing `avoided`.
fn reached(graph: &Graph, start: Block, avoided: Option<Block>) -> Vec<bool> {
    let mut reached = vec![false; graph.block_count()];
    let mut pending = graph.targets(start).to_vec();
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut reached[block.index()], true) && Some(block) != avoided {
            pending.extend(graph.targets(block));
        }
    }
    reached
}

/// Removes self loops and merges blocks into their only predecessor, until one block is left or not.
fn is_reducible(graph: &Graph, blocks: &[Block]) -> bool {
    let mut edges: Vec<_> =
        blocks.iter().flat_map(|&from| graph.targets(from).iter().map(move |&to| (from, to))).collect();
    loop {
        edges.retain(|(from, to)| from != to);
        let is_only = |&&(from, to): &&(Block, Block)| {
            to != Block(0) && edges.iter().all(|edge| edge.1 != to || edge.0 == from)
        };
        let Some(&(kept, merged)) = edges.iter().find(is_only) else { return edges.is_empty() };
        let rename = |block| if block == merged { kept } else { block };
        edges.iter_mut().for_each(|edge| *edge = (rename(edge.0), rename(edge.1)));
    }
}

fn written_blocks(program: &Program) -> impl Iterator<Item = (usize, Block)> {
    let steps = program.steps.iter().enumerate();
    steps.filter_map(
        |(position, step)| if let Step::Code(block) = step { Some((position, *block)) } else { None },
    )
}

#[test]
fn programs_take_the_paths_of_their_graphs() {
    for seed in 0..6000 {
        let random = &mut Rng::with_seed(seed);
        let Sample { graph, .. } = sample(random, seed % 2 == 1);
        let program = structurize(&graph).unwrap();
        let mut times = vec![0; graph.block_count()];
        written_blocks(&program).for_each(|(_, block)| times[block.index()] += 1);
        let mut is_reachable = reached(&graph, Block(0), None);
        is_reachable[0] = true;
        assert_eq!(times, is_reachable.into_iter().map(u8::from).collect::<Vec<_>>(), "seed {seed}");
        let nesting = nesting(&program);
        (0..20).for_each(|_| walk(&graph, &program, &nesting, random));
    }
}

#[test]
fn exactly_the_irreducible_graphs_dispatch() {
    let mut irreducible = 0;
    for seed in 0..1000 {
        let Sample { graph, .. } = sample(&mut Rng::with_seed(seed), false);
        let program = structurize(&graph).unwrap();
        let blocks: Vec<_> = written_blocks(&program).map(|(_, block)| block).collect();
        assert_eq!(program.dispatcher_count == 0, is_reducible(&graph, &blocks), "seed {seed}");
        irreducible += usize::from(program.dispatcher_count > 0);
    }
    assert!((100..900).contains(&irreducible), "{irreducible}");
}

#[test]
fn a_convergent_block_is_only_in_loops_that_it_can_go_round() {
    for seed in 0..2000 {
        let Sample { graph, is_convergent } = sample(&mut Rng::with_seed(seed), false);
        let program = structurize(&graph).unwrap();
        let nesting = nesting(&program);
        for (position, block) in written_blocks(&program).filter(|(_, block)| is_convergent[block.index()]) {
            let mut outer = None;
            for &construct in &nesting.around[position] {
                if let Step::Open(_, Kind::Loop { header: Some(header), .. }) =
                    program.steps[nesting.parts[construct][0]]
                {
                    assert!(reached(&graph, block, outer)[header.index()], "seed {seed}");
                    outer = Some(header);
                }
            }
        }
    }
}
