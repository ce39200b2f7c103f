//! A function: one flat vector of instructions.

use prismc_base::Position;

use crate::{Detail, Flags, Hint, Op, Type, Value, VariableId};

prismc_base::id! {
    /// Names a construct: the index of its opening marker.
    pub struct Label
}

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub op: Op,
    pub flags: Flags,
    pub ty: Type,
    pub detail: Detail,
    pub position: Position,
    first_operand: u32,
    operand_count: u32,
}

impl Instruction {
    /// The construct that a jump targets, or that a dividing or closing marker belongs to.
    #[inline]
    pub fn label(&self) -> Option<Label> {
        if let Detail::Label(label) = self.detail { Some(label) } else { None }
    }

    #[inline]
    pub fn hint(&self) -> Hint {
        if let Detail::Hint(hint) = self.detail { hint } else { Hint::None }
    }
}

/// Built by a [`Builder`](crate::Builder). An instruction is known by its index.
#[derive(Clone, Debug, Default)]
pub struct Function {
    pub name: String,
    pub instructions: Vec<Instruction>,
    pub(crate) operands: Vec<Value>,
}

/// The memory that a `Load`, `Store` or `Atomic` touches.
#[derive(Clone, Copy, Debug)]
pub struct Access<'a> {
    pub root: Value,
    pub path: &'a [Value],
}

/// A handle, traced to its declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ResourceUse {
    pub variable: VariableId,
    /// The element, in an array of resources.
    pub index: Option<Value>,
    pub non_uniform: bool,
}

impl Function {
    #[inline]
    pub fn operands(&self, instruction: &Instruction) -> &[Value] {
        &self.operands[instruction.first_operand as usize..][..instruction.operand_count as usize]
    }

    /// The value that the instruction at `index` computes.
    #[inline]
    pub fn value(&self, index: usize) -> Value {
        Value::computed(index, self.instructions[index].ty)
    }

    #[inline]
    pub fn definition(&self, value: Value) -> Option<&Instruction> {
        value.instruction().map(|index| &self.instructions[index])
    }

    /// The operands of the instruction that computes `value`, if its op is `op`.
    #[inline]
    pub fn operands_if(&self, value: Value, op: Op) -> Option<&[Value]> {
        self.definition(value).filter(|definition| definition.op == op).map(|found| self.operands(found))
    }

    /// The indices of the `Parameter`s or `Result`s that start at `first`.
    pub fn received(&self, first: usize, op: Op) -> std::ops::Range<usize> {
        first..first + self.instructions[first..].iter().take_while(|next| next.op == op).count()
    }

    /// The indices of what receives the values of jumps to a marker.
    pub fn receivers(&self, marker: usize) -> std::ops::Range<usize> {
        let ends = self.instructions[marker].op == Op::End;
        self.received(marker + 1, if ends { Op::Result } else { Op::Parameter })
    }

    #[inline]
    pub fn access(&self, instruction: &Instruction) -> Option<Access<'_>> {
        let before_root = match instruction.op {
            Op::Load => 0,
            Op::Store => 1,
            Op::Atomic => 2,
            _ => return None,
        };
        let (&root, path) = self.operands(instruction)[before_root..].split_first()?;
        Some(Access { root, path })
    }

    /// Traces a handle. After the passes, every handle traces.
    pub fn resource(&self, handle: Value) -> Option<ResourceUse> {
        if let Some(variable) = handle.variable() {
            return Some(ResourceUse { variable, index: None, non_uniform: false });
        }
        let &[array, index] = self.operands_if(handle, Op::Element)? else { return None };
        let non_uniform = self.definition(handle)?.flags.contains(Flags::NON_UNIFORM);
        Some(ResourceUse { variable: array.variable()?, index: Some(index), non_uniform })
    }

    /// Where one lane of a value comes from, seen through a shuffle.
    #[inline]
    pub fn lane_source(&self, value: Value, lane: u8) -> (Value, u8) {
        match self.definition(value) {
            Some(shuffle @ Instruction { detail: Detail::Lanes(lanes), .. }) => {
                (self.operands(shuffle)[usize::from(lane)], lanes[usize::from(lane)])
            }
            _ => (value, lane),
        }
    }

    /// Every variable that an operand names, in order of use and with repeats.
    pub fn variables(&self) -> impl Iterator<Item = VariableId> + '_ {
        self.instructions.iter().flat_map(|found| self.operands(found)).filter_map(|value| value.variable())
    }

    #[inline]
    pub(crate) fn push(
        &mut self,
        (op, ty, detail): (Op, Type, Detail),
        operands: &[Value],
        flags: Flags,
        position: Position,
    ) -> Value {
        let value = Value::computed(self.instructions.len(), ty);
        let (first_operand, operand_count) = (self.operands.len() as u32, operands.len() as u32);
        // With a known length the copy is no call.
        match *operands {
            [first] => self.operands.push(first),
            [first, second] => self.operands.extend_from_slice(&[first, second]),
            [first, second, third] => self.operands.extend_from_slice(&[first, second, third]),
            _ => self.operands.extend_from_slice(operands),
        }
        self.instructions.push(Instruction { op, flags, ty, detail, position, first_operand, operand_count });
        value
    }

    pub fn operands_mut(&mut self, index: usize) -> &mut [Value] {
        let Instruction { first_operand, operand_count, .. } = self.instructions[index];
        &mut self.operands[first_operand as usize..][..operand_count as usize]
    }

    /// Replaces an instruction's operands, such as those of a jump once its target is closed.
    pub fn set_operands(&mut self, index: usize, operands: impl IntoIterator<Item = Value>) {
        let first = self.operands.len();
        self.operands.extend(operands);
        let instruction = &mut self.instructions[index];
        instruction.first_operand = first as u32;
        instruction.operand_count = (self.operands.len() - first) as u32;
    }
}
