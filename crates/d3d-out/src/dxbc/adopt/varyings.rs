//! Gives registers and semantics to the inputs and outputs that have none.
//!
//! Stages are compiled apart, and Direct3D links them by register. So each register follows from the
//! location or the built-in alone: the position comes first, location N is register N + 1, and the other
//! built-ins have the last four registers.
//!
//! An output, or an input that is an array or a struct, becomes a private variable. A new entry point
//! copies between that and one varying for each of its scalars and vectors.

use prismc_base::{Diagnostic, Model, Result, Span, Stage};
use prismc_ir::{
    Builder, Builtin, Data, DataId, Detail, FunctionId, Module, Number, Op, Packing, Rate, Storage, Type,
    Values, VariableId, Varying,
};

/// One of the last four registers, and a lane.
type Seat = (u32, u8);

/// The semantic of each built-in, and where it travels if that is fixed.
const BUILTINS: [(Builtin, &str, Option<Seat>); 19] = [
    (Builtin::Position, "SV_Position", None),
    (Builtin::FragCoord, "SV_Position", None),
    (Builtin::ClipDistance, "SV_ClipDistance", Some((0, 0))),
    (Builtin::CullDistance, "SV_CullDistance", Some((1, 0))),
    (Builtin::Layer, "SV_RenderTargetArrayIndex", Some((2, 0))),
    (Builtin::Viewport, "SV_ViewportArrayIndex", Some((2, 1))),
    (Builtin::PrimitiveId, "SV_PrimitiveID", Some((2, 2))),
    (Builtin::FrontFace, "SV_IsFrontFace", Some((3, 0))),
    (Builtin::SampleIndex, "SV_SampleIndex", Some((3, 1))),
    (Builtin::VertexId, "SV_VertexID", Some((2, 0))),
    (Builtin::VertexIndex, "SV_VertexID", Some((2, 0))),
    (Builtin::InstanceId, "SV_InstanceID", Some((3, 0))),
    (Builtin::InstanceIndex, "SV_InstanceID", Some((3, 0))),
    (Builtin::Target, "SV_Target", None),
    (Builtin::Depth, "SV_Depth", None),
    (Builtin::DepthGreaterEqual, "SV_DepthGreaterEqual", None),
    (Builtin::DepthLessEqual, "SV_DepthLessEqual", None),
    (Builtin::Coverage, "SV_Coverage", None),
    (Builtin::StencilReference, "SV_StencilRef", None),
];

/// The semantic of a location, by its first component.
const GENERIC: [&str; 4] = ["TEXCOORD", "TEXCOORD_Y", "TEXCOORD_Z", "TEXCOORD_W"];

/// One scalar or vector of a private variable, and where it is in the varying that stands for it.
struct Link {
    private: VariableId,
    path: Vec<u32>,
    varying: VariableId,
    varying_path: Vec<u32>,
    ty: Type,
    is_output: bool,
}

pub(super) fn adopt(module: &mut Module) -> Result<()> {
    let mut links = Vec::new();
    for id in module.variables.ids() {
        let variable = &module.variables[id];
        let Some(varying) = variable.varying().filter(|varying| varying.register.is_none()).cloned() else {
            continue;
        };
        let is_output = matches!(variable.storage, Storage::Output(_));
        let data = if varying.rate == Rate::Vertex {
            module.data.child(variable.data, 0)
        } else {
            Some(variable.data)
        };
        let data = data.expect("it has an element for each vertex");
        if varying.builtin == Some(Builtin::PointSize) {
            module.variables[id].storage = Storage::Private;
        } else if is_output || !matches!(module.data[data], Data::Leaf { .. }) {
            split(module, id, data, (varying, is_output), &mut links)?;
        } else {
            module.variables[id].storage = Storage::Input(Box::new(placed(module, varying, false, 0)?));
        }
    }
    if !links.is_empty() {
        redirect_interpolation(module, &links)?;
        wrap_entry(module, &links);
    }
    Ok(())
}

/// The varying for the leaf with this number.
fn placed(module: &Module, mut varying: Varying, is_output: bool, leaf: u32) -> Result<Varying> {
    let stage = module.profile.stage;
    let last_four = if module.profile.model == Model(4, 0) { 12 } else { 28 };
    let Some(builtin) = varying.builtin else {
        let Packing { row, lane } = varying.location.unwrap_or_default();
        (varying.semantic, varying.index) = (GENERIC[usize::from(lane)].into(), row + leaf);
        let row = varying.index + u32::from(is_output || stage != Stage::Vertex);
        if row >= last_four {
            let message = format!("location {} has no register in {}", varying.index, module.profile);
            return Err(Diagnostic::limit(Span::NONE, message));
        }
        return Ok(Varying { register: Some(Packing { row, lane }), ..varying });
    };
    let Some(&(_, semantic, place)) = BUILTINS.iter().find(|row| row.0 == builtin) else {
        return Ok(varying);
    };
    if builtin == Builtin::Target && varying.location.is_some_and(|location| location.lane > 0) {
        let message = "an output that starts inside a render target's texel can't be written as DXBC";
        return Err(Diagnostic::unsupported(Span::NONE, message));
    }
    varying.semantic = semantic.into();
    varying.index += leaf + varying.blend_index.unwrap_or(0);
    if !varying.number.scalar().is_float() && builtin != Builtin::Target {
        varying.number = Number::Uint;
    }
    varying.register = match builtin {
        Builtin::Position | Builtin::FragCoord => Some(Packing::default()),
        Builtin::Target => Some(Packing { row: varying.index, lane: 0 }),
        Builtin::PrimitiveId if !is_output && stage != Stage::Pixel => None,
        Builtin::ClipDistance | Builtin::CullDistance if leaf >= 4 => {
            let message = "more than four clip or cull distances can't be written as DXBC";
            return Err(Diagnostic::unsupported(Span::NONE, message));
        }
        _ => place.map(|(row, lane)| Packing { row: last_four + row, lane: lane + leaf as u8 }),
    };
    varying.builtin = Some(match builtin {
        Builtin::VertexIndex => Builtin::VertexId,
        Builtin::InstanceIndex => Builtin::InstanceId,
        other => other,
    });
    Ok(varying)
}

/// `data` is the variable's type for one vertex.
fn split(
    module: &mut Module,
    private: VariableId,
    data: DataId,
    (varying, is_output): (Varying, bool),
    links: &mut Vec<Link>,
) -> Result<()> {
    let vertices = (varying.rate == Rate::Vertex).then_some(module.settings.input_vertices);
    let (mut pending, mut number) = (vec![(data, Vec::new())], 0);
    while let Some((data, path)) = pending.pop() {
        let count = match module.data[data] {
            Data::Array { length, .. } => length,
            Data::Struct { ref members, .. } => members.len() as u32,
            Data::Leaf { ty, signed } => {
                let mut own = placed(module, varying.clone(), is_output, number)?;
                if own.location.is_some() && ty.scalar.bits() == 32 {
                    own.number = [[Number::Uint, Number::Int][usize::from(signed)], Number::Float]
                        [usize::from(ty.scalar.is_float())];
                }
                let storage = if is_output { Storage::Output } else { Storage::Input }(Box::new(own));
                let data = vertices.map_or(data, |vertices| module.data.array(data, vertices));
                let varying = module.add_variable(module.variables[private].name.clone(), data, storage);
                let starts: Vec<Vec<u32>> =
                    vertices.map_or(vec![vec![]], |count| (0..count).map(|at| vec![at]).collect());
                links.extend(starts.into_iter().map(|varying_path| Link {
                    private,
                    path: [&varying_path[..], &path].concat(),
                    varying,
                    varying_path,
                    ty,
                    is_output,
                }));
                number += 1;
                0
            }
            Data::Opaque | Data::Words { .. } => 0,
        };
        let child =
            |index: u32| Some((module.data.child(data, index.into())?, [&path[..], &[index]].concat()));
        pending.extend((0..count).rev().filter_map(child));
    }
    module.variables[private].storage = Storage::Private;
    Ok(())
}

/// A private copy can't be interpolated at another place, so that goes to the varying for its leaf.
fn redirect_interpolation(module: &mut Module, links: &[Link]) -> Result<()> {
    for function in module.functions.values_mut() {
        for index in 0..function.instructions.len() {
            let instruction = &function.instructions[index];
            let (operands, path) = function.operands(instruction).split_at(match instruction.op {
                Op::InterpolateCentroid => 1,
                Op::InterpolateSample | Op::InterpolateOffset => 2,
                _ => continue,
            });
            if path.is_empty() {
                continue;
            }
            let steps = || path.iter().map(|&step| module.constants.splat(step));
            let is_meant = |link: &&Link| {
                operands[0].variable() == Some(link.private)
                    && steps().eq(link.path.iter().map(|&step| Some(step.into())))
            };
            let Some(link) = links.iter().find(is_meant) else {
                let message =
                    "in DXBC, an input that is interpolated needs constant indices within its bounds";
                return Err(Diagnostic::unsupported(instruction.position, message));
            };
            let mut operands = Values::from_slice(operands);
            operands[0] = link.varying.into();
            function.set_operands(index, operands);
        }
    }
    Ok(())
}

/// A geometry shader copies its outputs for each vertex, and any other at its end.
fn wrap_entry(module: &mut Module, links: &[Link]) {
    let (inner, is_geometry) = (module.entry, module.profile.stage == Stage::Geometry);
    let (functions, streams) = (module.functions.len(), module.settings.streams.max(1));
    for stream in (0..streams).filter(|_| is_geometry) {
        let is_meant = |link: &&Link| {
            link.is_output && module.variables[link.varying].varying().is_some_and(|it| it.stream == stream)
        };
        let (outputs, emit): (Vec<_>, _) =
            (links.iter().filter(is_meant).collect(), Detail::Index(stream.into()));
        let emitter = add_function(module, "emit", |builder| {
            outputs.into_iter().for_each(|link| link.copy(builder));
            builder.effect(Op::Emit, &[], emit);
        });
        let instructions = module.functions.values_mut().take(functions).flat_map(|it| &mut it.instructions);
        for instruction in instructions.filter(|it| (it.op, it.detail) == (Op::Emit, emit)) {
            (instruction.op, instruction.detail) = (Op::Call, Detail::Function(emitter));
        }
    }
    let name = module.functions[inner].name.clone();
    module.entry = add_function(module, &name, |builder| {
        links.iter().filter(|link| !link.is_output).for_each(|link| link.copy(builder));
        builder.call(inner, &[]);
        links.iter().filter(|link| link.is_output && !is_geometry).for_each(|link| link.copy(builder));
    });
}

fn add_function(module: &mut Module, name: &str, build: impl FnOnce(&mut Builder<'_>)) -> FunctionId {
    let mut builder = Builder::new(module, name);
    build(&mut builder);
    let function = builder.finish();
    module.functions.push(function)
}

impl Link {
    fn copy(&self, builder: &mut Builder<'_>) {
        let mut sides = [(self.varying, &self.varying_path), (self.private, &self.path)]
            .map(|(root, path)| (root, path.iter().map(|&step| builder.u32(step)).collect::<Values>()));
        sides.rotate_left(self.is_output.into());
        let value = builder.load(self.ty, sides[0].0, &sides[0].1);
        builder.store(sides[1].0, &sides[1].1, value);
    }
}
