//! What a stage has to declare, and how much it may.

use prismc_base::{Model, Result, Stage};
use prismc_ir::{Builtin, Packing};

use super::super::{Lowering, error};
use super::semantics::{Boundary, Standing};
use super::settings::factors;
use super::{Element, MOST_STREAMS};
use crate::tree::{Entry, Topology};

const MOST_DISTANCES: u32 = 8;
const MOST_EMITTED_SCALARS: u32 = 1024;

impl Lowering<'_> {
    pub(super) fn check_interface(&self, entry: &Entry) -> Result<()> {
        let (settings, span) = (&self.builder.module.settings, self.program[entry.function].span);
        let elements = &self.interface.elements;
        let having = |builtins: &'static [Builtin], at: Boundary| {
            let has = move |element: &&Element| {
                self.varying(element).builtin.is_some_and(|found| builtins.contains(&found))
            };
            elements.iter().filter(move |element| at.contains(element.site.boundary)).filter(has)
        };
        let stage = self.dialect.profile.stage;
        if stage == Stage::Geometry && settings.input_primitive.is_none() {
            return Err(error(
                3514,
                span,
                "a geometry shader needs an input primitive, as in `triangle Vertex input[3]`",
            ));
        }
        if let Some(function) = entry.patch_constant_function {
            let [outer, inner] = factors(entry.domain.expect("a hull shader has a domain"));
            let count = |builtins| having(builtins, Boundary::PATCH_OUT).count();
            if count(&[Builtin::TessFactor]) != outer || count(&[Builtin::InsideTessFactor]) != inner {
                let message = format!(
                    "this domain needs {outer} of `SV_TessFactor` and {inner} of `SV_InsideTessFactor`"
                );
                return Err(error(3502, self.program[function].span, message));
            }
        }
        for side in [Boundary::OUTPUTS, Boundary::OUTPUTS.complement()] {
            let distances = having(&[Builtin::ClipDistance, Builtin::CullDistance], side)
                .filter(|found| found.site.stream == 0);
            if distances.map(|element| u32::from(element.lanes)).sum::<u32>() > MOST_DISTANCES {
                return Err(error(
                    4502,
                    span,
                    format!("there are at most {MOST_DISTANCES} clip and cull distances together"),
                ));
            }
        }
        let depths = &[Builtin::Depth, Builtin::DepthGreaterEqual, Builtin::DepthLessEqual];
        if let Some(second) = having(depths, Boundary::PIXEL_OUT).nth(1) {
            return Err(error(4503, second.span, "a pixel has only one depth"));
        }
        if self.is_strict() && self.dialect.profile.model >= Model(4, 0) {
            self.check_direct3d_limits(entry)?;
        }
        Ok(())
    }

    /// Checks a stream that the code uses.
    pub(super) fn check_stream(&self, number: u32) -> Result<()> {
        let is_points = |number: u32| self.interface.streams[number as usize].0 == Topology::Point;
        let complaint = match number {
            0 => return Ok(()),
            MOST_STREAMS.. => "a geometry shader has at most four streams",
            _ if self.dialect.profile.model < Model(5, 0) => "a second stream needs model 5",
            _ if !is_points(0) || !is_points(number) && self.dialect.profile.model >= Model(6, 0) => {
                "several streams must all be of points"
            }
            _ => return Ok(()),
        };
        Err(error(3514, self.builder.position, complaint))
    }

    fn check_direct3d_limits(&self, entry: &Entry) -> Result<()> {
        let (elements, model) = (&self.interface.elements, self.dialect.profile.model);
        let mut has_generated = false;
        for element in elements {
            let is_narrow = model == Model(4, 0)
                && (Boundary::VERTEX_IN | Boundary::VERTEX_OUT).contains(element.site.boundary);
            let most = if is_narrow { 16 } else { 32 };
            if self.varying(element).register.is_some_and(|register| register.row >= most) {
                return Err(error(4571, element.span, format!("this signature has only {most} registers")));
            }
            if element.site.boundary == Boundary::PIXEL_IN && self.dialect.is_fxc() {
                if has_generated && element.standing == Standing::Packed {
                    return Err(error(
                        4576,
                        element.span,
                        "this input must come before those that the system generates",
                    ));
                }
                has_generated |= element.standing == Standing::Generated;
            }
            if element.scalar.bits() > 32 {
                return Err(error(
                    4576,
                    element.span,
                    "a value that passes between stages can't have 64 bits",
                ));
            }
        }
        // The streams share their registers.
        let mut lanes = [0u8; 32];
        for element in elements.iter().filter(|element| element.site.boundary == Boundary::GEOMETRY_OUT) {
            if let Some(Packing { row, lane }) = self.varying(element).register {
                lanes[row as usize] |= ((1 << element.lanes) - 1) << lane;
            }
        }
        let scalars: u32 = lanes.iter().map(|mask| mask.count_ones()).sum();
        if scalars * entry.max_vertex_count.unwrap_or(0) > MOST_EMITTED_SCALARS {
            let message = format!("a geometry shader emits at most {MOST_EMITTED_SCALARS} scalars");
            return Err(error(8000, self.program[entry.function].span, message));
        }
        Ok(())
    }
}
