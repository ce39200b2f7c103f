//! Ops that need to know which declaration a value came from, which only inlining reveals.

use prismc_base::{Diagnostic, Error, Model, Position, Result};
use prismc_ir::{
    Builder, Data, Detail, Dimension, Flags, Function, Image, Instruction, Module, Op, Register, Resource,
    ResourceKind, Storage, Value, Values, Variable, VariableId,
};

pub(crate) struct Tracer {
    /// The texture of each sampler that `tex2D` or its kin has used.
    pairs: Vec<(VariableId, VariableId)>,
}

impl Tracer {
    pub(crate) fn new(module: &Module) -> Tracer {
        let mut pairs = Vec::new();
        // A hull shader's two entry points share their textures.
        if module.patch_constants.is_some() {
            for (id, variable) in module.variables.iter() {
                pairs.extend(variable.resource().and_then(|texture| Some((texture.paired_sampler?, id))));
            }
        }
        Tracer { pairs }
    }

    /// Builds the instruction, if it is one that needs tracing.
    #[inline]
    pub(crate) fn trace(
        &mut self,
        builder: &mut Builder<'_>,
        instruction: &Instruction,
        operands: &[Value],
    ) -> Result<Option<Value>> {
        use Op::*;
        match (instruction.op, instruction.detail) {
            (PairedImage, Detail::Dimension(dimension)) => {
                self.paired_image(builder, operands[0], dimension).map(Some)
            }
            (InterpolateCentroid | InterpolateSample | InterpolateOffset | AttributeAtVertex, _)
                if operands[0].variable().is_none() =>
            {
                interpolate(builder, instruction.op, operands).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn paired_image(
        &mut self,
        builder: &mut Builder<'_>,
        sampler: Value,
        dimension: Dimension,
    ) -> Result<Value> {
        let sampler = builder.function.resource(sampler).expect("handles were checked");
        let module = &mut *builder.module;
        let has_dimension = |texture| {
            module.variables[texture].resource().is_some_and(|resource| resource.image.dimension == dimension)
        };
        // Before model 4, each element of an array has a dimension of its own.
        let may_differ = module.profile.model < Model(4, 0) && sampler.index.is_some();
        let textures = self.pairs.iter().filter(|pair| pair.0 == sampler.variable);
        let known = textures.map(|pair| pair.1).find(|&texture| !may_differ || has_dimension(texture));
        let texture = known.unwrap_or_else(|| {
            let mut texture = module.variables[sampler.variable].clone();
            let Resource { count, register, .. } = *texture.resource().expect("a sampler is a resource");
            texture.storage = Storage::Resource(Box::new(Resource {
                kind: ResourceKind::Image,
                count,
                image: Image { dimension, lanes: 4, ..Image::default() },
                register: Register { space: register.space, ..Register::default() },
                paired_sampler: Some(sampler.variable),
                ..Resource::default()
            }));
            self.pairs.push((sampler.variable, module.variables.next_id()));
            module.variables.push(texture)
        });
        let declared = &module.variables[texture];
        if declared.resource().is_some_and(|resource| resource.image.dimension != dimension) {
            return Err(mixed_dimensions(declared, builder.position));
        }
        let Some(index) = sampler.index else { return Ok(texture.into()) };
        let flags = if sampler.non_uniform { Flags::NON_UNIFORM } else { Flags::empty() };
        Ok(builder.with_flags(flags, |builder| builder.binary(Op::Element, texture.into(), index)))
    }
}

pub(crate) fn mixed_dimensions(sampler: &Variable, position: Position) -> Error {
    let message = format!("the sampler `{}` is used with textures of different dimensions", sampler.name);
    Diagnostic::error(position, message).with_code(4539)
}

/// Which values a `NonUniform` may feed. Empty if the function has none.
pub(crate) fn non_uniform_values(module: &Module, function: &Function) -> Vec<bool> {
    let is_local = |root: Value| {
        root.variable().is_some_and(|id| matches!(module.variables[id].storage, Storage::Local))
    };
    let mut fed = Vec::new();
    if function.instructions.iter().any(|instruction| instruction.op == Op::NonUniform) {
        for instruction in &function.instructions {
            let operands = function.operands(instruction);
            // What arrives by a jump or through memory isn't followed, so it counts as fed.
            let is_source = match instruction.op {
                Op::NonUniform | Op::Parameter | Op::Result => true,
                Op::Load => is_local(operands[0]) || operands[1..].iter().any(|step| !step.is_constant()),
                _ => false,
            };
            fed.push(
                is_source
                    || operands.iter().filter_map(|operand| operand.instruction()).any(|index| fed[index]),
            );
        }
    }
    fed
}

/// Evaluates each input that a lane of the first operand was loaded from.
fn interpolate(builder: &mut Builder<'_>, op: Op, operands: &[Value]) -> Result<Value> {
    let mut lanes = Vec::new();
    for lane in 0..operands[0].ty().lanes {
        let (source, lane) = builder.function.lane_source(operands[0], lane);
        let input = builder.function.operands_if(source, Op::Load).and_then(|load| load[0].variable());
        let input = input.filter(|&input| {
            let variable = &builder.module.variables[input];
            matches!(variable.storage, Storage::Input(_))
                && matches!(builder.module.data[variable.data], Data::Leaf { .. })
        });
        let Some(input) = input else {
            let message = "only an input of the shader, unchanged, can be evaluated at another place";
            return Err(Diagnostic::error(builder.position, message).with_code(4593));
        };
        let mut operands = Values::from_slice(operands);
        operands[0] = input.into();
        lanes.push((builder.emit(op, source.ty(), &operands, Detail::None), lane));
    }
    Ok(builder.shuffle(lanes))
}
