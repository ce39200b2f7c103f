//! A function's body.
//!
//! The bitcode numbers the values of each function on from those of the module, and most operands count
//! back from the next number. Operands keep those numbers until the body ends, since some look ahead.

use prismc_base::{Id, Result};
use prismc_graph_in::{Block, Lists};
use prismc_ir::Hint;

use super::metadata::Attachment;
use super::read::{ATTACHMENTS_BLOCK, CONSTANTS_BLOCK, Fields, Reader, signed};
use super::{
    BasicBlock, Body, FIELDS, FunctionId, Instruction, List, Numeric, Opcode, PhiInput, Type, Value, ValueId,
    ValueKind,
};
use crate::bitstream::Entry;
use crate::error::{invalid, require, unsupported};

const BLOCK_COUNT: u64 = 1;
const BINARY: u64 = 2;
const CAST: u64 = 3;
const EXTRACT_ELEMENT: u64 = 6;
const SHUFFLE_VECTOR: u64 = 8;
const RETURN: u64 = 10;
const BRANCH: u64 = 11;
const SWITCH: u64 = 12;
const UNREACHABLE: u64 = 15;
const PHI: u64 = 16;
const ALLOCA: u64 = 19;
const LOAD: u64 = 20;
const EXTRACT_VALUE: u64 = 26;
const COMPARE: u64 = 28;
const SELECT: u64 = 29;
const SAME_LOCATION: u64 = 33;
const CALL: u64 = 34;
const LOCATION: u64 = 35;
const ATOMIC: u64 = 38;
const ADDRESS: u64 = 43;
const STORE: u64 = 44;
const COMPARE_EXCHANGE: u64 = 46;

const BRANCH_HINT: u32 = 1;
const FLATTEN_HINT: u32 = 2;
const FAST_MATH: u64 = 1;
const ALLOCA_STATES_TYPE: u64 = 1 << 6;
const CALL_STATES_TYPE: u64 = 1 << 15;

/// What one of the function's own numbers stands for.
#[derive(Clone, Copy)]
enum Numbered {
    Value(ValueId),
    /// A field of a struct that is defined later.
    Field {
        whole: u32,
        index: u8,
        ty: Type,
    },
}

struct BodyReader<'r, 'a> {
    reader: &'r mut Reader<'a>,
    body: Body,
    globals: u32,
    numbered: Vec<Numbered>,
    /// For each instruction of the bitcode, its position in the body if it has one. Attachments go by this.
    positions: Vec<Option<u32>>,
    /// In the order of their phis.
    inputs: Vec<PhiInput>,
    /// The block that is being read.
    first_instruction: usize,
    phis: std::ops::Range<u32>,
}

impl Reader<'_> {
    pub(super) fn read_body(&mut self, id: FunctionId, globals: u32, buffer: &mut Vec<u64>) -> Result<Body> {
        let (first_value, first_operand) = (self.module.values.len() as u32, self.module.operands.len());
        let (first_target, signature) = (self.module.targets.len(), self.module.functions[id].signature);
        let parameters = self.module.types.members(signature).len() - 1;
        for index in 1..=parameters {
            let ty = self.module.types[self.module.types.members(signature)[index].ty];
            self.push_value(ty, ValueKind::Argument)?;
        }
        // An instruction takes about six bytes.
        let expected = self.stream.bytes_left() / 6;
        let mut reader = BodyReader {
            reader: self,
            body: Body {
                arguments: parameters as u32,
                instructions: Vec::with_capacity(expected),
                ..Body::default()
            },
            globals,
            numbered: Vec::with_capacity(expected),
            positions: Vec::with_capacity(expected),
            inputs: Vec::new(),
            first_instruction: 0,
            phis: 0..0,
        };
        reader.number_since(first_value);
        reader.read(buffer)?;
        reader.resolve(first_operand, first_target)?;
        Ok(Body { values: first_value..reader.reader.module.values.len() as u32, ..reader.body })
    }
}

impl BodyReader<'_, '_> {
    fn read(&mut self, buffer: &mut Vec<u64>) -> Result<()> {
        loop {
            match self.reader.stream.next(buffer)? {
                Entry::Record(BLOCK_COUNT | LOCATION | SAME_LOCATION) => {}
                Entry::Record(code) => self.read_instruction(code, &mut Fields::new(buffer))?,
                Entry::Block(header) if header.kind == CONSTANTS_BLOCK => {
                    require(self.positions.is_empty(), "constants follow an instruction")?;
                    let first = self.reader.module.values.len() as u32;
                    self.reader.stream.enter(header);
                    self.reader.read_constants(buffer)?;
                    self.number_since(first);
                }
                Entry::Block(header) if header.kind == ATTACHMENTS_BLOCK => {
                    self.reader.stream.enter(header);
                    while self.reader.stream.next_record(buffer)?.is_some() {
                        self.attach(buffer);
                    }
                }
                Entry::Block(header) => self.reader.stream.skip(header),
                Entry::End => break,
            }
        }
        let ended = self.first_instruction == self.body.instructions.len() && self.phis.is_empty();
        require(ended && !self.body.blocks.is_empty(), "a function doesn't end with a terminator")
    }

    fn read_instruction(&mut self, code: u64, fields: &mut Fields<'_>) -> Result<()> {
        let (position, first_operand) = (self.body.instructions.len(), self.reader.module.operands.len());
        let decoded = match code {
            PHI => self.read_phi(fields).map(|()| None),
            EXTRACT_VALUE => self.read_extraction(fields).map(|()| None),
            CALL => self.read_call(fields),
            RETURN | BRANCH | SWITCH | UNREACHABLE => {
                self.read_terminator(code, fields).map(|end| Some((end, Type::Void)))
            }
            _ => self.read_computation(code, fields).map(Some),
        }?;
        self.positions.push(decoded.map(|_| position as u32));
        let Some((opcode, ty)) = decoded else { return Ok(()) };
        let result = if ty == Type::Void { None } else { Some(self.define_result(opcode, ty)?) };
        let precise = matches!(code, BINARY | COMPARE)
            && fields.rest().first().is_none_or(|flags| flags & FAST_MATH == 0);
        let operands = List::since(first_operand, &self.reader.module.operands);
        let offset = self.reader.stream.offset();
        self.body.instructions.push(Instruction {
            opcode,
            operands,
            result,
            precise,
            hint: Hint::None,
            offset,
        });
        if matches!(code, RETURN | BRANCH | SWITCH | UNREACHABLE) {
            let instructions = List::since(self.first_instruction, &self.body.instructions);
            self.body.blocks.push(BasicBlock {
                phis: std::mem::take(&mut self.phis),
                instructions,
                keeps_loop: false,
            });
            self.first_instruction = self.body.instructions.len();
        }
        Ok(())
    }

    /// Adds the operands of an instruction, and gives its opcode and the type of its result.
    fn read_computation(&mut self, code: u64, fields: &mut Fields<'_>) -> Result<(Opcode, Type)> {
        let operator =
            |fields: &mut Fields<'_>| fields.take().map(|number| number.try_into().unwrap_or(u8::MAX));
        Ok(match code {
            BINARY | COMPARE => {
                let ty = self.typed_operand(fields)?;
                self.operand(fields)?;
                match code {
                    BINARY => (Opcode::Binary(operator(fields)?), ty),
                    _ => (Opcode::Compare(operator(fields)?), Type::Number(Numeric::BOOL)),
                }
            }
            CAST => {
                self.typed_operand(fields)?;
                let ty = self.reader.ty(fields)?;
                self.reader.note_cast(ty);
                (Opcode::Cast(operator(fields)?), ty)
            }
            SELECT => {
                let ty = self.typed_operand(fields)?;
                self.operand(fields)?;
                self.typed_operand(fields)?;
                (Opcode::Select, ty)
            }
            ALLOCA => {
                let (ty, _count_type) = (self.reader.type_id(fields)?, fields.take()?);
                self.reader.module.operands.push(ValueId(fields.take()? as u32));
                require(fields.take()? & ALLOCA_STATES_TYPE != 0, "an `alloca` doesn't state its type")?;
                (Opcode::Alloca, Type::Pointer(ty))
            }
            ADDRESS => (Opcode::Address, self.read_address(fields)?),
            LOAD => {
                self.typed_operand(fields)?;
                (Opcode::Load, self.reader.ty(fields)?)
            }
            STORE => {
                self.typed_operand(fields)?;
                self.typed_operand(fields)?;
                (Opcode::Store, Type::Void)
            }
            ATOMIC => {
                let Type::Pointer(pointee) = self.typed_operand(fields)? else {
                    return Err(invalid("an atomic operation has no pointer"));
                };
                self.operand(fields)?;
                (Opcode::Atomic(operator(fields)?), self.reader.module.types[pointee])
            }
            COMPARE_EXCHANGE => {
                self.typed_operand(fields)?;
                let ty = self.typed_operand(fields)?;
                self.operand(fields)?;
                (Opcode::CompareExchange, ty)
            }
            EXTRACT_ELEMENT..=SHUFFLE_VECTOR => return Err(unsupported("vector instructions")),
            _ => return Err(invalid(format!("LLVM instruction {code} is not allowed in DXIL"))),
        })
    }

    fn read_address(&mut self, fields: &mut Fields<'_>) -> Result<Type> {
        let (_in_bounds, mut pointee) = (fields.take()?, self.reader.type_id(fields)?);
        let mut count = 0;
        while !fields.rest().is_empty() {
            let (number, _) = self.typed_number(fields)?;
            self.reader.module.operands.push(ValueId(number));
            count += 1;
            // The pointer and the first index leave the type as it is.
            if count > 2 {
                let module = &self.reader.module;
                let index = self.value_of(number).and_then(|value| module.bits(value));
                pointee = module.types.part(module.types[pointee], index)?.ty;
            }
        }
        Ok(Type::Pointer(pointee))
    }

    /// A call that takes metadata is debug information, and is left out.
    fn read_call(&mut self, fields: &mut Fields<'_>) -> Result<Option<(Opcode, Type)>> {
        let (_attributes, convention) = (fields.take()?, fields.take()?);
        if convention & CALL_STATES_TYPE != 0 {
            fields.take()?;
        }
        let (number, _) = self.typed_number(fields)?;
        let (next, callee) = (self.next_number(), self.value_of(number));
        let module = &mut self.reader.module;
        let Some(ValueKind::Function(callee)) = callee.map(|value| module.values[value].kind) else {
            return Err(invalid("what is called is not a function"));
        };
        let signature = module.types.members(module.functions[callee].signature);
        require(fields.rest().len() + 1 == signature.len(), "a call has the wrong count of arguments")?;
        if signature.get(1).is_some_and(|first| module.types[first.ty] == Type::Metadata) {
            return Ok(None);
        }
        module.operands.extend(fields.rest().iter().map(|&back| ValueId(next.wrapping_sub(back as u32))));
        Ok(Some((Opcode::Call(callee), module.types[signature[0].ty])))
    }

    fn read_terminator(&mut self, code: u64, fields: &mut Fields<'_>) -> Result<Opcode> {
        let block = |&number: &u64| Block(number as u32);
        Ok(match (code, fields.rest()) {
            (UNREACHABLE, _) => Opcode::Unreachable,
            (RETURN, []) => Opcode::Return,
            (RETURN, _) => self.typed_operand(fields).map(|_| Opcode::Return)?,
            (BRANCH, [target]) => {
                Opcode::Branch(List::append(&mut self.reader.module.targets, [block(target)]))
            }
            (BRANCH, [then, otherwise, condition]) => {
                self.operand(&mut Fields::new(&[*condition]))?;
                Opcode::Branch(List::append(&mut self.reader.module.targets, [then, otherwise].map(block)))
            }
            // Each case is a constant, by its own number, and a target.
            (SWITCH, [_type, selector, arms @ ..]) if arms.len() % 2 == 1 => {
                self.operand(&mut Fields::new(&[*selector]))?;
                let module = &mut self.reader.module;
                module.operands.extend(arms[1..].iter().step_by(2).map(|&number| ValueId(number as u32)));
                Opcode::Switch(List::append(&mut module.targets, arms.iter().step_by(2).map(block)))
            }
            _ => return Err(invalid("a branch is malformed")),
        })
    }

    fn read_phi(&mut self, fields: &mut Fields<'_>) -> Result<()> {
        let (ty, to, next) = (self.reader.ty(fields)?, self.body.blocks.next_id(), self.next_number());
        let phi = self.define(ty)?;
        let is_first = self.first_instruction == self.body.instructions.len() && to.index() > 0;
        require(is_first, "a phi doesn't start a block that has predecessors")?;
        self.phis = phi.0 - self.phis.len() as u32..phi.0 + 1;
        self.inputs.extend(fields.rest().chunks_exact(2).map(|pair| {
            let value = ValueId(next.wrapping_sub(signed(pair[0]) as u32));
            PhiInput { from: Block(pair[1] as u32), to, phi, value }
        }));
        Ok(())
    }

    fn read_extraction(&mut self, fields: &mut Fields<'_>) -> Result<()> {
        let ((whole, ty), index) = (self.typed_number(fields)?, fields.take()?);
        require(index < FIELDS as u64 && fields.rest().is_empty(), "there is no such field")?;
        let numbered = match self.value_of(whole) {
            Some(whole) => Numbered::Value(self.field(whole, index as u8)?),
            None => {
                let types = &self.reader.module.types;
                Numbered::Field { whole, index: index as u8, ty: types[types.part(ty, Some(index))?.ty] }
            }
        };
        self.numbered.push(numbered);
        Ok(())
    }

    /// The value of a field, which now counts as used.
    fn field(&mut self, whole: ValueId, index: u8) -> Result<ValueId> {
        let module = &mut self.reader.module;
        match module.values[whole] {
            Value { ty: Type::Fields(count), kind } if index < count => {
                let field = ValueId(whole.0 + 1 + u32::from(index));
                module.values[field].kind = kind;
                Ok(field)
            }
            Value { ty, kind: kind @ (ValueKind::Undefined | ValueKind::Bits(0)) } => {
                let ty = module.types[module.types.part(ty, Some(index.into()))?.ty];
                self.reader.push_value(ty, kind)
            }
            _ => Err(invalid("`extractvalue` takes no field of an operation's result")),
        }
    }

    fn define(&mut self, ty: Type) -> Result<ValueId> {
        let value = self.reader.push_value(ty, ValueKind::Computed(self.body.blocks.next_id()))?;
        self.numbered.push(Numbered::Value(value));
        Ok(value)
    }

    /// A struct of numbers gets a value for each field.
    fn define_result(&mut self, opcode: Opcode, ty: Type) -> Result<ValueId> {
        let types = &self.reader.module.types;
        let fields: smallvec::SmallVec<[Type; FIELDS]> = match (opcode, ty) {
            (Opcode::CompareExchange, _) => [ty, Type::Number(Numeric::BOOL)].into_iter().collect(),
            (Opcode::Call(_), Type::Struct(list)) => {
                let members = types.members(list).iter().take(FIELDS).map(|member| types[member.ty]);
                members.take_while(|member| matches!(member, Type::Number(_))).collect()
            }
            _ => return self.define(ty),
        };
        let whole = self.define(if fields.is_empty() { ty } else { Type::Fields(fields.len() as u8) })?;
        for field in fields {
            self.reader.push_value(field, ValueKind::Unused)?;
        }
        Ok(whole)
    }

    fn number_since(&mut self, first: u32) {
        let values = first..self.reader.module.values.len() as u32;
        self.numbered.extend(values.map(|id| Numbered::Value(ValueId(id))));
    }

    fn next_number(&self) -> u32 {
        self.globals + self.numbered.len() as u32
    }

    /// The value that has a number, if that is known yet.
    #[inline]
    fn value_of(&self, number: u32) -> Option<ValueId> {
        let Some(own) = number.checked_sub(self.globals) else { return Some(ValueId(number)) };
        match self.numbered.get(own as usize)? {
            Numbered::Value(value) => Some(*value),
            Numbered::Field { .. } => None,
        }
    }

    /// Reads an operand that is followed by its type if it looks ahead.
    #[inline]
    fn typed_number(&self, fields: &mut Fields<'_>) -> Result<(u32, Type)> {
        let number = self.next_number().wrapping_sub(fields.take()? as u32);
        let ty = match self.value_of(number) {
            Some(value) => self.reader.module.values[value].ty,
            None => match self.numbered.get((number - self.globals) as usize) {
                Some(&Numbered::Field { ty, .. }) => ty,
                _ => self.reader.ty(fields)?,
            },
        };
        Ok((number, ty))
    }

    #[inline]
    fn typed_operand(&mut self, fields: &mut Fields<'_>) -> Result<Type> {
        let (number, ty) = self.typed_number(fields)?;
        self.reader.module.operands.push(ValueId(number));
        Ok(ty)
    }

    #[inline]
    fn operand(&mut self, fields: &mut Fields<'_>) -> Result<()> {
        let number = self.next_number().wrapping_sub(fields.take()? as u32);
        self.reader.module.operands.push(ValueId(number));
        Ok(())
    }

    /// A record is an instruction's number, and then pairs of a kind and a node.
    fn attach(&mut self, record: &[u64]) {
        let module = &self.reader.module;
        let (&[number], pairs) = record.split_at(record.len() % 2) else { return };
        let Some(&Some(position)) = self.positions.get(number as usize) else { return };
        let instruction = &mut self.body.instructions[position as usize];
        for pair in pairs.chunks_exact(2) {
            let is = |attachment: Attachment| module.metadata.kinds[attachment as usize] == Some(pair[0]);
            if is(Attachment::Precise) {
                instruction.precise = true;
            } else if is(Attachment::ControlFlow) {
                instruction.hint = match module.numbered_node(pair[1]).and_then(|node| node.number(2).ok()) {
                    Some(BRANCH_HINT) => Hint::Keep,
                    Some(FLATTEN_HINT) => Hint::Flatten,
                    _ => Hint::None,
                };
            } else if let (true, Opcode::Branch(targets)) = (is(Attachment::Loop), instruction.opcode) {
                // The mark is on the way back to the header, which comes before the way out.
                let header = targets.of(&module.targets).iter().min().copied();
                if let Some(header) = header.filter(|header| header.index() < self.body.blocks.len()) {
                    self.body.blocks[header].keeps_loop = true;
                }
            }
        }
    }

    /// Turns the numbers in operands into ids.
    fn resolve(&mut self, first_operand: usize, first_target: usize) -> Result<()> {
        let undefined = || invalid("a function uses a value that it doesn't define");
        for position in 0..self.numbered.len() {
            if let Numbered::Field { whole, index, .. } = self.numbered[position] {
                let whole = self.value_of(whole).ok_or_else(undefined)?;
                self.numbered[position] = Numbered::Value(self.field(whole, index)?);
            }
        }
        let mut operands = std::mem::take(&mut self.reader.module.operands);
        let mut inputs = std::mem::take(&mut self.inputs);
        for number in
            operands[first_operand..].iter_mut().chain(inputs.iter_mut().map(|input| &mut input.value))
        {
            *number = self.value_of(number.0).ok_or_else(undefined)?;
        }
        let targets = self.reader.module.targets[first_target..].iter();
        let mut named = targets.chain(inputs.iter().map(|input| &input.from));
        require(
            named.all(|block| block.index() < self.body.blocks.len()),
            "a function names a block that it lacks",
        )?;
        self.body.inputs =
            Lists::group(self.body.blocks.len(), inputs.iter().map(|&input| (input.from, input)));
        self.reader.module.operands = operands;
        Ok(())
    }
}
