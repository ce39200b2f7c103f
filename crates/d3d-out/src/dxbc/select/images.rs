//! Textures and typed buffers. A resource is a source whose lanes are the channels that are read.

use prismc_base::{Diagnostic, Model, Result};
use prismc_d3d::Features;
use prismc_d3d::code::{CountType, File, Opcode, SizeType};
use prismc_ir::{Dimension, Flags, Number, Op, Resource, Type, Value};
use smallvec::SmallVec;

use super::{Selector, Site, lanes_of};
use crate::dxbc::bindings::Use;
use crate::dxbc::operator::{Operator, Register};
use crate::machine::{Kind, Lane, Reading, Source, Vector};

type Sources = SmallVec<[Source; 6]>;

impl<'m> Selector<'_, 'm> {
    pub(super) fn sample(&mut self, site: Site<'_>) -> Result<Vector> {
        use Opcode::*;
        let &[image, sampler, coordinate, offset, reference, ref rest @ ..] = site.operands else {
            unreachable!("it has these operands")
        };
        let mut sources = self.sampling(image, sampler, coordinate, site.ty.lanes)?;
        self.note_reference(sampler, reference)?;
        let (opcodes, clamp) = match (site.op, reference.is_present(), rest) {
            (Op::Sample, false, &[Value::NONE, clamp]) => ([Sample, SampleClampFeedback], Some(clamp)),
            (Op::Sample, true, &[Value::NONE, clamp]) => {
                sources.push(self.float(reference));
                ([SampleC, SampleCClampFeedback], Some(clamp))
            }
            (Op::Sample, false, &[bias, clamp]) => {
                sources.push(self.float(bias));
                ([SampleB, SampleBClampFeedback], Some(clamp))
            }
            (Op::SampleLevel, false, &[level]) => {
                sources.push(self.float(level));
                ([SampleL, SampleLFeedback], None)
            }
            (Op::SampleLevel, true, &[level]) if self.scalar(level) == Lane::Literal(0) => {
                sources.push(self.float(reference));
                ([SampleCLz, SampleCLzFeedback], None)
            }
            (Op::SampleGradient, false, &[x, y, clamp]) => {
                sources.extend([self.whole(x), self.whole(y)]);
                ([SampleD, SampleDClampFeedback], Some(clamp))
            }
            _ => return Err(self.lacks("comparing sample with a bias, gradients or a level but the first")),
        };
        let Some(texel_offset) = self.immediate_offset(offset) else {
            let message = "a texel offset must be from -8 to 7";
            return Err(Diagnostic::error(self.code.position, message).with_code(3582));
        };
        let [plain, extended] = opcodes.map(|opcode| Operator { texel_offset, ..opcode.into() });
        let lowest = clamp.map(|it| if it.is_present() { self.float(it) } else { Lane::Literal(0).into() });
        let all: Sources = sources.iter().copied().chain(lowest).collect();
        if site.flags.contains(Flags::SPARSE) {
            self.read_status(site, Operator { second: true, ..extended }, &all);
        }
        let is_clamped = clamp.is_some_and(Value::is_present);
        let (operator, sources) = if is_clamped { (extended, all) } else { (plain, sources) };
        Ok(self.code.compute(operator, Kind::Value, site.ty.lanes.into(), &sources))
    }

    pub(super) fn gather(&mut self, site: Site<'_>, channel: u8) -> Result<Vector> {
        use Opcode::*;
        let &[image, sampler, coordinate, offset, reference] = site.operands else {
            unreachable!("it has five")
        };
        if channel > 0 && self.model() < Model(5, 0) {
            return Err(self.lacks("gather of any channel but the first"));
        }
        let mut sources = self.sampling(image, sampler, coordinate, 4)?;
        self.note_reference(sampler, reference)?;
        sources[2] = Lane::Fixed(self.resource(sampler, Use::Sampler)?, channel).into();
        sources.extend(reference.is_present().then(|| self.float(reference)));
        let immediate = self.immediate_offset(offset);
        if immediate.is_none() {
            sources.insert(1, self.whole(offset));
        }
        let opcodes = match (immediate, reference.is_present()) {
            (Some(_), false) => [Gather4, Gather4Feedback],
            (Some(_), true) => [Gather4C, Gather4CFeedback],
            (None, false) => [Gather4Po, Gather4PoFeedback],
            (None, true) => [Gather4PoC, Gather4PoCFeedback],
        };
        Ok(self.read_texel(site, opcodes, immediate, &sources))
    }

    pub(super) fn image_load(&mut self, site: Site<'_>) -> Result<Vector> {
        use Opcode::*;
        let &[handle, coordinate, offset, extra] = site.operands else { unreachable!("it has four") };
        let &Resource { image, writable, .. } = self.declaration(handle);
        let (mut coordinate, immediate) = (self.lanes(coordinate, 0xf), self.immediate_offset(offset));
        if immediate.is_none() {
            let offset = self.lanes(offset, 0xf);
            let moved =
                self.apply(Opcode::IAdd, [coordinate[..offset.len()].iter().copied().collect(), offset]);
            coordinate[..offset.len()].copy_from_slice(&moved);
        }
        let extra = if extra.is_present() { self.scalar(extra) } else { Lane::Literal(0) };
        if !writable && !image.multisampled && image.dimension != Dimension::Buffer {
            coordinate =
                (0..3).map(|at| coordinate.get(at).copied().unwrap_or_default()).chain([extra]).collect();
        }
        let texel = lanes_of(self.resource(handle, Use::Data)?, 0, 4);
        let mut sources = Sources::from_slice(&[Source::from(coordinate).read(Reading::Whole), texel.into()]);
        let opcodes = if writable {
            if image.lanes > 1 || matches!(image.texel, Number::Unorm | Number::Snorm | Number::Double) {
                self.interface.features |= Features::TYPED_UAV_LOAD_FORMATS;
            }
            [LdUavTyped, LdUavTypedFeedback]
        } else if image.multisampled {
            sources.push(extra.into());
            [LdMs, LdMsFeedback]
        } else {
            [Ld, LdFeedback]
        };
        Ok(self.read_texel(site, opcodes, immediate, &sources))
    }

    pub(super) fn image_store(&mut self, site: Site<'_>) -> Result<Vector> {
        let &[handle, coordinate, _, texel] = site.operands else { unreachable!("it has four") };
        let mut texel = self.lanes(texel, 0xf);
        let image = self.declaration(handle).image;
        if image.texel != Number::Double && image.lanes > 0 {
            texel = texel.masked((1 << image.lanes) - 1);
            // A view may have more channels than the type. As in FXC, they get the first, as a swizzle gives them anyway.
            if texel.used().all(|lane| matches!(lane, Lane::Literal(_))) {
                texel = texel.iter().map(|&lane| if lane.is_used() { lane } else { texel[0] }).collect();
            }
        }
        let (image, sources) = (self.resource(handle, Use::Data)?, [self.whole(coordinate), texel.into()]);
        self.code.write(Opcode::StoreUavTyped.into(), lanes_of(image, 0, 4), &sources);
        Ok(Vector::default())
    }

    pub(super) fn query(&mut self, site: Site<'_>) -> Result<Vector> {
        let (handle, count) = (site.operands[0], site.ty.lanes);
        let image = if handle.is_present() { self.declaration(handle).image } else { Default::default() };
        let place = match handle {
            Value::NONE => self.place(Register::new(File::Rasterizer, &[])),
            _ => self.resource(handle, Use::Data)?,
        };
        let (lanes, size) = (lanes_of(place, 0, count), Operator::new(Opcode::ResInfo).with(SizeType::Uint));
        let second = site.operands.get(1).filter(|value| value.ty() == Type::I32);
        let second = Source::from(second.map_or(Lane::Literal(0), |&value| self.scalar(value)));
        let (operator, sources): (Operator, &[Source]) = match site.op {
            Op::QueryLevel => {
                (Opcode::Lod.into(), &self.sampling(handle, site.operands[1], site.operands[2], 2)?)
            }
            Op::ImageSize if image.dimension == Dimension::Buffer => {
                (Opcode::BufInfo.into(), &[lanes.into()])
            }
            Op::ImageSize => (size, &[second, lanes.into()]),
            Op::ImageLevels => (size, &[second, lanes_of(place, 3, 1).into()]),
            Op::ImageSamples if image.samples > 0 => return Ok(Lane::Literal(image.samples).into()),
            Op::ImageSamples => (Operator::new(Opcode::SampleInfo).with(CountType::Uint), &[lanes.into()]),
            _ => (Opcode::SamplePos.into(), &[lanes.into(), second]),
        };
        Ok(self.code.compute(operator, Kind::Value, count.into(), sources))
    }

    pub(super) fn status(&mut self, site: Site<'_>) -> Vector {
        match site.op {
            Op::Status => self.statuses[&site.operands[0].instruction().expect("it is a sparse read")],
            _ => {
                let status = self.scalar(site.operands[0]);
                self.code.compute(Opcode::CheckAccessMapped.into(), Kind::Value, 1, &[status.into()])
            }
        }
    }

    /// Repeats a read for its status alone.
    pub(super) fn read_status(&mut self, site: Site<'_>, operator: Operator, sources: &[Source]) {
        let whole = |it: &Source| if it.reading == Reading::Lanewise { it.read(Reading::Whole) } else { *it };
        let status =
            self.code.compute(operator, Kind::Value, 1, &sources.iter().map(whole).collect::<Sources>());
        self.statuses.insert(site.index, status);
    }

    /// `opcodes` are the read without a status, and with one.
    fn read_texel(
        &mut self,
        site: Site<'_>,
        opcodes: [Opcode; 2],
        offset: Option<[i8; 3]>,
        sources: &[Source],
    ) -> Vector {
        let texel_offset = offset.unwrap_or_default();
        if site.flags.contains(Flags::SPARSE) {
            self.read_status(site, Operator { texel_offset, ..Operator::second(opcodes[1]) }, sources);
        }
        self.code.compute(Operator { texel_offset, ..opcodes[0].into() }, Kind::Value, 4, sources)
    }

    /// The coordinate, so many channels of the texture, and the sampler.
    fn sampling(&mut self, image: Value, sampler: Value, coordinate: Value, channels: u8) -> Result<Sources> {
        let coordinate = self.code.floats(self.lanes(coordinate, 0xf)).read(Reading::Whole);
        let (image, sampler) =
            (lanes_of(self.resource(image, Use::Data)?, 0, channels), self.resource(sampler, Use::Sampler)?);
        Ok(Sources::from_slice(&[coordinate, image.into(), Lane::Fixed(sampler, 0).into()]))
    }

    /// A sampler that is given a reference has to be declared as one that compares.
    fn note_reference(&mut self, sampler: Value, reference: Value) -> Result<()> {
        if reference.is_present() {
            let (number, ..) = self.binding(sampler, Use::Sampler)?;
            self.interface.bindings.note_comparison(number);
        }
        Ok(())
    }

    fn float(&self, value: Value) -> Source {
        self.code.floats(self.lanes(value, 1)).read(Reading::Scalar)
    }

    /// An offset, if an instruction can hold it.
    fn immediate_offset(&self, offset: Value) -> Option<[i8; 3]> {
        let mut immediate = [0; 3];
        let lanes = if offset.is_present() { self.lanes(offset, 0xf) } else { Vector::default() };
        for (texels, lane) in immediate.iter_mut().zip(lanes.iter()) {
            *texels = i8::try_from(lane.literal()? as i32).ok().filter(|texels| (-8..8).contains(texels))?;
        }
        Some(immediate)
    }

    fn declaration(&self, handle: Value) -> &'m Resource {
        let id = self.function.resource(handle).expect("handles trace").variable;
        self.module.variables[id].resource().expect("an image is a resource")
    }
}
