//! Sampling, and the instructions with which `ps_1_x` computes where to sample.

use prismc_base::{Model, Result};
use prismc_d3d::d3dbc::constants::RegisterSet;
use prismc_d3d::d3dbc::{
    ConstantTable, Destination, File, Instruction, Lookup, Opcode, Program, Register, TextureType,
};
use prismc_ir::{
    self as ir, Data, Detail, Dimension, Image, Module, Op, Resource, ResourceKind, Storage, Type, Value,
    Values, VariableId,
};

use super::{Lifter, VECTOR, each_declaration};
use crate::{invalid, require};

const SAMPLERS: usize = 16;
/// The samplers of `ps_1_x`.
pub(super) const STAGES: u16 = 6;
/// The constant buffer with two vectors for each stage: the bump matrix (00, 01, 10, 11), and the
/// luminance's scale and offset.
const BUMP_BUFFER: u32 = 3;

#[derive(Clone, Copy)]
struct Sampler {
    image: VariableId,
    sampler: VariableId,
    dimension: Dimension,
}

#[derive(Default)]
pub(super) struct Samplers {
    declared: [Option<Sampler>; SAMPLERS],
    bump_buffer: Option<VariableId>,
}

/// Whether it is one of the instructions of `ps_1_x` that belong to a texture stage.
pub(super) fn is_addressing(opcode: Opcode) -> bool {
    use Opcode::*;
    (TexCoord..=TexM3x3VSpec).contains(&opcode) || (TexReg2Rgb..=TexDepth).contains(&opcode) || opcode == Bem
}

fn bound(kind: ResourceKind, register: u32) -> Resource {
    Resource {
        kind,
        register: ir::Register { index: Some(register), space: 0, explicit: true },
        ..Resource::default()
    }
}

impl Samplers {
    pub(super) fn declare(
        module: &mut Module,
        program: &Program,
        table: Option<&ConstantTable>,
        undeclared: &[Dimension],
    ) -> Result<Self> {
        let mut dimensions = [None; SAMPLERS];
        if program.version.is_pixel() && program.version.model.0 == 1 {
            dimensions.iter_mut().zip(undeclared).for_each(|(slot, &dimension)| *slot = Some(dimension));
        }
        each_declaration(program, &[Opcode::Dcl], |declaration, Destination { register, .. }| {
            if register.file == File::Sampler {
                let slot = dimensions.get_mut(usize::from(register.index));
                *slot.ok_or_else(|| invalid("there are only 16 samplers"))? =
                    Some(match declaration.texture_type() {
                        Some(TextureType::Cube) => Dimension::Cube,
                        Some(TextureType::Volume) => Dimension::Three,
                        _ => Dimension::Two,
                    });
            }
            Ok(())
        })?;
        let declared = std::array::from_fn(|number| {
            let (dimension, name) = (dimensions[number]?, name(table, number as u16));
            let data = module.data.intern(Data::Opaque);
            let mut add =
                |resource: Resource| module.add_variable(&name, data, Storage::Resource(resource.into()));
            let sampler = add(bound(ResourceKind::Sampler, number as u32));
            let (image, paired_sampler) = (Image { dimension, lanes: 4, ..Image::default() }, Some(sampler));
            let image = add(Resource { image, paired_sampler, ..bound(ResourceKind::Image, number as u32) });
            Some(Sampler { image, sampler, dimension })
        });
        Ok(Self { declared, bump_buffer: None })
    }
}

fn name(table: Option<&ConstantTable>, number: u16) -> String {
    let samplers =
        table.iter().flat_map(|table| &table.constants).filter(|each| each.set == RegisterSet::Sampler);
    match samplers
        .filter_map(|each| Some((each, number.checked_sub(each.register)?)))
        .find(|found| found.1 < found.0.count)
    {
        Some((constant, element)) if constant.ty.elements > 1 => format!("{}[{element}]", constant.name),
        Some((constant, _)) => constant.name.clone(),
        None => format!("s{number}"),
    }
}

impl Lifter<'_> {
    /// The `texld` family of models 2 and 3.
    pub(super) fn lookup(&mut self, instruction: &Instruction) -> Result<Value> {
        let (sampler, mut location) = (&instruction.sources[1], self.read(&instruction.sources[0])?);
        require(sampler.register.file == File::Sampler, "the second source must be a sampler")?;
        let declared = self.sampler(sampler.register.index)?;
        let (w, none) = (self.builder.lane(location, 3), Value::NONE);
        let (op, extras): (Op, &[Value]) = match (instruction.opcode, instruction.get()) {
            (Opcode::TexLdl, _) => (Op::SampleLevel, &[w]),
            (Opcode::TexLdd, _) => {
                let (across, down) =
                    (self.read(&instruction.sources[2])?, self.read(&instruction.sources[3])?);
                let [across, down] =
                    [across, down].map(|slope| self.builder.truncate(slope, declared.dimension.axes()));
                (Op::SampleGradient, &[across, down, none])
            }
            (_, Some(Lookup::Bias)) => (Op::Sample, &[w, none]),
            (_, Some(Lookup::Project)) => {
                let divisor = self.builder.splat(w, 4);
                location = self.builder.binary(Op::FDiv, location, divisor);
                (Op::Sample, &[none; 2])
            }
            _ => (Op::Sample, &[none; 2]),
        };
        let texel = self.sample(declared, op, location, extras);
        Ok(self.builder.swizzle(texel, &sampler.swizzle.lanes()))
    }

    /// `ps_1_x` tests three lanes, and of the coordinate even where `t#` holds a result.
    pub(super) fn kill(&mut self, instruction: &Instruction, operand: Destination) -> Result<()> {
        let Destination { register, mask, .. } = operand;
        let value = if register.file == File::TEXTURE {
            self.coordinate(register.index)
        } else {
            self.read(&register.whole())
        }?;
        let mask = if self.state.version.model.0 == 1 { 0b111 } else { mask };
        require(mask != 0, "`texkill` tests no lane")?;
        let mut is_negative = self.builder.with_float(Op::FLt, value, 0.0);
        if let Some(predicate) = &instruction.predicate {
            let applies = self.read_condition(predicate)?;
            is_negative = self.builder.binary(Op::And, is_negative, applies);
        }
        let tested = self.builder.shuffle(crate::lanes_of(mask).map(|lane| (is_negative, lane)));
        let any = self.builder.unary(Op::Any, tested);
        self.builder.effect(Op::Discard, &[any], Detail::None);
        Ok(())
    }

    /// The destination's number is the stage: the sampler and, before `ps_1_4`, the coordinate.
    pub(super) fn address_texture(
        &mut self,
        instruction: &Instruction,
        destination: Destination,
    ) -> Result<Option<Value>> {
        use Opcode::*;
        let (opcode, stage) = (instruction.opcode, destination.register.index);
        require(stage < STAGES, "there are only six texture stages")?;
        let is_late = self.state.version.model >= Model(1, 4);
        require(
            matches!(opcode, Tex | TexCoord) || is_late == matches!(opcode, Bem | TexDepth),
            "this model lacks it",
        )?;
        let sources =
            instruction.sources.iter().map(|source| self.read(source)).collect::<Result<Values>>()?;
        let location = match (opcode, &sources[..]) {
            (TexCoord, &[coordinate]) => return Ok(Some(coordinate)),
            (TexCoord, _) => {
                let coordinate = self.coordinate(stage)?;
                let (color, one) =
                    (self.builder.unary(Op::Saturate, coordinate), self.builder.float(VECTOR, 1.0));
                return Ok(Some(self.builder.blend(one, color, 0b111)));
            }
            (TexDepth, _) => {
                return self.read(&destination.register.whole()).and_then(|pair| self.write_depth(pair));
            }
            (Bem, &[base, slope]) => return Ok(Some(self.perturb(stage, base, slope))),
            (Tex, []) => self.coordinate(stage)?,
            (Tex | TexReg2Rgb, _) => sources[0],
            (TexReg2Ar, _) => self.builder.swizzle(sources[0], &[3, 0, 0, 0]),
            (TexReg2Gb, _) => self.builder.swizzle(sources[0], &[1, 2, 2, 2]),
            (TexBem | TexBemL, _) => {
                self.coordinate(stage).map(|base| self.perturb(stage, base, sources[0]))?
            }
            // A `pad` leaves its product in its register, for the instruction that ends the matrix.
            (TexDp3 | TexM3x2Pad | TexM3x3Pad, _) => {
                return self.coordinate(stage).map(|row| Some(self.dot(row, sources[0], 3)));
            }
            (TexDp3Tex, _) => self.matrix_product(stage, 1, sources[0])?,
            (TexM3x2Tex, _) => self.matrix_product(stage, 2, sources[0])?,
            (TexM3x2Depth, _) => {
                return self.matrix_product(stage, 2, sources[0]).and_then(|pair| self.write_depth(pair));
            }
            (TexM3x3, _) => return self.matrix_product(stage, 3, sources[0]).map(Some),
            (TexM3x3Tex, _) => self.matrix_product(stage, 3, sources[0])?,
            _ => self.reflection(stage, &sources)?,
        };
        let texel = self.sample(self.sampler(stage)?, Op::Sample, location, &[Value::NONE; 2]);
        if opcode != TexBemL {
            return Ok(Some(texel));
        }
        let luminance = self.bump_state(2 * stage + 1);
        let [blue, scale, offset] = [(sources[0], 2), (luminance, 0), (luminance, 1)]
            .map(|(vector, lane)| self.builder.swizzle(vector, &[lane; 4]));
        let brightness = self.mad(blue, scale, offset);
        Ok(Some(self.builder.binary(Op::FMul, texel, brightness)))
    }

    /// The products of the last `rows` stages, then zeros, and one in `w`.
    fn matrix_product(&mut self, stage: u16, rows: u16, vector: Value) -> Result<Value> {
        let first =
            (stage + 1).checked_sub(rows).ok_or_else(|| invalid("the matrix starts before stage 0"))?;
        let mut lanes = [0.0, 0.0, 0.0, 1.0].map(|number| (self.builder.float(Type::F32, number), 0));
        for (lane, padded) in lanes.iter_mut().zip(first..stage) {
            lane.0 = self.load(Register::new(File::TEXTURE, padded));
        }
        let row = self.coordinate(stage)?;
        lanes[usize::from(rows) - 1].0 = self.dot(row, vector, 3);
        Ok(self.builder.shuffle(lanes))
    }

    /// The eye's ray is the second source, or else the `w` of the matrix's rows.
    fn reflection(&mut self, stage: u16, sources: &[Value]) -> Result<Value> {
        let normal = self.matrix_product(stage, 3, sources[0])?;
        let eye = match sources.get(1) {
            Some(&eye) => eye,
            None => {
                let rows =
                    [self.coordinate(stage - 2)?, self.coordinate(stage - 1)?, self.coordinate(stage)?];
                self.builder.shuffle([0, 1, 2, 2].map(|row| (rows[row], 3)))
            }
        };
        let (along, square) = (self.dot(normal, eye, 3), self.dot(normal, normal, 3));
        let builder = &mut self.builder;
        let share = builder.binary(Op::FDiv, along, square);
        let twice = builder.with_float(Op::FMul, share, 2.0);
        let (twice, away) = (builder.splat(twice, 4), builder.unary(Op::FNeg, eye));
        Ok(self.mad(twice, normal, away))
    }

    /// The depth is `x / y`.
    fn write_depth(&mut self, pair: Value) -> Result<Option<Value>> {
        self.require_output(Register::DEPTH)?;
        let [dividend, divisor] = [0, 1].map(|lane| self.builder.swizzle(pair, &[lane; 4]));
        let depth = self.quotient_or_one(dividend, divisor);
        let depth = self.builder.unary(Op::Saturate, depth);
        self.store(Register::DEPTH, depth, 0xf);
        Ok(None)
    }

    /// Adds the stage's bump matrix times `slope.xy` to `base.xy`.
    fn perturb(&mut self, stage: u16, base: Value, slope: Value) -> Value {
        let matrix = self.bump_state(2 * stage);
        let moved = [0, 1].into_iter().fold(base, |sum, row| {
            let column = self.builder.swizzle(matrix, &[2 * row, 2 * row + 1, 0, 0]);
            let amount = self.builder.swizzle(slope, &[row; 4]);
            self.mad(column, amount, sum)
        });
        self.builder.blend(base, moved, 0b11)
    }

    fn bump_state(&mut self, index: u16) -> Value {
        let module = &mut *self.builder.module;
        let buffer = *self.state.samplers.bump_buffer.get_or_insert_with(|| {
            let (element, length) = (module.data.leaf(VECTOR), 2 * u32::from(STAGES));
            let data = module.data.intern(Data::Array { element, length, stride: 16, matrix: false });
            let resource = Resource { size: 16 * length, ..bound(ResourceKind::ConstantBuffer, BUMP_BUFFER) };
            module.add_variable("$BumpEnvironment", data, Storage::Resource(resource.into()))
        });
        let index = self.builder.u32(index.into());
        self.builder.load(VECTOR, buffer, &[index])
    }

    fn sampler(&self, number: u16) -> Result<Sampler> {
        let declared = self.state.samplers.declared.get(usize::from(number)).copied().flatten();
        declared.ok_or_else(|| invalid(format!("`s{number}` is not declared")))
    }

    /// `extras` are the op's operands after the reference.
    fn sample(&mut self, sampler: Sampler, op: Op, location: Value, extras: &[Value]) -> Value {
        let coordinate = self.builder.truncate(location, sampler.dimension.axes());
        let first = [sampler.image.into(), sampler.sampler.into(), coordinate, Value::NONE, Value::NONE];
        self.builder.emit(op, VECTOR, &[&first, extras].concat(), Detail::None)
    }
}
