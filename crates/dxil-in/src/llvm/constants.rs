//! A block of constants, of the module or of one function.

use prismc_base::Result;

use super::read::{Fields, Reader, signed};
use super::{List, Module, Numeric, Opcode, Type, ValueId, ValueKind};
use crate::error::invalid;

const SET_TYPE: u64 = 1;
const NULL: u64 = 2;
const UNDEFINED: u64 = 3;
const INTEGER: u64 = 4;
const FLOAT: u64 = 6;
const AGGREGATE: u64 = 7;
const STRING: u64 = 8;
const TERMINATED_STRING: u64 = 9;
const BINARY: u64 = 10;
const CAST: u64 = 11;
const ADDRESS: u64 = 12;
const SELECT: u64 = 13;
const COMPARE: u64 = 17;
const ADDRESS_IN_BOUNDS: u64 = 20;
const ELEMENTS: u64 = 22;

impl Reader<'_> {
    pub(super) fn read_constants(&mut self, buffer: &mut Vec<u64>) -> Result<()> {
        let mut ty = Type::Number(Numeric::I32);
        while let Some(code) = self.stream.next_record(buffer)? {
            let fields = &mut Fields::new(buffer);
            if code == SET_TYPE {
                ty = self.ty(fields)?;
            } else {
                let kind = self.constant(code, ty, fields)?;
                self.push_value(ty, kind)?;
            }
        }
        Ok(())
    }

    fn constant(&mut self, code: u64, ty: Type, fields: &mut Fields<'_>) -> Result<ValueKind> {
        let module = &mut self.module;
        let id = |&number: &u64| ValueId(number as u32);
        Ok(match (code, ty, fields.rest()) {
            (NULL, ..) => ValueKind::Bits(0),
            (UNDEFINED, ..) => ValueKind::Undefined,
            (INTEGER, Type::Number(numeric), &[field]) => ValueKind::Bits(signed(field) & numeric.ones()),
            (FLOAT, Type::Number(numeric), &[bits, ..]) => ValueKind::Bits(bits & numeric.ones()),
            (INTEGER | FLOAT, Type::Number(_), _) => return Err(invalid("a constant is malformed")),
            (AGGREGATE, _, parts) => {
                ValueKind::Aggregate(List::append(&mut module.operands, parts.iter().map(id)))
            }
            (STRING | TERMINATED_STRING | ELEMENTS, _, elements) => {
                let elements = elements.iter().copied().chain((code == TERMINATED_STRING).then_some(0));
                ValueKind::Elements(List::append(&mut module.elements, elements))
            }
            (CAST, Type::Pointer(_), [_operator, _type, operand]) => {
                let operand = List::append(&mut module.operands, [id(operand)]);
                self.note_cast(ty);
                ValueKind::Cast(operand)
            }
            // The pointee's type may come first. Then each operand follows its type.
            (ADDRESS | ADDRESS_IN_BOUNDS, _, pairs) => {
                let operands = pairs.iter().skip(pairs.len() % 2 + 1).step_by(2).map(id);
                ValueKind::Address(List::append(&mut module.operands, operands))
            }
            (CAST, _, &[operator, _type, operand]) => {
                expression(module, Opcode::Cast(operator as u8), &[operand])
            }
            (BINARY, _, &[operator, left, right, ..]) => {
                expression(module, Opcode::Binary(operator as u8), &[left, right])
            }
            (COMPARE, _, &[_type, left, right, predicate]) => {
                expression(module, Opcode::Compare(predicate as u8), &[left, right])
            }
            (SELECT, _, &[condition, then, otherwise]) => {
                expression(module, Opcode::Select, &[then, otherwise, condition])
            }
            _ => ValueKind::Other,
        })
    }
}

fn expression(module: &mut Module, opcode: Opcode, operands: &[u64]) -> ValueKind {
    let operands = operands.iter().map(|&number| ValueId(number as u32));
    ValueKind::Expression(opcode, List::append(&mut module.operands, operands))
}
