//! The `r` registers, and the types of what they carry across control flow.
//!
//! Between two jumps, a lane is simply the value that was last written. Before a jump, each changed
//! lane is stored three times: as a float, as an integer, and as a condition. A read loads the one
//! that it wants. The passes then build SSA and drop the copies that nothing reads, which leaves
//! each merged value with the type that its uses ask for.
//!
//! ```text
//! if_nz r1.x                      ^if = if %condition
//!   mov r0.x, l(1.0)                  exit ^if f32(1.0)
//! else                            else
//!   mul r0.x, r2.x, r2.x              exit ^if %square
//! endif                           end
//! sqrt r0.x, r0.x                 %merged: f32 = result
//! ```

use prismc_base::{Result, Span};
use prismc_ir::{Builder, Scalar, Storage, Type, VariableId};

use super::lanes::{self, Lane};
use crate::limits;

const COPIES: [Scalar; 3] = [Scalar::F32, Scalar::I32, Scalar::Bool];

#[derive(Clone, Copy, Default)]
struct Slot {
    /// `None` where only the variables know.
    value: Option<Lane>,
    /// Whether the variables lack `value`.
    is_unsaved: bool,
    /// The type of what was saved last, for a read that has no wish.
    latest: Scalar,
    /// One for each of [`COPIES`].
    variables: Option<[VariableId; 3]>,
}

#[derive(Default)]
pub(super) struct Temps {
    /// Four for each register.
    slots: Vec<Slot>,
    /// The slots that were given a value, in order. The last `unsaved` of them are not saved.
    written: Vec<usize>,
    unsaved: usize,
}

/// A point in the code, after which values can be forgotten.
#[derive(Clone, Copy, Default)]
pub(super) struct Mark(usize);

impl Temps {
    pub(super) fn write(&mut self, register: u32, lane: u8, value: Lane) -> Result<()> {
        let index = self.index(register, lane)?;
        let slot = &mut self.slots[index];
        slot.value = Some(value);
        if !std::mem::replace(&mut slot.is_unsaved, true) {
            self.written.push(index);
            self.unsaved += 1;
        }
        Ok(())
    }

    /// Unless `wish` is `Bool`, the lane that it gives has all the bits.
    pub(super) fn read(
        &mut self,
        builder: &mut Builder<'_>,
        register: u32,
        lane: u8,
        wish: Option<Scalar>,
    ) -> Result<Lane> {
        let index = self.index(register, lane)?;
        let slot = &mut self.slots[index];
        if let Some(value) = slot.value {
            return Ok(value);
        }
        let copy = match (wish, slot.latest) {
            (Some(Scalar::F32), _) | (None, Scalar::F32) => 0,
            (Some(Scalar::Bool), Scalar::Bool) => 2,
            _ => 1,
        };
        let variable = slot.variables(builder)[copy];
        Ok((builder.load(Type::new(COPIES[copy], 1), variable, &[]), 0))
    }

    /// Brings the variables up to date.
    pub(super) fn save(&mut self, builder: &mut Builder<'_>) {
        for &index in &self.written[self.written.len() - std::mem::take(&mut self.unsaved)..] {
            let slot = &mut self.slots[index];
            let lane = slot.value.expect("an unsaved slot has a value");
            let is_mask = lanes::are_masks(builder, &[lane]);
            slot.is_unsaved = false;
            // Zero says nothing about the type.
            if builder.known(lane.0) != Some(0) {
                slot.latest = if is_mask { Scalar::Bool } else { lanes::common_scalar(builder, &[lane]) };
            }
            let value = builder.lane(lane.0, lane.1);
            for (variable, scalar) in slot.variables(builder).into_iter().zip(COPIES) {
                let copy = lanes::cast(builder, value, scalar);
                builder.store(variable, &[], copy);
            }
        }
    }

    pub(super) fn mark(&self) -> Mark {
        Mark(self.written.len())
    }

    /// Drops the values that were written since `mark`, saved or not.
    pub(super) fn forget_since(&mut self, Mark(mark): Mark) {
        for index in self.written.drain(mark..) {
            self.slots[index] = Slot { value: None, is_unsaved: false, ..self.slots[index] };
        }
        self.unsaved = 0;
    }

    fn index(&mut self, register: u32, lane: u8) -> Result<usize> {
        let count = register as usize + 1;
        if self.slots.len() / 4 < count {
            limits::TEMPS.check(count, Span::NONE)?;
            self.slots.resize(4 * count, Slot::default());
        }
        Ok(4 * register as usize + usize::from(lane))
    }
}

impl Slot {
    fn variables(&mut self, builder: &mut Builder<'_>) -> [VariableId; 3] {
        let module = &mut *builder.module;
        *self.variables.get_or_insert_with(|| {
            COPIES.map(|scalar| {
                let data = module.data.leaf(Type::new(scalar, 1));
                module.add_variable("", data, Storage::Private)
            })
        })
    }
}
