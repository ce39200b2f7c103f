//! Constants, tables, inputs and outputs.

use prismc_base::Result;
use prismc_d3d::d3dbc::{File, Opcode, Register};
use prismc_ir::{Builtin, ConstantFile, Data, Instruction, Op, Storage, Value, VariableId};

use super::{Selector, as_float, filled};
use crate::d3dbc::literals::{Numbers, constant_file, control_register};
use crate::d3dbc::operator::Fixed;
use crate::machine::{Cell, Kind, Lane, Reading, Source, Vector};

impl Selector<'_> {
    /// The four lanes of a register.
    pub(super) fn fixed(&mut self, register: impl Into<Fixed>, index: Option<Cell>) -> Vector {
        let place = self.code.place(register.into(), [index, None, None]);
        (0..4).map(|lane| Lane::Fixed(place, lane)).collect()
    }

    pub(super) fn load(&mut self, instruction: &Instruction, operands: &[Value]) -> Result<Vector> {
        let id = operands[0].variable().ok_or_else(|| self.lacks("arrays of buffers"))?;
        let (variable, path) = (&self.module.variables[id], &operands[1..]);
        let lanes = match (&variable.storage, constant_file(variable)) {
            (Storage::Input(_), _) if path.is_empty() => self.input(id)?,
            (Storage::Table(leaves), _) => self.table(id, leaves, path),
            (_, Some(ConstantFile::Float)) => {
                let Data::Array { length, .. } = self.module.data[variable.data] else {
                    unreachable!("a file is an array")
                };
                let (index, offset) = self.split_index(path[0]);
                self.literals
                    .reach(if index.is_some() { length } else { offset + 1 } as usize, self.code.position);
                self.constant(offset, index)
            }
            // Only control flow reads these.
            (_, Some(file)) => {
                let element =
                    self.module.constants.splat(path[0]).expect("the passes gave a constant") as u32;
                let lane = |lane: u8| {
                    let (file, index) = match file {
                        ConstantFile::Bool => (File::Bool, 4 * element + u32::from(lane)),
                        _ => (File::Integer, element),
                    };
                    Ok(self.fixed(control_register(file, index, self.limits, instruction.position)?, None)[0])
                };
                (0..4).map(lane).collect::<Result<_>>()?
            }
            _ => return Err(self.lacks("memory of this kind")),
        };
        Ok(lanes.iter().copied().take(instruction.ty.lanes.into()).collect())
    }

    /// Past the limit the shader is refused, so any register will do.
    fn constant(&mut self, register: u32, index: Option<Source>) -> Vector {
        let index = index.map(|index| self.code.value_of(index)[0]).map(|lane| self.code.cell(lane));
        self.fixed(Register::new(File::Constant, register.min(self.limits.constants) as u16), index)
    }

    /// The part of an index that `a0` has to hold, and the constant part.
    fn split_index(&self, index: Value) -> (Option<Source>, u32) {
        let known = |value| self.module.constants.splat(value).and_then(|bits| u16::try_from(bits).ok());
        match (known(index), self.function.operands_if(index, Op::IAdd)) {
            (Some(offset), _) => (None, offset.into()),
            (_, Some(&[base, offset])) if let Some(offset) = known(offset) => {
                (Some(self.source(base, 1)), offset.into())
            }
            _ => (Some(self.source(index, 1)), 0),
        }
    }

    fn table(&mut self, id: VariableId, leaves: &[Value], path: &[Value]) -> Vector {
        let (module, position) = (self.module, self.code.position);
        let first = *self.tables.entry(id).or_insert_with(|| {
            let row = |&leaf: &Value| -> Numbers {
                let constant = module.constants.get(leaf).expect("a table holds constants");
                std::array::from_fn(|lane| {
                    (lane < constant.ty.lanes.into()).then(|| as_float(constant, lane))
                })
            };
            self.literals.table(&leaves.iter().map(row).collect::<Vec<_>>(), position)
        });
        let (mut data, mut register, mut index) = (module.variables[id].data, u32::from(first), None);
        for &step in path {
            let (varying, known) = self.split_index(step);
            let child =
                module.data.child(data, known.into()).expect("the passes leave no step into a vector");
            let stride = module.data.leaves(child);
            register += match &module.data[data] {
                Data::Struct { members, .. } => {
                    members[..known as usize].iter().map(|member| module.data.leaves(member.data)).sum()
                }
                _ => known.saturating_mul(stride).min(self.limits.constants),
            };
            if let Some(varying) = varying {
                index = Some(self.multiply_add(
                    varying,
                    filled(varying, stride as f32),
                    index.unwrap_or(filled(varying, 0.0)),
                ));
            }
            data = child;
        }
        self.constant(register, index)
    }

    fn input(&mut self, id: VariableId) -> Result<Vector> {
        let seat = self.varyings.seats[id].expect("an input that is used has a seat");
        let lanes = self.fixed(seat.fixed, None);
        Ok(match seat.fixed.register {
            Register::FACE => {
                let sign = Source::from(lanes.pick(&[0]));
                self.at_least(sign, filled(sign, 0.0)).lanes
            }
            // `vPos` has no depth.
            Register::PIXEL_POSITION => lanes.masked(0b11),
            _ => seat.lanes.iter().map(|&lane| lanes[usize::from(lane) % 4]).collect(),
        })
    }

    pub(super) fn store(&mut self, operands: &[Value], mask: u8) -> Result<()> {
        let (value, id) = (operands[0], operands[1].variable());
        let seat = id.and_then(|id| self.varyings.seats[id]).filter(|_| self.flow.predicates.is_empty());
        let (Some(seat), &[_, _]) = (seat, operands) else {
            return Err(self.lacks("memory that can be written"));
        };
        let builtin = id.and_then(|id| self.module.variables[id].varying()?.builtin);
        let register = self.fixed(seat.fixed, None);

        // A position and a colour have to be written whole. Of the rest, what is undefined is left out.
        if !matches!(builtin, Some(Builtin::Position | Builtin::Target)) {
            let undefined = |lane: &u8| {
                let (source, from) = self.function.lane_source(value, *lane);
                self.module.constants.get(source).is_some_and(|constant| constant.undefined >> from & 1 == 1)
            };
            let mask = (0..value.ty().lanes).filter(undefined).fold(mask, |mask, lane| mask & !(1 << lane));
            let destination: Vector = seat.lanes[..value.ty().lanes.into()]
                .iter()
                .map(|&lane| register[usize::from(lane)])
                .collect();
            let source = self.source(value, mask);
            self.code.assign(Kind::Output, destination.masked(mask), source);
            return Ok(());
        }
        let mut lanes = self.lanes(value, 0xf);
        (lanes.len()..4).for_each(|_| lanes.push(Lane::Literal(0)));
        if self.limits.is_pixel() && self.limits.model() < 3 {
            let lanes = self.code.repeat(lanes);
            self.code.write(Opcode::Mov.into(), register, &[Source::from(lanes).read(Reading::Whole)]);
            return Ok(());
        }
        if let Some(offset) = self.position_offset {
            let (offset, w) = (self.constant(offset.into(), None).pick(&[0, 1]), lanes.pick(&[3, 3]));
            let moved = self.multiply_add(w.into(), offset.into(), lanes.pick(&[0, 1]).into());
            lanes[..2].copy_from_slice(&self.code.value_of(moved));
        }
        self.code.assign(Kind::Output, register, self.code.floats(lanes));
        Ok(())
    }
}
