//! Where jumps meet, what differs between them becomes a result or a parameter.
//!
//! A jump is emitted without operands. They are filled in here, once all jumps to the place are known.

use prismc_base::Result;
use prismc_ir::{Flags, Op, Type, Value, Values};
use smallvec::SmallVec;

use super::Walker;
use super::slots::Content;

/// One way to arrive.
pub(super) struct Edge {
    /// The output index of the jump. None for the way from a switch's selector to a case.
    pub(super) jump: Option<usize>,
    /// The jump's operands in the source.
    pub(super) values: Values,
    /// The live slots that changed since the construct began.
    pub(super) changes: SmallVec<[(u32, Content); 4]>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Meeting {
    End,
    /// The end of an `if` on this condition, with one edge from each arm.
    Arms(Value),
    Continuing,
    /// A case, reached from the selector and by falling through.
    Case,
}

/// How to get a merged value, once all results stand together.
enum Merged {
    Ready(Content),
    Select(Value, [Value; 2]),
    Element(Value, Value),
}

impl Walker<'_, '_> {
    /// Updates the slots, which hold what they did when the construct began, and returns the merged
    /// operands. Values before output index `horizon` are still visible.
    pub(super) fn merge(&mut self, edges: &[Edge], meeting: Meeting, horizon: usize) -> Result<Values> {
        let mut slots: SmallVec<[u32; 8]> =
            edges.iter().flat_map(|edge| &edge.changes).map(|change| change.0).collect();
        slots.sort_unstable();
        slots.dedup();

        // One row for each operand and slot, with one column for each edge.
        let (operands, width) = (edges[0].values.len(), edges.len());
        self.budget.spend((operands + slots.len()) * width / 4, self.builder.position)?;
        let mut table: Vec<Content> = Vec::with_capacity((operands + slots.len()) * width);
        table.extend((0..operands).flat_map(|row| edges.iter().map(move |edge| Some(edge.values[row]))));
        table.extend(slots.iter().flat_map(|&slot| std::iter::repeat_n(self.memory.slots.get(slot), width)));
        for (column, edge) in edges.iter().enumerate() {
            for (slot, content) in &edge.changes {
                table[(operands + slots.partition_point(|known| known < slot)) * width + column] = *content;
            }
        }

        self.builder.flags = Flags::empty();
        let mut passed = Vec::new();
        let merged: SmallVec<[Merged; 8]> = (table.chunks(width))
            .map(|row| match row.iter().copied().collect::<Option<Values>>() {
                Some(row) => self.merge_row(row, meeting, horizon, &mut passed),
                None => Merged::Ready(None),
            })
            .collect();
        for (column, edge) in edges.iter().enumerate() {
            if let Some(jump) = edge.jump {
                self.builder.function.set_operands(jump, passed.iter().skip(column).step_by(width).copied());
            }
        }

        let mut values = Values::new();
        for (row, merged) in merged.into_iter().enumerate() {
            let content = match merged {
                Merged::Ready(content) => content,
                Merged::Select(condition, [then, otherwise]) => {
                    Some(self.builder.select(condition, then, otherwise))
                }
                Merged::Element(array, index) => Some(self.varying_element(array, index)),
            };
            match row.checked_sub(operands) {
                Some(slot) => self.memory.slots.set(slots[slot], content),
                None => values.extend(content),
            }
        }
        Ok(values)
    }

    /// Appends the row to `passed` if it has to travel with the jumps.
    fn merge_row(
        &mut self,
        mut row: Values,
        meeting: Meeting,
        horizon: usize,
        passed: &mut Vec<Value>,
    ) -> Merged {
        let is_visible = |value: Value| value.instruction().is_none_or(|index| index < horizon);
        let mut defined = row.iter().copied().filter(|&value| !self.builder.is_undefined(value));
        let first = defined.next().unwrap_or(row[0]);
        if is_visible(first) && defined.all(|value| value == first) {
            return Merged::Ready(Some(first));
        }
        if let (Meeting::Arms(condition), &[then, otherwise]) = (meeting, &row[..])
            && is_visible(then)
            && is_visible(otherwise)
        {
            return Merged::Select(condition, [then, otherwise]);
        }
        let array = self.replace_elements_by_indices(&mut row, first);
        let ty = if array.is_some() { Type::I32 } else { first.ty() };
        passed.extend_from_slice(&row);
        let value = match meeting {
            Meeting::End | Meeting::Arms(_) => self.builder.result(ty),
            Meeting::Continuing => self.builder.parameter(ty, None),
            Meeting::Case => self.builder.parameter(ty, Some(row[0])),
        };
        array.map_or(Merged::Ready(Some(value)), |array| Merged::Element(array, value))
    }

    /// Handles can't travel, but the indices of elements of one array can. Returns that array.
    fn replace_elements_by_indices(&mut self, row: &mut Values, model: Value) -> Option<Value> {
        let (array, _) = self.array_and_index(model)?;
        let undefined = self.builder.undefined(Type::I32);
        let index = |&handle: &Value| match self.builder.function.operands_if(handle, Op::Element) {
            Some(&[of, index]) if of == array => Some(index),
            _ => (!handle.is_present()).then_some(undefined),
        };
        *row = row.iter().map(index).collect::<Option<_>>()?;
        Some(array)
    }

    /// For an element of an array of resources.
    pub(super) fn array_and_index(&self, handle: Value) -> Option<(Value, Value)> {
        let found = self.builder.function.resource(handle)?;
        Some((found.variable.into(), found.index?))
    }

    pub(super) fn varying_element(&mut self, array: Value, index: Value) -> Value {
        self.builder.with_flags(Flags::NON_UNIFORM, |builder| builder.binary(Op::Element, array, index))
    }
}
