//! What an instruction does for free: negating a source, taking its magnitude, and saturating.
//!
//! Each is first built as a move. A reader looks through the move, which then dies.

use prismc_base::Arena;

use super::{Builder, Cell, Code, Kind, Lane, Modifier, Opcode, Origin, Source, Vector};

const SIGN: u32 = 1 << 31;

impl Modifier {
    pub(crate) const NEGATE: Modifier = Modifier { absolute: false, negate: true };
    pub(crate) const ABSOLUTE: Modifier = Modifier { absolute: true, negate: false };

    /// This one, and then `outer`.
    fn then(self, outer: Modifier) -> Modifier {
        if outer.absolute { outer } else { Modifier { negate: self.negate != outer.negate, ..self } }
    }

    /// Modifies a float.
    pub(crate) fn apply(self, bits: u32) -> u32 {
        (if self.absolute { bits & !SIGN } else { bits }) ^ if self.negate { SIGN } else { 0 }
    }
}

impl Source {
    /// Floats with one more modifier. Literals take it at once.
    pub(crate) fn modified(self, modifier: Modifier) -> Source {
        let modifier = self.modifier.then(modifier);
        if !self.lanes.all_literals(|_| true) {
            return Source { modifier, ..self };
        }
        let lanes = self.lanes.map_literals(|bits| modifier.apply(bits));
        Source { lanes, modifier: Modifier::default(), ..self }
    }

    pub(crate) fn negated(self) -> Source {
        self.modified(Modifier::NEGATE)
    }
}

impl<O: Opcode> Builder<O> {
    /// Floats as a source that may have a modifier.
    pub(crate) fn floats(&self, vector: Vector) -> Source {
        self.sources_of(vector, O::MOVE, true).map_or(vector.into(), |[source]| source)
    }

    /// The floats that a source reads.
    pub(crate) fn value_of(&mut self, source: Source) -> Vector {
        if source.modifier == Modifier::default() { source.lanes } else { self.lanewise(O::MOVE, &[source]) }
    }
}

/// Moves each saturation into the operations that feed it, if it alone reads them.
pub(super) fn fold_saturation<O: Opcode>(code: &mut Code<O>, reads: &Arena<Cell, u32>) {
    for index in 0..code.operations.len() {
        let operation = &code.operations[index];
        if !operation.saturate || operation.kind != Kind::Lanewise || operation.opcode != O::MOVE {
            continue;
        }
        let (Source { lanes, modifier, .. }, result) = (operation.sources[0], operation.result);
        let mut kept = super::Positions::new();
        for (position, &lane) in lanes.iter().enumerate() {
            let is_only_read_here = |cell: Cell| reads[cell] == 1 && lanes.contains(&Lane::Cell(cell));
            let feeder = lane.cell().and_then(|cell| match code.origins[cell] {
                Origin::Operation(feeder) if modifier == Modifier::default() => Some(feeder as usize),
                _ => None,
            });
            let Some(feeder) = feeder else {
                kept.push(position);
                continue;
            };
            let source = &mut code.operations[feeder];
            if source.result.contains(&result[position]) {
                continue;
            }
            let is_value = matches!(source.kind, Kind::Lanewise | Kind::Value);
            if !is_value || !source.opcode.can_saturate() || !source.result.cells().all(is_only_read_here) {
                kept.push(position);
                continue;
            }
            let saturated =
                |old| result[lanes.iter().position(|&lane| lane == old).expect("it is read here")];
            (source.saturate, source.result) = (true, source.result.map(saturated));
            source.result.cells().for_each(|cell| code.origins[cell] = Origin::Operation(feeder as u32));
        }
        let operation = &mut code.operations[index];
        operation.pick(&kept);
        if kept.is_empty() {
            operation.kind = Kind::Removed;
        }
    }
}
