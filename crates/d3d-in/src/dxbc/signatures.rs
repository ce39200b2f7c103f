//! Makes a variable of each input and output, and says which lanes of which register it takes.

use prismc_base::{Result, Span, Stage};
use prismc_d3d::code::{self, File, Instruction, Opcode, Operand, Precision, SystemName};
use prismc_d3d::signature::{
    ComponentType, Element, INPUT_TAGS, OUTPUT_TAGS, PATCH_CONSTANT_TAGS, SystemValue,
};
use prismc_d3d::{Container, Keyword, Shader};
use prismc_ir::{
    Builtin, Data, Domain, Interpolation, Module, Number, Packing, Rate, Sampling, Scalar, Storage, Type,
    VariableId, Varying,
};

use super::settings::STREAMS;
use super::{Code, control};
use crate::{invalid, limits, require};

const TARGETS: u32 = 8;
const MOST_DISTANCES: u8 = 8;

/// One of a shader's three signatures.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Input,
    Output,
    Patch,
}

impl Side {
    /// `outputs` is the side that `o#` means in this part of the shader.
    pub(super) fn of(file: File, outputs: Side) -> Option<Side> {
        match file {
            File::Input | File::InputControlPoint => Some(Side::Input),
            File::Output => Some(outputs),
            File::OutputControlPoint => Some(Side::Output),
            File::PatchConstant => Some(Side::Patch),
            _ => None,
        }
    }
}

/// An element of a signature.
#[derive(Clone, Copy)]
pub(super) struct Port {
    pub(super) variable: VariableId,
    pub(super) ty: Type,
    pub(super) register: u32,
    pub(super) first_lane: u8,
    stream: u32,
}

impl Port {
    pub(super) fn mask(self) -> u8 {
        self.ty.mask() << self.first_lane
    }
}

#[derive(Default)]
pub(super) struct Signature {
    pub(super) ports: Vec<Port>,
    /// The length of each port's array, where there is a value for each vertex.
    pub(super) vertices: Option<u32>,
    /// One bit for each register that a `dcl_indexrange` covers.
    pub(super) indexed: u32,
}

impl Signature {
    pub(super) fn find(&self, register: u32, lane: u8) -> Option<Port> {
        self.ports.iter().copied().find(|port| port.register == register && port.mask() >> lane & 1 == 1)
    }
}

#[derive(Default)]
pub(super) struct Signatures {
    sides: [Signature; 3],
    /// The variables of the register files that hold one built-in each.
    special: Vec<(File, VariableId)>,
}

/// Those files, each with its built-in, semantic and type, and the stages that have it.
const SPECIAL: [(File, Builtin, &str, Type, &[Stage]); 15] = {
    use Builtin as B;
    use Stage::*;
    const INTEGERS: Type = Type::new(Scalar::I32, 3);
    [
        (File::PrimitiveId, B::PrimitiveId, "SV_PrimitiveID", Type::I32, &[Hull, Domain, Geometry]),
        (File::OutputControlPointId, B::InvocationId, "SV_OutputControlPointID", Type::I32, &[Hull]),
        (File::GsInstanceId, B::InvocationId, "SV_GSInstanceID", Type::I32, &[Geometry]),
        (File::DomainPoint, B::DomainLocation, "SV_DomainLocation", Type::new(Scalar::F32, 3), &[Domain]),
        (File::ThreadId, B::DispatchThreadId, "SV_DispatchThreadID", INTEGERS, &[Compute]),
        (File::ThreadGroupId, B::GroupId, "SV_GroupID", INTEGERS, &[Compute]),
        (File::ThreadIdInGroup, B::GroupThreadId, "SV_GroupThreadID", INTEGERS, &[Compute]),
        (File::ThreadIdInGroupFlattened, B::GroupIndex, "SV_GroupIndex", Type::I32, &[Compute]),
        (File::InputCoverage, B::Coverage, "SV_Coverage", Type::I32, &[Pixel]),
        (File::InnerCoverage, B::InnerCoverage, "SV_InnerCoverage", Type::I32, &[Pixel]),
        (File::OutputCoverage, B::Coverage, "SV_Coverage", Type::I32, &[Pixel]),
        (File::OutputStencilReference, B::StencilReference, "SV_StencilRef", Type::I32, &[Pixel]),
        (File::OutputDepth, B::Depth, "SV_Depth", Type::F32, &[Pixel]),
        (File::OutputDepthGreaterEqual, B::DepthGreaterEqual, "SV_DepthGreaterEqual", Type::F32, &[Pixel]),
        (File::OutputDepthLessEqual, B::DepthLessEqual, "SV_DepthLessEqual", Type::F32, &[Pixel]),
    ]
};
/// The rows from here on are outputs, and those from `FIRST_DEPTH` on are depths.
const FIRST_OUTPUT: usize = 10;
const FIRST_DEPTH: usize = 12;

impl Signatures {
    pub(super) fn declare(
        module: &mut Module,
        container: &Container<'_>,
        shader: &Shader<'_>,
        code: Code<'_>,
    ) -> Result<Self> {
        let (stage, settings) = (module.profile.stage, &module.settings);
        let mut signatures = Self::default();
        let has_vertices = matches!(stage, Stage::Hull | Stage::Domain | Stage::Geometry);
        signatures.sides[Side::Input as usize].vertices =
            has_vertices.then_some(settings.input_vertices.max(1));
        signatures.sides[Side::Output as usize].vertices =
            (stage == Stage::Hull).then_some(settings.output_vertices);

        for (side, elements, tags) in [
            (Side::Input, &shader.inputs, &INPUT_TAGS[..]),
            (Side::Output, &shader.outputs, &OUTPUT_TAGS),
            (Side::Patch, &shader.patch_constants, &PATCH_CONSTANT_TAGS),
        ] {
            for element in elements.iter().filter(|element| element.register != Element::NO_REGISTER) {
                signatures.add(module, side, element).map_err(|mut error| {
                    let (semantic, index) = (element.semantic.escape_debug(), element.index);
                    error.message = format!("`{semantic}{index}`: {}", error.message);
                    container.find_any(tags).expect("elements come from it").place(0).locate(error)
                })?;
            }
        }

        let (mut outputs, mut stream) = (Side::Output, 0);
        for instruction in &code.program.instructions {
            match instruction.opcode {
                Opcode::HsControlPointPhase => outputs = Side::Output,
                Opcode::HsForkPhase | Opcode::HsJoinPhase => outputs = Side::Patch,
                Opcode::DclStream => stream = instruction.operands[0].values[0],
                opcode if opcode.declares_varying() || opcode == Opcode::DclIndexRange => {
                    let Some(side) = Side::of(instruction.operands[0].file, outputs) else { continue };
                    let stream = if side == Side::Output { stream } else { 0 };
                    let refined = signatures.refine(module, side, stream, instruction);
                    refined.map_err(|error| code.place(instruction).locate(error))?;
                }
                _ => {}
            }
        }
        Ok(signatures)
    }

    pub(super) fn side(&self, side: Side) -> &Signature {
        &self.sides[side as usize]
    }

    /// The variable of a register file that holds one built-in.
    pub(super) fn special(
        &mut self,
        module: &mut Module,
        file: File,
        is_output: bool,
    ) -> Result<(VariableId, Type)> {
        let stage = module.profile.stage;
        let row = SPECIAL.iter().position(|row| row.0 == file && row.4.contains(&stage));
        let Some(row) = row.filter(|&row| (row >= FIRST_OUTPUT) == is_output) else {
            let (stage, verb) = (stage.name(), if is_output { "write" } else { "read" });
            return Err(invalid(format!("a {stage} shader can't {verb} `{}`", file.name())));
        };
        let (_, builtin, semantic, ty, _) = SPECIAL[row];
        if let Some(&(_, variable)) = self.special.iter().find(|known| known.0 == file) {
            return Ok((variable, ty));
        }
        let is_depth = |file| SPECIAL[FIRST_DEPTH..].iter().any(|row| row.0 == file);
        let has_depth = self.special.iter().any(|known| is_depth(known.0));
        require(!(has_depth && is_depth(file)), "the shader writes two kinds of depth")?;
        let number = if ty.scalar.is_float() { Number::Float } else { Number::Uint };
        let varying =
            Varying { semantic: semantic.into(), builtin: Some(builtin), number, ..Varying::default() };
        let variable = add_variable(module, varying, ty, None, is_output);
        self.special.push((file, variable));
        Ok((variable, ty))
    }

    fn add(&mut self, module: &mut Module, side: Side, element: &Element<'_>) -> Result<()> {
        let stage = module.profile.stage;
        let is_tessellation = matches!(stage, Stage::Hull | Stage::Domain);
        require(stage != Stage::Compute, "a compute shader has no signatures")?;
        require(side != Side::Patch || is_tessellation, "only tessellation has patch constants")?;
        require((1..=0xf).contains(&element.mask), "its mask is empty, or has over four lanes")?;
        let streams = if (stage, side) == (Stage::Geometry, Side::Output) { STREAMS } else { 1 };
        require(element.stream < streams, "there is no such stream")?;
        limits::VARYING_REGISTERS.check(element.register as usize + 1, Span::NONE)?;

        let is_output = side == Side::Output || (stage, side) == (Stage::Hull, Side::Patch);
        let first_lane = element.mask.trailing_zeros() as u8;
        let lanes = 8 - element.mask.leading_zeros() as u8 - first_lane;
        let (builtin, index) = builtin(module, side, element)?;
        let number = number(builtin, element.component_type, lanes)?;
        let ty = Type::new(number.scalar(), lanes);

        let signature = &mut self.sides[side as usize];
        let (register, stream) = (element.register, element.stream);
        let mut distances = if is_distance(builtin) { lanes } else { 0 };
        for other in signature.ports.iter().filter(|other| other.stream == stream) {
            let overlaps = other.register == register && other.mask() & ty.mask() << first_lane != 0;
            require(!overlaps, "it overlaps another element")?;
            let varying = module.variables[other.variable].varying().expect("a port is a varying");
            let repeats = builtin.is_some() && (varying.builtin, varying.index) == (builtin, index);
            require(!repeats, "another element is the same system value")?;
            distances += if is_distance(varying.builtin) { other.ty.lanes } else { 0 };
        }
        require(distances <= MOST_DISTANCES, "there are over eight clip and cull distances")?;

        let is_flat = (stage, side) == (Stage::Pixel, Side::Input) && !ty.scalar.is_float();
        let varying = Varying {
            semantic: element.semantic.to_string(),
            index,
            builtin,
            number,
            interpolation: if is_flat { Interpolation::Flat } else { Interpolation::Perspective },
            rate: match (side, signature.vertices) {
                (Side::Patch, _) => Rate::Patch,
                (_, Some(_)) => Rate::Vertex,
                _ => Rate::Invocation,
            },
            stream: stream as u8,
            register: Some(Packing { row: register, lane: first_lane }),
            ..Varying::default()
        };
        let variable = add_variable(module, varying, ty, signature.vertices, is_output);
        signature.ports.push(Port { variable, ty, register, first_lane, stream });
        Ok(())
    }

    /// Takes from a declaration what the signature doesn't say.
    fn refine(
        &mut self,
        module: &mut Module,
        side: Side,
        stream: u32,
        declaration: &Instruction,
    ) -> Result<()> {
        let operand = &declaration.operands[0];
        let (register, mask) = (register_of(operand), operand.selection.mask());
        if declaration.opcode == Opcode::DclIndexRange {
            let end = register.saturating_add(declaration.words[0]);
            limits::VARYING_REGISTERS.check(end as usize, Span::NONE)?;
            (register..end).for_each(|register| self.sides[side as usize].indexed |= 1 << register);
            return Ok(());
        }
        let is_covered =
            |port: &&Port| (port.register, port.stream) == (register, stream) && port.mask() & mask != 0;
        if !self.side(side).ports.iter().any(|port| is_covered(&port)) {
            let is_target = (module.profile.stage, side) == (Stage::Pixel, Side::Output);
            self.add(module, side, &implied_element(declaration, stream, is_target)?)?;
        }
        if (module.profile.stage, side) != (Stage::Pixel, Side::Input) {
            return Ok(());
        }
        let (interpolation, sampling) = match control(declaration)? {
            code::Interpolation::Undefined => return Ok(()),
            code::Interpolation::Constant => (Interpolation::Flat, Sampling::Center),
            code::Interpolation::Linear => (Interpolation::Perspective, Sampling::Center),
            code::Interpolation::Centroid => (Interpolation::Perspective, Sampling::Centroid),
            code::Interpolation::Sample => (Interpolation::Perspective, Sampling::Sample),
            code::Interpolation::NoPerspective => (Interpolation::NoPerspective, Sampling::Center),
            code::Interpolation::NoPerspectiveCentroid => (Interpolation::NoPerspective, Sampling::Centroid),
            code::Interpolation::NoPerspectiveSample => (Interpolation::NoPerspective, Sampling::Sample),
        };
        for port in self.side(side).ports.iter().filter(is_covered).filter(|port| port.ty.scalar.is_float()) {
            if let Storage::Input(varying) = &mut module.variables[port.variable].storage {
                (varying.interpolation, varying.sampling) = (interpolation, sampling);
            }
        }
        Ok(())
    }
}

/// The last index of an operand is its register. One before it is a vertex.
fn register_of(operand: &Operand) -> u32 {
    operand.values[usize::from(operand.dimensions.saturating_sub(1))]
}

fn add_variable(
    module: &mut Module,
    varying: Varying,
    ty: Type,
    vertices: Option<u32>,
    is_output: bool,
) -> VariableId {
    let leaf = module.data.intern(Data::Leaf { ty, signed: varying.number.is_signed_integer() });
    let data = vertices.map_or(leaf, |length| module.data.array(leaf, length));
    let prefix = if is_output { "out" } else { "in" };
    let name = format!("{prefix}.{}{}", varying.semantic.to_ascii_uppercase(), varying.index);
    module.add_variable(name, data, if is_output { Storage::Output } else { Storage::Input }(varying.into()))
}

fn is_distance(builtin: Option<Builtin>) -> bool {
    matches!(builtin, Some(Builtin::ClipDistance | Builtin::CullDistance))
}

/// What an element means to the pipeline at its boundary, and its index.
fn builtin(module: &Module, side: Side, element: &Element<'_>) -> Result<(Option<Builtin>, u32)> {
    use SystemValue::*;
    let (stage, index) = (module.profile.stage, element.index);
    let (edges, insides) = match module.settings.domain {
        Some(Domain::Quad) => (4, 2),
        Some(Domain::Triangle) => (3, 1),
        _ => (2, 0),
    };
    let is_pixel_input = (stage, side) == (Stage::Pixel, Side::Input);
    let is_rasterized = is_pixel_input || side == Side::Output && stage != Stage::Hull;
    let (builtin, index, count) = match (element.system_value, stage, side) {
        (_, Stage::Pixel, Side::Output) => (Builtin::Target, element.register, TARGETS),
        (VertexId, Stage::Vertex, Side::Input) => (Builtin::VertexId, 0, 1),
        (InstanceId, Stage::Vertex, Side::Input) => (Builtin::InstanceId, 0, 1),
        (_, Stage::Vertex, Side::Input) => return Ok((Option::None, index)),
        (QuadEdgeFactor | TriangleEdgeFactor, _, Side::Patch) => (Builtin::TessFactor, index, edges),
        (QuadInsideFactor | TriangleInsideFactor, _, Side::Patch) => {
            (Builtin::InsideTessFactor, index, insides)
        }
        (LineDensityFactor, _, Side::Patch) => (Builtin::TessFactor, 0, 2),
        (LineDetailFactor, _, Side::Patch) => (Builtin::TessFactor, 1, 2),
        (_, _, Side::Patch) => return Ok((Option::None, index)),
        (Position, ..) => (Builtin::Position, 0, 1),
        (ClipDistance, ..) => (Builtin::ClipDistance, index, u32::MAX),
        (CullDistance, ..) => (Builtin::CullDistance, index, u32::MAX),
        (RenderTargetArrayIndex, ..) if is_rasterized => (Builtin::Layer, 0, 1),
        (ViewportArrayIndex, ..) if is_rasterized => (Builtin::Viewport, 0, 1),
        (PrimitiveId, Stage::Geometry | Stage::Pixel, _) if is_rasterized => (Builtin::PrimitiveId, 0, 1),
        (IsFrontFace, ..) if is_pixel_input => (Builtin::FrontFace, 0, 1),
        (SampleIndex, ..) if is_pixel_input => (Builtin::SampleIndex, 0, 1),
        _ => return Ok((Option::None, index)),
    };
    require(index < count, "the system value has no such index")?;
    Ok((Some(builtin), index))
}

fn number(builtin: Option<Builtin>, component: ComponentType, lanes: u8) -> Result<Number> {
    let (number, most_lanes) = match (builtin, component) {
        (None | Some(Builtin::Target), ComponentType::Float) => (Number::Float, 4),
        (None | Some(Builtin::Target), ComponentType::Int) => (Number::Int, 4),
        (None | Some(Builtin::Target), ComponentType::Uint) => (Number::Uint, 4),
        (None | Some(Builtin::Target), _) => return Err(invalid("its type is not one of model 4 or 5")),
        (Some(Builtin::Position | Builtin::ClipDistance | Builtin::CullDistance), _) => (Number::Float, 4),
        (Some(Builtin::TessFactor | Builtin::InsideTessFactor), _) => (Number::Float, 1),
        (Some(Builtin::FrontFace), _) => (Number::Bool, 1),
        (Some(_), _) => (Number::Uint, 1),
    };
    require(lanes <= most_lanes, "the system value is a scalar")?;
    Ok(number)
}

/// The element for a register that no signature lists, as in a listing written without comments.
fn implied_element(declaration: &Instruction, stream: u32, is_target: bool) -> Result<Element<'static>> {
    use SystemName::*;
    let operand = &declaration.operands[0];
    let register = register_of(operand);
    let name = declaration.words.first().map_or(Some(Undefined), |&code| SystemName::from_code(code));
    let name = name.ok_or_else(|| invalid("unknown system value"))?;
    let after = |first: SystemName| name.code() - first.code();
    let (system_value, index) = match name {
        QuadEdge0 | QuadEdge1 | QuadEdge2 | QuadEdge3 => (SystemValue::QuadEdgeFactor, after(QuadEdge0)),
        QuadInside0 | QuadInside1 => (SystemValue::QuadInsideFactor, after(QuadInside0)),
        TriangleEdge0 | TriangleEdge1 | TriangleEdge2 => {
            (SystemValue::TriangleEdgeFactor, after(TriangleEdge0))
        }
        TriangleInside => (SystemValue::TriangleInsideFactor, 0),
        LineDetail => (SystemValue::LineDetailFactor, 1),
        LineDensity => (SystemValue::LineDensityFactor, 0),
        _ => (SystemValue::from_code(name.code()).expect("the first names have the same numbers"), register),
    };
    let semantic = match name {
        Undefined if is_target => "SV_Target",
        Undefined => "TEXCOORD",
        _ => system_value.name(),
    };
    Ok(Element {
        semantic: semantic.into(),
        index,
        system_value,
        component_type: ComponentType::Float,
        register,
        mask: operand.selection.mask(),
        usage_mask: 0,
        stream,
        precision: Precision::Full,
    })
}
