//! Lets an operation write an output itself, instead of a temporary that is then moved there.

use arrayvec::ArrayVec;
use prismc_base::Arena;
use rustc_hash::FxHashMap;

use super::{Cell, Code, Flow, Kind, Lane, Modifier, Opcode, Positions, partition};

pub(super) fn forward_outputs<O: Opcode>(code: &mut Code<O>, reads: &Arena<Cell, u32>) {
    // For each lane of an output, the latest move to it.
    let mut written = FxHashMap::<Lane, usize>::default();
    // A write can't move up past these: what consumes the outputs, and the start of its own region.
    let (mut consumed, mut regions) = (0, vec![0]);
    for index in 0..code.operations.len() {
        let operation = &code.operations[index];
        match operation.kind {
            Kind::Flow(Flow::If | Flow::Loop | Flow::Switch) => regions.push(index),
            Kind::Flow(Flow::Else | Flow::Case) => *regions.last_mut().expect("one is open") = index,
            Kind::Flow(Flow::EndIf | Flow::EndLoop | Flow::EndSwitch) => drop(regions.pop()),
            // Nor past a jump, after which an earlier value may count.
            Kind::Flow(Flow::Break | Flow::Continue) if regions.len() > 1 => {
                regions[1..].fill(index);
            }
            Kind::Flow(Flow::Return) if !written.is_empty() => consumed = index,
            Kind::Effect if operation.opcode.consumes_outputs() => consumed = index,
            Kind::Output => {
                let latest = operation.result.iter().filter_map(|&lane| written.insert(lane, index)).max();
                forward(
                    code,
                    index,
                    consumed.max(regions[regions.len() - 1]).max(latest.unwrap_or(0)),
                    reads,
                );
            }
            _ => {}
        }
    }
}

/// Hands the lanes of one move to the operations from `earliest` on that only it reads.
fn forward<O: Opcode>(code: &mut Code<O>, index: usize, earliest: usize, reads: &Arena<Cell, u32>) {
    let (output, source) = (code.operations[index].result, code.operations[index].sources[0]);
    let Lane::Fixed(place, _) = output[0] else { unreachable!("an output is a fixed register") };
    if source.modifier != Modifier::default() {
        return;
    }
    let register = code.places[place].register;
    let definitions = source.lanes.iter().map(|&lane| code.definition(lane)).collect::<ArrayVec<_, 4>>();
    let feeder = |position: usize| definitions[position].map(|definition| definition.0);
    let is_only_read_here =
        |cell: Cell| reads[cell] as usize == source.lanes.cells().filter(|&read| read == cell).count();
    let mut kept = Positions::new();
    for set in partition(0..output.len(), |a, b| feeder(a) == feeder(b)) {
        let operation =
            feeder(set[0]).filter(|&feeder| feeder >= earliest).map(|feeder| &mut code.operations[feeder]);
        match operation {
            Some(operation)
                if matches!(operation.kind, Kind::Lanewise | Kind::Value)
                    && operation.opcode.can_write(register)
                    && operation.result.cells().all(is_only_read_here) =>
            {
                let lanes: Positions =
                    set.iter().filter_map(|&position| Some(definitions[position]?.1)).collect();
                operation.pick(&lanes);
                operation.result = output.pick(&set);
            }
            _ => kept.extend(set),
        }
    }
    let operation = &mut code.operations[index];
    operation.pick(&kept);
    if kept.is_empty() {
        operation.kind = Kind::Removed;
    }
}
