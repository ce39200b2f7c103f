//! `texld` and its kin, which take a level, a bias or a divisor in the coordinate's fourth lane.

use prismc_base::Result;
use prismc_d3d::d3dbc::{File, Lookup, Opcode, Register, TextureType};
use prismc_ir::{Dimension, Instruction, Op, Value};

use super::Selector;
use crate::d3dbc::operator::Operator;
use crate::machine::{Kind, Lane, Reading, Source, Vector};

impl Selector<'_> {
    pub(super) fn sample(
        &mut self,
        instruction: &Instruction,
        operands: &[Value],
        live: u8,
    ) -> Result<Vector> {
        let &[image, sampler, coordinate, offset, reference, ref rest @ ..] = operands else {
            unreachable!("a sample has more")
        };
        let (limits, sampler) = (self.limits, self.sampler(image, sampler)?);
        let is_zero = |value: Value| !value.is_present() || self.module.constants.splat(value) == Some(0);
        let has_clamp = instruction.op != Op::SampleLevel && rest[rest.len() - 1].is_present();
        if !is_zero(offset) || has_clamp || reference.is_present() && !limits.is_level_9() {
            return Err(self.lacks("samples with an offset, a clamp or a comparison"));
        }
        if instruction.op == Op::Sample && self.lacks_neighbours(coordinate) {
            let error = self.error(
                3570,
                "a sample needs derivatives, which it can't take where pixels leave a loop apart",
            );
            return Err(
                error.with_help("give it a level, as with `tex2Dlod`, or give the loop a constant bound")
            );
        }

        let whole = |lanes: Vector| Source::from(lanes).read(Reading::Whole);
        let (mut lanes, mut gradients) = (self.widened(coordinate), Vec::new());
        let (operator, fourth): (Operator, _) = match instruction.op {
            // A feature level's comparison reads the first level.
            _ if reference.is_present() => {
                lanes.push(self.scalar(reference));
                (Opcode::Tex.into(), None)
            }
            Op::SampleLevel if limits.model() == 3 => (Opcode::TexLdl.into(), Some(self.scalar(rest[0]))),
            Op::SampleGradient if limits.has_derivatives => {
                gradients.extend(rest[..2].iter().map(|&gradient| whole(self.widened(gradient))));
                (Opcode::TexLdd.into(), None)
            }
            Op::Sample if !is_zero(rest[0]) => {
                (Operator::with(Opcode::Tex, Lookup::Bias), Some(self.scalar(rest[0])))
            }
            Op::Sample if let Some((dividend, divisor)) = self.projection(coordinate) => {
                lanes = self.widened(dividend);
                (Operator::with(Opcode::Tex, Lookup::Project), Some(divisor))
            }
            Op::Sample => (Opcode::Tex.into(), None),
            _ => return Err(self.lacks("samples at a given level or with given gradients")),
        };
        if let Some(fourth) = fourth {
            (lanes.len()..3).for_each(|_| lanes.push(Lane::Unused));
            lanes.push(fourth);
        }
        let coordinate = if limits.model() < 3 { self.code.repeat(lanes) } else { lanes };
        let sources: Vec<_> = [whole(coordinate), sampler.into()].into_iter().chain(gradients).collect();
        // Like FXC, it never masks the result. One that is read whole may go straight to an output.
        let kind = if live == 0xf && limits.model() == 3 { Kind::Value } else { Kind::Whole };
        let texel = self.code.compute(operator, kind, 4, &sources);
        Ok(texel.iter().copied().take(instruction.ty.lanes.into()).collect::<Vector>().masked(live))
    }

    /// A texture of one axis has two.
    fn widened(&self, coordinate: Value) -> Vector {
        let lanes = self.lanes(coordinate, 0xf);
        if lanes.len() == 1 { lanes.pick(&[0, 0]) } else { lanes }
    }

    /// Where pixels may go different ways, Direct3D takes derivatives only of inputs.
    pub(super) fn lacks_neighbours(&self, value: Value) -> bool {
        let is_input =
            |lane| self.code.register(lane).is_some_and(|fixed| fixed.register.file == File::Input);
        self.flow.dynamic_depth > 0 && !self.lanes(value, 0xf).used().all(is_input)
    }

    /// A coordinate whose lanes are all divided by one number.
    fn projection(&self, coordinate: Value) -> Option<(Value, Lane)> {
        let &[dividend, divisor] = self.function.operands_if(coordinate, Op::FDiv)? else { return None };
        let (divisors, dividends) = (self.lanes(divisor, 0xf), self.lanes(dividend, 0xf));
        // Otherwise gathering the lanes would cost what the division does.
        let is_together = dividends.iter().all(|lane| lane.bank() == divisors[0].bank());
        (is_together && divisors.iter().all(|&lane| lane == divisors[0])).then_some((dividend, divisors[0]))
    }

    /// Declares the sampler, and gives its channels.
    fn sampler(&mut self, image: Value, sampler: Value) -> Result<Vector> {
        let [image, sampler] =
            [image, sampler].map(|handle| self.function.resource(handle).expect("handles trace"));
        let resource = |id| self.module.variables[id].resource().expect("a handle is a resource's");
        let texture = match resource(image.variable).image {
            image if image.arrayed => return Err(self.lacks("arrays of layers")),
            image if image.dimension == Dimension::Cube => TextureType::Cube,
            image if image.dimension == Dimension::Three => TextureType::Volume,
            _ => TextureType::Two,
        };
        let Some(element) = sampler.index.map_or(Some(0), |index| self.module.constants.splat(index)) else {
            return Err(self.error(3512, "the index into an array of samplers must be a constant"));
        };
        let index = resource(sampler.variable)
            .register
            .index
            .expect("what is used has a register")
            .saturating_add(element as u32);
        if index >= self.limits.samplers {
            return Err(self
                .limits
                .exceeded(
                    self.code.position,
                    "samplers or more",
                    self.limits.samplers,
                    index.saturating_add(1),
                )
                .with_code(4510));
        }
        self.samplers[index as usize] = Some(texture);
        Ok(self.fixed(Register::new(File::Sampler, index as u16), None))
    }
}
