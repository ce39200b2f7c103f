//! Sampling, loading, storing and measuring textures and typed buffers.
//!
//! Only `check_access_mapped` may look at the status of a read. Here the status is the answer to that question,
//! so it passes through registers as any number does.

use prismc_base::{Result, Stage};
use prismc_d3d::Keyword;
use prismc_d3d::code::{CountType, File, Instruction, Opcode, Operand, SizeType};
use prismc_ir::{Builder, Detail, Dimension, Flags, Image, Op, Scalar, Type, Value, Values};

use super::lanes::{self, Lanes};
use super::operands::written;
use super::resources::Shape;
use super::{Lifter, control};
use crate::{invalid, require, unsupported};

/// A source that follows the sampler.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extra {
    Reference,
    Bias,
    Level,
    GradientX,
    GradientY,
    MinimumLevel,
}

pub(super) type Sampling = (Op, &'static [Extra]);

/// `gather4_po` reads this many bits of each offset.
const GATHER_OFFSET_BITS: u64 = 6;

pub(super) fn sampling(opcode: Opcode) -> Option<Sampling> {
    use Extra::*;
    use Opcode::*;
    Some(match opcode {
        Sample => (Op::Sample, &[]),
        SampleClampFeedback => (Op::Sample, &[MinimumLevel]),
        SampleB => (Op::Sample, &[Bias]),
        SampleBClampFeedback => (Op::Sample, &[Bias, MinimumLevel]),
        SampleC => (Op::Sample, &[Reference]),
        SampleCClampFeedback => (Op::Sample, &[Reference, MinimumLevel]),
        SampleL | SampleLFeedback => (Op::SampleLevel, &[Level]),
        SampleCLz | SampleCLzFeedback => (Op::SampleLevel, &[Reference]),
        SampleD => (Op::SampleGradient, &[GradientX, GradientY]),
        SampleDClampFeedback => (Op::SampleGradient, &[GradientX, GradientY, MinimumLevel]),
        Gather4 | Gather4Po | Gather4Feedback | Gather4PoFeedback => (Op::Gather, &[]),
        Gather4C | Gather4PoC | Gather4CFeedback | Gather4PoCFeedback => (Op::Gather, &[Reference]),
        _ => return None,
    })
}

/// The mask of an image's coordinate, with the layer.
pub(super) fn coordinate_mask(image: Image) -> u8 {
    (1 << (image.dimension.axes() + u8::from(image.arrayed))) - 1
}

fn axes_mask(image: Image) -> u8 {
    (1 << image.dimension.axes()) - 1
}

fn texel_type(image: Image) -> Type {
    Type::new(image.texel.scalar(), 4)
}

fn has_levels(image: Image, operand: &Operand) -> bool {
    operand.file == File::Resource && !image.multisampled && image.dimension != Dimension::Buffer
}

fn require_fit(fits: bool, instruction: &Instruction) -> Result<()> {
    if fits {
        return Ok(());
    }
    Err(invalid(format!("`{}` can't be used on this kind of resource", instruction.opcode.name())))
}

impl Lifter<'_, '_> {
    pub(super) fn sample(&mut self, instruction: &Instruction, (op, extras): Sampling) -> Result<()> {
        let (first, extra_sources) =
            instruction.sources().split_at(instruction.sources().len() - extras.len());
        let [coordinate, offset @ .., texture, sampler] = first else { unreachable!("its row has them") };
        if op == Op::Sample {
            self.require_stage(Stage::Pixel, instruction)?;
        }
        let (handle, image) = self.image(instruction, texture, &[File::Resource])?;
        let compares = extras.contains(&Extra::Reference);
        let is_flat = image.dimension == Dimension::Two;
        require_fit(
            has_levels(image, texture)
                && (!compares || image.dimension != Dimension::Three && image.texel.scalar().is_float())
                && (op != Op::Gather || is_flat || image.dimension == Dimension::Cube && offset.is_empty()),
            instruction,
        )?;
        let offset = match offset {
            [source] => {
                self.read(source, 0b11, Scalar::I32).map(|raw| self.sign_extend(raw, GATHER_OFFSET_BITS))?
            }
            _ => self.texel_offset(instruction, image),
        };
        let mut given = [Value::NONE; 6];
        for (&extra, source) in extras.iter().zip(extra_sources) {
            let mask =
                if matches!(extra, Extra::GradientX | Extra::GradientY) { axes_mask(image) } else { 1 };
            given[extra as usize] = self.read(source, mask, Scalar::F32)?;
        }
        let [reference, bias, level, gradient_x, gradient_y, minimum] = given;
        // FXC writes a zero where the source gave no minimum, and Vulkan needs a feature for any.
        let minimum = if self.builder.known(minimum) == Some(0) { Value::NONE } else { minimum };

        let sampler_handle = self.resource(sampler, &[File::Sampler])?.0;
        let coordinate = self.read(coordinate, coordinate_mask(image), Scalar::F32)?;
        let mut operands = Values::from_slice(&[handle, sampler_handle, coordinate, offset, reference]);
        let mut detail = Detail::None;
        match op {
            Op::Sample => operands.extend([bias, minimum]),
            Op::SampleLevel => operands.push(if compares { self.builder.zero(Type::F32) } else { level }),
            Op::SampleGradient => operands.extend([gradient_x, gradient_y, minimum]),
            _ => detail = Detail::Index(sampler.selection.swizzle()[0].into()),
        }
        let ty = if compares && op != Op::Gather { Type::F32 } else { texel_type(image) };
        self.fetch(instruction, texture, |builder| builder.emit(op, ty, &operands, detail))
    }

    pub(super) fn load_texel(&mut self, instruction: &Instruction) -> Result<()> {
        let [address, resource, sample @ ..] = instruction.sources() else {
            unreachable!("its row has them")
        };
        let is_uav = matches!(instruction.opcode, Opcode::LdUavTyped | Opcode::LdUavTypedFeedback);
        let (handle, image) =
            match self.resource(resource, &[if is_uav { File::Uav } else { File::Resource }])? {
                (handle, Shape::Image(image)) => (handle, image),
                (buffer, Shape::Registers) => {
                    let index = self.read(address, 1, Scalar::I32)?;
                    let register = self.builder.load(Type::new(Scalar::F32, 4), buffer, &[index]);
                    self.write_swizzled(instruction, resource, &lanes::split(register))?;
                    return self.write_mapped(instruction);
                }
                _ => return require_fit(false, instruction),
            };
        require_fit(
            image.dimension != Dimension::Cube && image.multisampled != sample.is_empty(),
            instruction,
        )?;
        let level_or_sample = match sample {
            [sample] => self.read(sample, 1, Scalar::I32)?,
            _ if has_levels(image, resource) => self.read(address, 0b1000, Scalar::I32)?,
            _ => Value::NONE,
        };
        let coordinate = self.read(address, coordinate_mask(image), Scalar::I32)?;
        let offset = if is_uav { Value::NONE } else { self.texel_offset(instruction, image) };
        let operands = [handle, coordinate, offset, level_or_sample];
        self.fetch(instruction, resource, |builder| {
            builder.emit(Op::ImageLoad, texel_type(image), &operands, Detail::None)
        })
    }

    pub(super) fn store_texel(&mut self, instruction: &Instruction) -> Result<()> {
        let (handle, image) = self.image(instruction, &instruction.operands[0], &[File::Uav])?;
        let coordinate = self.read(&instruction.operands[1], coordinate_mask(image), Scalar::I32)?;
        let texel = self.read(&instruction.operands[2], 0xf, image.texel.scalar())?;
        self.builder.effect(Op::ImageStore, &[handle, coordinate, Value::NONE, texel], Detail::None);
        Ok(())
    }

    /// Writes what `read` builds and, where there is a second destination, its status.
    fn fetch(
        &mut self,
        instruction: &Instruction,
        resource: &Operand,
        read: impl FnOnce(&mut Builder<'_>) -> Value,
    ) -> Result<()> {
        let feedback = feedback(instruction);
        let texel = self.builder.with_flags(feedback.map_or(Flags::empty(), |_| Flags::SPARSE), read);
        let status = feedback.map(|_| {
            let status = self.builder.emit(Op::Status, Type::I32, &[texel], Detail::None);
            self.builder.emit(Op::IsResident, Type::BOOL, &[status], Detail::None)
        });
        let whole: Lanes = (0..4).map(|lane| (texel, lane % texel.ty().lanes)).collect();
        self.write_swizzled(instruction, resource, &whole)?;
        feedback.zip(status).map_or(Ok(()), |(feedback, status)| self.write_everywhere(feedback, status))
    }

    /// The status of a read that can't tell. Vulkan tells whether memory is mapped only for images.
    pub(super) fn write_mapped(&mut self, instruction: &Instruction) -> Result<()> {
        let mapped = self.builder.bool(true);
        feedback(instruction).map_or(Ok(()), |feedback| self.write_everywhere(feedback, mapped))
    }

    pub(super) fn query(&mut self, instruction: &Instruction) -> Result<()> {
        let sources = instruction.sources();
        let resource = &sources[usize::from(matches!(instruction.opcode, Opcode::ResInfo | Opcode::Lod))];
        let answer = match instruction.opcode {
            Opcode::ResInfo => self.size(instruction, resource)?,
            Opcode::BufInfo => Lanes::from_elem((self.buffer_length(instruction, resource)?, 0), 4),
            Opcode::Lod => {
                self.require_stage(Stage::Pixel, instruction)?;
                let (handle, image) = self.image(instruction, resource, &[File::Resource])?;
                require_fit(has_levels(image, resource), instruction)?;
                let sampler = self.resource(&sources[2], &[File::Sampler])?.0;
                let operands = [handle, sampler, self.read(&sources[0], axes_mask(image), Scalar::F32)?];
                lanes::split(self.builder.emit(
                    Op::QueryLevel,
                    Type::F32.with_lanes(2),
                    &operands,
                    Detail::None,
                ))
            }
            _ => lanes::split(self.ask_about_samples(instruction, resource)?),
        };
        self.write_swizzled(instruction, resource, &answer)
    }

    /// The size at a level, which is zero past the last, and then the count of levels.
    fn size(&mut self, instruction: &Instruction, resource: &Operand) -> Result<Lanes> {
        let (handle, image) = self.image(instruction, resource, &[File::Resource, File::Uav])?;
        require_fit(image.dimension != Dimension::Buffer, instruction)?;
        let level = self.read(&instruction.sources()[0], 1, Scalar::I32)?;
        let builder = &mut self.builder;
        let axes = if image.dimension == Dimension::Cube { 2 } else { image.dimension.axes() };
        let ty = Type::I32.with_lanes(axes + u8::from(image.arrayed));
        let (mut levels, mut size);
        if has_levels(image, resource) {
            levels = builder.emit(Op::ImageLevels, Type::I32, &[handle], Detail::None);
            size = builder.emit(Op::ImageSize, ty, &[handle, level], Detail::None);
            if builder.known(level) != Some(0) {
                let (exists, zero) = (builder.binary(Op::ULt, level, levels), builder.zero(ty));
                size = builder.select(exists, size, zero);
            }
        } else {
            (levels, size) =
                (builder.u32(1), builder.emit(Op::ImageSize, ty, &[handle, Value::NONE], Detail::None));
        }
        let size_type: SizeType = control(instruction)?;
        if size_type != SizeType::Uint {
            [levels, size] = [levels, size].map(|count| builder.convert(Op::UToF, count, Scalar::F32));
        }
        if size_type == SizeType::Reciprocal {
            let reciprocal = builder.unary(Op::Rcp, size);
            size = builder.blend(size, reciprocal, (1 << axes) - 1);
        }
        let mut answer = lanes::split(size);
        answer.resize(3, (builder.zero(levels.ty()), 0));
        answer.push((levels, 0));
        Ok(answer)
    }

    fn buffer_length(&mut self, instruction: &Instruction, resource: &Operand) -> Result<Value> {
        let (handle, shape) = self.resource(resource, &[File::Resource, File::Uav])?;
        match shape {
            Shape::Registers => Err(unsupported("asking for a texture buffer's length is not supported")),
            Shape::Image(image) => {
                require_fit(image.dimension == Dimension::Buffer, instruction)?;
                Ok(self.builder.emit(Op::ImageSize, Type::I32, &[handle, Value::NONE], Detail::None))
            }
            _ => Ok(self.builder.emit(Op::BufferLength, Type::I32, &[handle], Detail::None)),
        }
    }

    /// `sampleinfo` and `samplepos`.
    fn ask_about_samples(&mut self, instruction: &Instruction, resource: &Operand) -> Result<Value> {
        let (handle, has_samples) = if resource.file == File::Rasterizer {
            require(self.stage() == Stage::Pixel, "only a pixel shader can ask the rasterizer")?;
            (Value::NONE, true)
        } else {
            self.image(instruction, resource, &[File::Resource])
                .map(|found| (found.0, found.1.multisampled))?
        };
        if let Some(index) = instruction.sources().get(1) {
            let (operands, ty) = ([handle, self.read(index, 1, Scalar::I32)?], Type::F32.with_lanes(2));
            let builder = &mut self.builder;
            return Ok(if has_samples {
                builder.emit(Op::SamplePosition, ty, &operands, Detail::None)
            } else {
                builder.zero(ty)
            });
        }
        let builder = &mut self.builder;
        let count = if has_samples {
            builder.emit(Op::ImageSamples, Type::I32, &[handle], Detail::None)
        } else {
            builder.u32(1)
        };
        Ok(match control(instruction)? {
            CountType::Uint => count,
            CountType::Float => builder.convert(Op::UToF, count, Scalar::F32),
        })
    }

    fn image(
        &mut self,
        instruction: &Instruction,
        operand: &Operand,
        files: &[File],
    ) -> Result<(Value, Image)> {
        match self.resource(operand, files)? {
            (handle, Shape::Image(image)) => Ok((handle, image)),
            _ => Err(invalid(format!("`{}` needs a typed resource", instruction.opcode.name()))),
        }
    }

    /// Cubes and buffers ignore the instruction's offset.
    fn texel_offset(&mut self, instruction: &Instruction, image: Image) -> Value {
        let offset = instruction.texel_offset.unwrap_or_default().map(|texels| texels as u32);
        let offset = &offset[..image.dimension.axes().into()];
        if matches!(image.dimension, Dimension::Cube | Dimension::Buffer)
            || offset.iter().all(|&texels| texels == 0)
        {
            return Value::NONE;
        }
        lanes::constant(&mut self.builder, offset, Scalar::I32)
    }
}

/// Where the status of a read goes, if anywhere.
fn feedback(instruction: &Instruction) -> Option<&Operand> {
    instruction.destinations().get(1).filter(|status| written(status).is_some())
}
