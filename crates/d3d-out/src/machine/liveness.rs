//! When each cell holds a value that is still needed.
//!
//! From each read, a walk goes backwards through the blocks until it meets a write. So a cell that only
//! the `else` reads is dead in the `if`, and the variable that joins both arms can share its lane.

use prismc_base::{Arena, Id};
use smallvec::SmallVec;

use super::{Cell, Code, Flow, Kind, Opcode};

/// A moment of the program. Each operation has three.
pub(super) type Time = u32;

/// When the copies that gather an operation's sources write.
pub(super) fn gather_time(index: usize) -> Time {
    3 * index as Time
}

pub(super) fn read_time(index: usize) -> Time {
    gather_time(index) + 1
}

fn write_time(index: usize) -> Time {
    gather_time(index) + 2
}

/// Runs of time, each from its first moment to its last, in order and apart.
#[derive(Clone, Debug, Default)]
pub(super) struct Life(SmallVec<[(Time, Time); 2]>);

impl Life {
    pub(super) fn between(first: Time, last: Time) -> Life {
        Life(SmallVec::from_slice(&[(first, last)]))
    }

    pub(super) fn start(&self) -> Option<Time> {
        self.0.first().map(|run| run.0)
    }

    pub(super) fn end(&self) -> Option<Time> {
        self.0.last().map(|run| run.1)
    }

    #[inline]
    pub(super) fn overlaps(&self, other: &Life) -> bool {
        match (self.start(), other.0.last()) {
            (None, _) | (_, None) => false,
            // Lives are mostly placed in the order of their starts.
            (Some(start), Some(&(first, last))) if start >= first => start <= last,
            _ => self.any_run_overlaps(other),
        }
    }

    #[inline(never)]
    fn any_run_overlaps(&self, other: &Life) -> bool {
        let (own, other) = (&self.0[..], &other.0[..]);
        let (short, long) = if own.len() < other.len() { (own, other) } else { (other, own) };
        short.iter().any(|&(first, last)| {
            long.get(long.partition_point(|run| run.1 < first)).is_some_and(|run| run.0 <= last)
        })
    }

    /// Adds a life that doesn't overlap this one.
    pub(super) fn join(&mut self, mut other: Life) {
        if self.0.len() < other.0.len() {
            std::mem::swap(self, &mut other);
        }
        for &new in &other.0 {
            match self.0.last() {
                Some(last) if last.0 < new.0 => self.0.push(new),
                _ => self.0.insert(self.0.partition_point(|run| run.0 < new.0), new),
            }
        }
    }
}

/// A block ends with an operation of [`Kind::Flow`].
struct Block {
    start: Time,
    end: Time,
    predecessors: SmallVec<[u32; 2]>,
    /// The first of the blocks that follow each other with whole constructs between them. Every path
    /// to one of them leads through those before it.
    sequence: u32,
}

/// A walk leaps over more blocks than this if none writes the cell, or many long lives would take
/// quadratic time. The cell then counts as live even in the arms that leave early.
const LEAST_LEAP: u32 = 128;

/// A construct that hasn't ended.
struct Open {
    flow: Flow,
    /// The block that its first marker ends.
    head: u32,
    /// The blocks that go on after its end.
    exits: SmallVec<[u32; 2]>,
}

/// `markers` are the operations of [`Kind::Flow`], with their indices.
fn blocks(markers: &[(usize, Flow)]) -> Vec<Block> {
    let mut blocks = vec![Block { start: 0, end: Time::MAX, predecessors: SmallVec::new(), sequence: 0 }];
    let mut open = Vec::<Open>::new();
    for &(index, flow) in markers {
        let current = blocks.len() as u32 - 1;
        let (mut next, mut sequence) = (SmallVec::new(), current + 1);
        match flow {
            Flow::If | Flow::Loop | Flow::Switch => {
                open.push(Open { flow, head: current, exits: SmallVec::new() });
                next.extend((flow != Flow::Switch).then_some(current));
            }
            Flow::Else => {
                let construct = open.last_mut().expect("an if is open");
                construct.exits.push(current);
                next.push(construct.head);
            }
            Flow::Case => next.extend([open[open.len() - 1].head, current]),
            Flow::EndIf | Flow::EndSwitch | Flow::EndLoop => {
                let Open { head, exits, .. } = open.pop().expect("a construct is open");
                (next, sequence) = (exits, blocks[head as usize].sequence);
                match flow {
                    Flow::EndLoop => blocks[head as usize + 1].predecessors.push(current),
                    Flow::EndIf if next.is_empty() => next.extend([head, current]),
                    _ => next.push(current),
                }
            }
            Flow::Break => {
                let target = open.iter_mut().rfind(|construct| construct.flow != Flow::If);
                target.expect("a loop or a switch is open").exits.push(current);
            }
            Flow::Continue => {
                let target = open.iter().rfind(|construct| construct.flow == Flow::Loop);
                blocks[target.expect("a loop is open").head as usize + 1].predecessors.push(current);
            }
            Flow::Return => {}
        }
        // What follows a jump never runs, so it leads nowhere.
        let is_reached = |&mut block: &mut u32| block == 0 || !blocks[block as usize].predecessors.is_empty();
        next.retain(is_reached);
        blocks[current as usize].end = write_time(index);
        blocks.push(Block { start: gather_time(index + 1), end: Time::MAX, predecessors: next, sequence });
    }
    blocks
}

pub(super) fn lives<O: Opcode>(code: &Code<O>) -> Arena<Cell, Life> {
    let mut lives = Arena::<Cell, Life>::filled(Life::default(), code.origins.len());
    // A cell that is read only after a write in the same block needs no walk.
    let (mut distant, mut markers, mut start) = (Vec::new(), Vec::new(), 0);
    for (index, operation) in code.operations.iter().enumerate() {
        let time = read_time(index);
        code.for_each_read(operation, |cell| match lives[cell].0.last_mut() {
            Some(run) if run.0 >= start => run.1 = time,
            _ => distant.push((cell.0, time)),
        });
        operation.result.cells().for_each(|cell| lives[cell].0.push((write_time(index), write_time(index))));
        if let Kind::Flow(flow) = operation.kind {
            markers.push((index, flow));
            start = gather_time(index + 1);
        }
    }
    walk_back(&blocks(&markers), distant, &mut lives);
    lives
}

/// Extends lives to the `distant` reads, of what an earlier block wrote. Each is a cell's number and a time.
fn walk_back(blocks: &[Block], mut distant: Vec<(u32, Time)>, lives: &mut Arena<Cell, Life>) {
    distant.sort_unstable();
    let mut by_sequence: Vec<(u32, u32)> = blocks.iter().map(|block| block.sequence).zip(0..).collect();
    by_sequence.sort_unstable();
    // The earliest block of one's sequence that starts after a time.
    let leap = |from: u32, after: Option<Time>| {
        let sequence = blocks[from as usize].sequence;
        let is_before =
            |&(other, number): &(u32, u32)| (other, Some(blocks[number as usize].start)) <= (sequence, after);
        Some(by_sequence[by_sequence.partition_point(is_before)].1).filter(|to| from - to > LEAST_LEAP)
    };
    let (mut visited, mut pending, mut runs) = (vec![usize::MAX; blocks.len()], Vec::new(), Vec::new());
    for mut reads in distant.chunk_by(|a, b| a.0 == b.0) {
        let cell = Cell(reads[0].0);
        let written = &mut lives[cell].0;
        // Only the last read of each block counts.
        while let Some(&(_, time)) = reads.last() {
            let block = &blocks[blocks.partition_point(|block| block.end < time)];
            runs.push((block.start, time));
            pending.extend_from_slice(&block.predecessors);
            reads = &reads[..reads.partition_point(|read| read.1 < block.start)];
        }
        while let Some(number) = pending.pop() {
            if std::mem::replace(&mut visited[number as usize], cell.index()) == cell.index() {
                continue;
            }
            let Block { start, end, sequence, .. } = blocks[number as usize];
            let last_write = written[..written.partition_point(|run| run.0 <= end)].last();
            match last_write.filter(|run| run.0 >= start) {
                Some(run) => runs.push((run.0, end)),
                None => {
                    let is_far = number - sequence > LEAST_LEAP;
                    let landing = is_far.then(|| leap(number, last_write.map(|run| run.0))).flatten();
                    let first = &blocks[landing.unwrap_or(number) as usize];
                    runs.push((first.start, end));
                    pending.extend_from_slice(&first.predecessors);
                }
            }
        }
        runs.extend(written.drain(..));
        runs.sort_unstable();
        for (first, last) in runs.drain(..) {
            match written.last_mut() {
                Some(run) if first <= run.1 + 1 => run.1 = run.1.max(last),
                _ => written.push((first, last)),
            }
        }
    }
}
