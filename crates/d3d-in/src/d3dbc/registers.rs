//! Reads source operands and writes destinations.

use prismc_base::Result;
use prismc_d3d::d3dbc::{File, Instruction, Modifier, Opcode, Register, Relative, ResultFlags, Source};
use prismc_ir::{Constant, Op, Scalar, Storage, Type, Value, VariableId};

use super::{Lifter, VECTOR};
use crate::{invalid, require};

/// How many `v` registers there are, and `o`. Direct3D 8 has a seventeenth input.
pub(super) const VARYING_REGISTERS: u16 = 17;

/// The private variables. `v` and `o` can be indexed, so each of those files is one array. They are
/// in the order of their registers.
#[derive(Default)]
pub(super) struct Registers(Vec<(Register, VariableId, Type)>);

/// A register, as the root and the path of a load or a store.
struct Cell {
    variable: VariableId,
    ty: Type,
    index: Option<Value>,
}

fn is_array(file: File) -> bool {
    matches!(file, File::Input | File::Output)
}

impl Lifter<'_> {
    /// Four floats, swizzled and modified.
    pub(super) fn read(&mut self, source: &Source) -> Result<Value> {
        let register = source.register;
        let value = match register.file {
            _ if let Some(number) = register.constant() => {
                let offset = source.relative.map(|relative| self.offset(relative)).transpose()?;
                self.float_constant(number, offset)
            }
            File::TEXTURE if self.state.version.is_pixel() && !self.has_texture_results() => {
                self.coordinate(register.index)?
            }
            File::TEXTURE if self.has_texture_results() => self.load(register),
            File::Temp => self.load(register),
            File::Input | File::Miscellaneous => {
                if source.relative.is_none() {
                    self.require_input(register)?;
                }
                let cell = self.indexed_cell(register, source.relative)?;
                self.builder.load(VECTOR, cell.variable, cell.index.as_slice())
            }
            File::Loop => {
                let counter = self.load(Register::LOOP);
                self.builder.convert(Op::SToF, counter, Scalar::F32)
            }
            _ => return Err(invalid(format!("`{}` can't be read here", register.name(self.state.version)))),
        };
        let can_index = register.constant().is_some() || register.file == File::Input;
        require(can_index || source.relative.is_none(), "this register can't be indexed")?;
        let value = self.builder.swizzle(value, &source.swizzle.lanes());
        self.modify(value, source.modifier)
    }

    fn modify(&mut self, value: Value, modifier: Modifier) -> Result<Value> {
        use Modifier::*;
        let builder = &mut self.builder;
        let value = match modifier {
            None | Negate => value,
            Bias | NegateBias => builder.with_float(Op::FSub, value, 0.5),
            Sign | NegateSign => {
                let doubled = builder.with_float(Op::FMul, value, 2.0);
                builder.with_float(Op::FSub, doubled, 1.0)
            }
            Double | NegateDouble => builder.with_float(Op::FMul, value, 2.0),
            Absolute | NegateAbsolute => builder.unary(Op::FAbs, value),
            Complement => {
                let one = builder.float(VECTOR, 1.0);
                builder.binary(Op::FSub, one, value)
            }
            DivideByZ | DivideByW => {
                let divisor = builder.swizzle(value, &[if modifier == DivideByZ { 2 } else { 3 }; 4]);
                self.quotient_or_one(value, divisor)
            }
            Not => return Err(invalid("only a condition can have `!`")),
        };
        let is_negated = matches!(modifier, Negate | NegateBias | NegateSign | NegateDouble | NegateAbsolute);
        Ok(if is_negated { self.builder.unary(Op::FNeg, value) } else { value })
    }

    /// Four `bool`s, from `b#` or `p0`.
    pub(super) fn read_condition(&mut self, source: &Source) -> Result<Value> {
        let value = match source.register.file {
            File::Predicate => {
                let whole = self.load(source.register);
                self.builder.swizzle(whole, &source.swizzle.lanes())
            }
            File::Bool => {
                let truth = self.bool_constant(source.register.index);
                self.builder.splat(truth, 4)
            }
            _ => return Err(invalid("a condition must be a `b` register or `p0`")),
        };
        Ok(if source.modifier == Modifier::Not { self.builder.unary(Op::Not, value) } else { value })
    }

    /// Writes an instruction's result: a scalar for all lanes, or four lanes.
    pub(super) fn write(&mut self, instruction: &Instruction, value: Value) -> Result<()> {
        let destination = instruction.destination.expect("only a destination gets a result");
        let (register, mut value) = (destination.register, self.builder.splat(value, 4));
        let is_comparison = instruction.opcode == Opcode::SetP;
        require(
            is_comparison == (register.file == File::Predicate),
            "`setp` writes `p0`, and nothing else does",
        )?;
        if !is_comparison && destination.shift != 0 {
            value = self.builder.with_float(Op::FMul, value, 2_f64.powi(destination.shift.into()));
        }
        if !is_comparison && destination.flags.contains(ResultFlags::SATURATE) {
            value = self.builder.unary(Op::Saturate, value);
        }
        match register.file {
            File::Temp | File::Predicate => {}
            File::TEXTURE if self.has_texture_results() => {}
            File::Address if !self.state.version.is_pixel() => {
                // `mova` has rounded to the nearest, while the `mov` of `vs_1_1` rounds down.
                let whole = self.builder.unary(Op::Floor, value);
                value = self.builder.convert(Op::FToS, whole, Scalar::I32);
            }
            File::Output if destination.relative.is_some() => {}
            _ => self.require_output(register)?,
        }
        let cell = self.indexed_cell(register, destination.relative)?;
        if let Some(predicate) = &instruction.predicate {
            let (condition, old) = (
                self.read_condition(predicate)?,
                self.builder.load(cell.ty, cell.variable, cell.index.as_slice()),
            );
            value = self.builder.select(condition, value, old);
        }
        if destination.mask != 0 {
            self.builder.store_lanes(cell.variable, cell.index.as_slice(), value, destination.mask);
        }
        Ok(())
    }

    pub(super) fn load(&mut self, register: Register) -> Value {
        let cell = self.cell(register);
        self.builder.load(cell.ty, cell.variable, cell.index.as_slice())
    }

    pub(super) fn store(&mut self, register: Register, value: Value, mask: u8) {
        let cell = self.cell(register);
        self.builder.store_lanes(cell.variable, cell.index.as_slice(), value, mask);
    }

    /// Registers start as zero, but for the `w` of a vertex shader's outputs.
    pub(super) fn clear_registers(&mut self) {
        for (register, variable, ty) in self.state.registers.0.clone() {
            let has_w = matches!(register.file, File::Output | File::Attribute | File::Rasterizer);
            let bits = |lane| if has_w && lane == 3 { 1_f32.to_bits().into() } else { 0 };
            let initial = self.builder.constant(Constant::from_lanes(ty, bits));
            for element in 0..if is_array(register.file) { VARYING_REGISTERS } else { 1 } {
                let index = is_array(register.file).then(|| self.builder.u32(element.into()));
                self.builder.store(variable, index.as_slice(), initial);
            }
        }
    }

    fn cell(&mut self, register: Register) -> Cell {
        let (file, module) = (register.file, &mut *self.builder.module);
        let scalar = match file {
            File::Predicate => Scalar::Bool,
            File::Loop => Scalar::I32,
            File::Address if !self.state.version.is_pixel() => Scalar::I32,
            _ => Scalar::F32,
        };
        let first = if is_array(file) { Register::new(file, 0) } else { register };
        let known = &mut self.state.registers.0;
        let place = known.binary_search_by_key(&first, |row| row.0).unwrap_or_else(|place| {
            let ty = Type::new(scalar, 4);
            let leaf = module.data.leaf(ty);
            let data = if is_array(file) { module.data.array(leaf, VARYING_REGISTERS.into()) } else { leaf };
            known.insert(place, (first, module.add_variable("", data, Storage::Private), ty));
            place
        });
        let (_, variable, ty) = known[place];
        Cell { variable, ty, index: is_array(file).then(|| self.builder.u32(register.index.into())) }
    }

    fn indexed_cell(&mut self, register: Register, relative: Option<Relative>) -> Result<Cell> {
        let mut cell = self.cell(register);
        if let Some(relative) = relative {
            let first = cell.index.ok_or_else(|| invalid("this register can't be indexed"))?;
            let offset = self.offset(relative)?;
            let index = self.builder.binary(Op::IAdd, offset, first);
            cell.index = Some(self.builder.with_bits(Op::UMin, index, (VARYING_REGISTERS - 1).into()));
        }
        Ok(cell)
    }

    fn offset(&mut self, Relative { register, swizzle }: Relative) -> Result<Value> {
        let is_address = register.file == File::Address && !self.state.version.is_pixel();
        require(is_address || register == Register::LOOP, "only `a0` and `aL` can index")?;
        let whole = self.load(register);
        Ok(self.builder.lane(whole, if is_address { swizzle.lanes()[0] } else { 0 }))
    }
}
