//! Brings the lanes of each source into one register: by merging their groups where those fit, and
//! otherwise by copying the lanes that are left over.

use arrayvec::ArrayVec;
use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::groups::{GroupId, Groups, Rigidity, Seat};
use crate::machine::liveness::{Life, gather_time, read_time};
use crate::machine::{Code, Kind, Lane, Opcode, Operation, Reading, Source, Vector, partition};

/// A source whose lanes lie in several registers.
struct Need {
    operation: usize,
    source: usize,
    key: Key,
    /// The lanes that serve for it, once they have been gathered.
    gathered: Vector,
}

/// Its block, its lanes, and whether they are a pair. One gathering serves all with the same key.
type Key = (usize, Vector, bool);

/// The operation that a copy goes before, its result and its source.
type Move = (usize, Vector, Vector);

/// Returns the indices of the copies that it adds.
pub(super) fn gather<O: Opcode>(code: &mut Code<O>, groups: &mut Groups) -> Vec<usize> {
    let (mut needs, mut block) = (Vec::new(), 0);
    for (index, operation) in code.operations.iter().enumerate().filter(|(_, it)| it.kind != Kind::Copy) {
        for (number, source) in operation.sources.iter().enumerate() {
            if !is_together(source, groups) {
                let key = (block, source.lanes, source.reading == Reading::Pair);
                needs.push(Need { operation: index, source: number, key, gathered: source.lanes });
            }
        }
        block += usize::from(matches!(operation.kind, Kind::Flow(_)));
    }
    let copies = meet(&mut needs, groups);
    for need in needs {
        code.operations[need.operation].sources[need.source].lanes = need.gathered;
    }
    let added = copies.iter().enumerate().map(|(earlier, copy)| earlier + copy.0).collect();
    insert(code, copies);
    added
}

/// Gathers the lanes of each need, and gives the copies that this takes.
fn meet(needs: &mut [Need], groups: &mut Groups) -> Vec<Move> {
    // The last operation that reads each, and what has been gathered for it.
    let mut shared: FxHashMap<Key, (usize, Option<Vector>)> =
        needs.iter().map(|need| (need.key, (need.operation, None))).collect();
    let mut copies = Vec::new();
    for need in needs {
        let (last, gathered) = shared.get_mut(&need.key).expect("it was noted");
        let (_, lanes, is_pair) = need.key;
        need.gathered = *gathered.get_or_insert_with(|| {
            let life = Life::between(gather_time(need.operation), read_time(*last));
            let gathered = if is_pair { pair(groups, lanes, &life) } else { unite(groups, lanes, &life) };
            let moved = (0..lanes.len())
                .filter(|&at| lanes[at] != gathered[at] && !gathered[..at].contains(&gathered[at]));
            for set in partition(moved, |a, b| lanes[a].bank() == lanes[b].bank()) {
                copies.push((need.operation, gathered.pick(&set), lanes.pick(&set)));
            }
            gathered
        });
    }
    copies
}

fn insert<O: Opcode>(code: &mut Code<O>, copies: Vec<Move>) {
    if copies.is_empty() {
        return;
    }
    let mut operations = Vec::with_capacity(code.operations.len() + copies.len());
    let mut copies = copies.into_iter().peekable();
    for (index, operation) in code.operations.drain(..).enumerate() {
        while let Some((_, result, lanes)) = copies.next_if(|copy| copy.0 == index) {
            let (sources, position) = (smallvec![lanes.into()], operation.position);
            let (opcode, kind) = (O::MOVE, Kind::Copy);
            operations.push(Operation {
                opcode,
                kind,
                saturate: false,
                precise: false,
                result,
                sources,
                position,
            });
        }
        operations.push(operation);
    }
    code.operations = operations;
}

fn is_together(source: &Source, groups: &Groups) -> bool {
    match (source.reading, &source.lanes[..]) {
        (Reading::Pair, [Lane::Literal(_), Lane::Literal(_)]) => true,
        (Reading::Pair, &[Lane::Fixed(a, low), Lane::Fixed(b, high)]) => {
            a == b && low % 2 == 0 && high == low + 1
        }
        (Reading::Pair, _) => false,
        _ => {
            let register = |lane: Lane| (lane.bank(), lane.cell().map(|cell| groups.seat(cell).group));
            let mut registers = source.lanes.used().map(register);
            registers.next().is_none_or(|first| registers.all(|other| other == first))
        }
    }
}

/// The lanes, with new cells in place of those that have to be copied.
fn unite(groups: &mut Groups, lanes: Vector, life: &Life) -> Vector {
    let share =
        |groups: &Groups, group| lanes.cells().filter(|&cell| groups.seat(cell).group == group).count();
    if let Some(anchor) = lanes.cells().max_by_key(|&cell| share(groups, groups.seat(cell).group)) {
        for cell in lanes.cells() {
            let (own, other) = (groups.seat(anchor).group, groups.seat(cell).group);
            if own != other {
                groups.merge(other, own, &[]);
            }
        }
        if let Some(gathered) = fill(groups, groups.seat(anchor).group, lanes, life) {
            return gathered;
        }
    }
    let group = groups.add_group(Rigidity::Free);
    fill(groups, group, lanes, life).expect("an empty group has room")
}

/// Gives each lane that isn't in the group a new cell there, if there is room for all.
fn fill(groups: &mut Groups, group: GroupId, mut lanes: Vector, life: &Life) -> Option<Vector> {
    let is_missing =
        |lane: Lane| lane.is_used() && lane.cell().is_none_or(|cell| groups.seat(cell).group != group);
    let missing =
        partition((0..lanes.len()).filter(|&at| is_missing(lanes[at])), |a, b| lanes[a] == lanes[b]);
    let seats = (0..4).map(|track| Seat { group, track });
    let free: ArrayVec<Seat, 4> = seats.filter(|&seat| groups.is_free(seat, life)).collect();
    if free.len() < missing.len() {
        return None;
    }
    for (positions, seat) in missing.into_iter().zip(free) {
        let cell = new_cell(groups, seat, life);
        positions.into_iter().for_each(|position| lanes[position] = cell);
    }
    Some(lanes)
}

fn pair(groups: &mut Groups, lanes: Vector, life: &Life) -> Vector {
    if let [Lane::Cell(low), Lane::Cell(high)] = lanes[..] {
        let (frame, seat, other) = (groups.add_group(Rigidity::Pairs), groups.seat(low), groups.seat(high));
        let wishes = [[seat.track, 0], [other.track, 1]];
        groups.merge(seat.group, frame, &wishes[..1 + usize::from(seat.group == other.group)]);
        let (seat, other) = (groups.seat(low), groups.seat(high));
        if seat.group != other.group {
            groups.merge(other.group, seat.group, &[[other.track, seat.track ^ 1]]);
        }
        let (seat, other) = (groups.seat(low), groups.seat(high));
        if groups.keeps_pairs(seat.group)
            && seat.track % 2 == 0
            && other == (Seat { track: seat.track + 1, ..seat })
        {
            return lanes;
        }
    }
    let group = groups.add_group(Rigidity::Pairs);
    (0..2).map(|track| new_cell(groups, Seat { group, track }, life)).collect()
}

fn new_cell(groups: &mut Groups, seat: Seat, life: &Life) -> Lane {
    let cell = groups.seats.push(None);
    groups.sit(cell, seat, life.clone());
    Lane::Cell(cell)
}
