//! Drops the lanes that nothing reads, such as products that went into a `mad`.

use prismc_base::Arena;

use super::{Cell, Code, Kind, Opcode, Positions};

/// Returns how often each cell is still read.
pub(super) fn prune<O: Opcode>(code: &mut Code<O>) -> Arena<Cell, u32> {
    let mut reads = Arena::filled(0, code.origins.len());
    for index in (0..code.operations.len()).rev() {
        let operation = &mut code.operations[index];
        // Copies stay: a loop reads its variables before the copy that writes them.
        if matches!(operation.kind, Kind::Lanewise | Kind::Value | Kind::Pair | Kind::Whole) {
            let cells = operation.result.cells().enumerate();
            let live: Positions =
                cells.filter(|&(_, cell)| reads[cell] > 0).map(|(position, _)| position).collect();
            if live.is_empty() {
                operation.kind = Kind::Removed;
                continue;
            }
            if live.len() < operation.result.len() && !matches!(operation.kind, Kind::Pair | Kind::Whole) {
                operation.pick(&live);
            }
        }
        code.for_each_read(&code.operations[index], |cell| reads[cell] += 1);
    }
    reads
}
