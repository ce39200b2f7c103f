//! `ProcessTriTessFactorsAvg` and its kin, which clamp and round as the partitioning asks.

use prismc_base::Result;
use prismc_ir::{Builder, Op, Partitioning, Scalar, Value, Values};

use super::Call;
use crate::intrinsics::{Inside, Tessellation};
use crate::lower::Lowering;

pub(super) fn process(cx: &mut Lowering, call: &Call, kind: Tessellation) -> Result<()> {
    let partitioning = cx.builder.module.settings.partitioning.unwrap_or(Partitioning::Integer);
    let mut factors = Factors { builder: &mut cx.builder, partitioning };
    let (edges, scale) = (call.inputs[0].leaves[0], call.inputs[1].leaves[0]);
    let inside = match kind {
        Tessellation::Isoline => None,
        Tessellation::Triangle(rule) => Some(factors.inside(edges, scale, rule)),
        Tessellation::Quad(rule) => {
            let inside = factors.inside(edges, scale, rule);
            Some(factors.builder.splat(inside, 2))
        }
        Tessellation::QuadAxes(rule) => Some(factors.inside_of_axes(edges, scale, rule)),
    };
    let mut results: Values = [edges, inside.unwrap_or(scale)].map(|factor| factors.round(factor))[..].into();
    results.extend(inside);
    call.outputs.iter().zip(results).try_for_each(|(output, result)| output.write(cx, &[result]))
}

struct Factors<'a, 'm> {
    builder: &'a mut Builder<'m>,
    partitioning: Partitioning,
}

impl Factors<'_, '_> {
    fn inside(&mut self, edges: Value, scale: Value, rule: Inside) -> Value {
        let edges = self.builder.with_float(Op::FMax, edges, 1.0);
        let sum = self.builder.reduce(Op::FAdd, edges);
        let average = self.builder.with_float(Op::FDiv, sum, edges.ty().lanes.into());
        let combined = match rule {
            Inside::Average => average,
            Inside::Maximum => self.builder.reduce(Op::FMax, edges),
            Inside::Minimum => self.builder.reduce(Op::FMin, edges),
        };
        let scale = self.builder.unary(Op::Saturate, scale);
        let scaled = self.builder.binary(Op::FMul, combined, scale);
        let clamped = self.clamp(scaled);
        self.replace_small(clamped, average)
    }

    fn inside_of_axes(&mut self, edges: Value, scales: Value, rule: Inside) -> Value {
        let axes = [0, 1].map(|axis| {
            let (edges, scale) =
                (self.builder.swizzle(edges, &[axis, axis + 2]), self.builder.lane(scales, axis));
            self.inside(edges, scale, rule)
        });
        let largest = self.builder.apply(Op::FMax, &axes);
        let axes = axes.map(|factor| self.replace_small(factor, largest));
        self.builder.concatenate(&axes)
    }

    /// Where the count of segments is odd, an inside factor below three gives way to `other`, up to three.
    fn replace_small(&mut self, factor: Value, other: Value) -> Value {
        if self.partitioning != Partitioning::FractionalOdd {
            return factor;
        }
        let is_small = self.builder.with_float(Op::FLt, factor, 3.0);
        let other = self.builder.with_float(Op::FMin, other, 3.0);
        self.builder.select(is_small, other, factor)
    }

    fn clamp(&mut self, factor: Value) -> Value {
        let (least, most) = match self.partitioning {
            Partitioning::FractionalOdd => (1.0, 63.0),
            Partitioning::FractionalEven => (2.0, 64.0),
            Partitioning::Integer | Partitioning::PowerOfTwo => (1.0, 64.0),
        };
        let raised = self.builder.with_float(Op::FMax, factor, least);
        self.builder.with_float(Op::FMin, raised, most)
    }

    fn round(&mut self, factor: Value) -> Value {
        let clamped = self.clamp(factor);
        match self.partitioning {
            Partitioning::Integer => self.builder.unary(Op::Ceil, clamped),
            Partitioning::PowerOfTwo => {
                const FRACTION: u64 = 0x007f_ffff;
                let bits = self.builder.convert(Op::Bitcast, clamped, Scalar::I32);
                let carried = self.builder.with_bits(Op::IAdd, bits, FRACTION);
                let power = self.builder.with_bits(Op::And, carried, !FRACTION);
                self.builder.convert(Op::Bitcast, power, Scalar::F32)
            }
            Partitioning::FractionalOdd | Partitioning::FractionalEven => clamped,
        }
    }
}
