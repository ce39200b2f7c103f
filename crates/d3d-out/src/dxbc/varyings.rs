//! Inputs and outputs: their registers, their declarations and the signatures.

use prismc_base::{Arena, Diagnostic, Result, Stage, sort_by_key};
use prismc_d3d::code::{self, File, Instruction, Opcode, Operand, Precision, Selection, SystemName};
use prismc_d3d::signature::{ComponentType, Element, SystemValue};
use prismc_ir::{
    Builtin, Data, Domain, Interpolation, Module, Number, Op, Packing, Rate, Sampling, Storage, Variable,
    VariableId, Varying,
};
use rustc_hash::FxHashMap;

use super::limits;
use super::operator::{Code, Register};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Signature {
    Input,
    Output,
    /// What a hull shader writes, and a domain shader reads, for the whole patch.
    Patch,
}

/// The built-ins that have a register of their own, as an input or as an output.
const OWN_REGISTERS: [(Builtin, bool, File, SystemValue); 13] = [
    (Builtin::PrimitiveId, false, File::PrimitiveId, SystemValue::PrimitiveId),
    (Builtin::Coverage, false, File::InputCoverage, SystemValue::None),
    (Builtin::InnerCoverage, false, File::InnerCoverage, SystemValue::None),
    (Builtin::DomainLocation, false, File::DomainPoint, SystemValue::None),
    (Builtin::DispatchThreadId, false, File::ThreadId, SystemValue::None),
    (Builtin::GroupId, false, File::ThreadGroupId, SystemValue::None),
    (Builtin::GroupThreadId, false, File::ThreadIdInGroup, SystemValue::None),
    (Builtin::GroupIndex, false, File::ThreadIdInGroupFlattened, SystemValue::None),
    (Builtin::Coverage, true, File::OutputCoverage, SystemValue::None),
    (Builtin::Depth, true, File::OutputDepth, SystemValue::None),
    (Builtin::DepthGreaterEqual, true, File::OutputDepthGreaterEqual, SystemValue::None),
    (Builtin::DepthLessEqual, true, File::OutputDepthLessEqual, SystemValue::None),
    (Builtin::StencilReference, true, File::OutputStencilReference, SystemValue::None),
];

/// The system values that travel in ordinary registers. A stage that only passes one along knows it by
/// its semantic.
const SYSTEM_VALUES: [(Builtin, &str, SystemValue, SystemName); 11] = [
    (Builtin::Position, "SV_Position", SystemValue::Position, SystemName::Position),
    (Builtin::FragCoord, "", SystemValue::Position, SystemName::Position),
    (Builtin::ClipDistance, "SV_ClipDistance", SystemValue::ClipDistance, SystemName::ClipDistance),
    (Builtin::CullDistance, "SV_CullDistance", SystemValue::CullDistance, SystemName::CullDistance),
    (
        Builtin::Layer,
        "SV_RenderTargetArrayIndex",
        SystemValue::RenderTargetArrayIndex,
        SystemName::RenderTargetArrayIndex,
    ),
    (
        Builtin::Viewport,
        "SV_ViewportArrayIndex",
        SystemValue::ViewportArrayIndex,
        SystemName::ViewportArrayIndex,
    ),
    (Builtin::VertexId, "", SystemValue::VertexId, SystemName::VertexId),
    (Builtin::InstanceId, "", SystemValue::InstanceId, SystemName::InstanceId),
    (Builtin::PrimitiveId, "", SystemValue::PrimitiveId, SystemName::PrimitiveId),
    (Builtin::FrontFace, "SV_IsFrontFace", SystemValue::IsFrontFace, SystemName::IsFrontFace),
    (Builtin::SampleIndex, "", SystemValue::SampleIndex, SystemName::SampleIndex),
];

/// A register, whichever vertex it is read for: its file, its row and its stream.
type Key = (File, u32, u8);

/// The lanes of each register that one phase reads or writes.
#[derive(Default)]
pub(super) struct Touched(FxHashMap<Key, u8>);

impl Touched {
    pub(super) fn by(code: &Code) -> Touched {
        let masks = code.touched_lanes();
        let mut touched = Touched::default();
        for (id, place) in code.places.iter().filter(|(_, place)| !place.register.file.is_bound()) {
            let Register { file, dimensions, indices, stream, .. } = place.register;
            let row = indices[usize::from(dimensions).saturating_sub(1)];
            *touched.0.entry((file, row, stream)).or_default() |= masks[id];
        }
        touched
    }

    pub(super) fn has(&self, file: File) -> bool {
        self.0.iter().any(|(key, &lanes)| key.0 == file && lanes != 0)
    }

    fn lanes(&self, port: &Port<'_>, file: File) -> u8 {
        self.0.get(&(file, port.row, port.varying.stream)).map_or(0, |lanes| lanes & port.mask)
    }
}

struct Port<'m> {
    varying: &'m Varying,
    is_output: bool,
    file: File,
    row: u32,
    mask: u8,
    system_value: SystemValue,
    system_name: SystemName,
    /// The lanes that any phase touches.
    used: u8,
}

pub(super) struct Varyings<'m> {
    module: &'m Module,
    /// In the order of the signatures.
    ports: Vec<Port<'m>>,
    /// The port of each variable that has one.
    numbers: Arena<VariableId, Option<u32>>,
}

impl<'m> Varyings<'m> {
    pub(super) fn new(module: &'m Module) -> Result<Self> {
        let (used, mut ports) = (module.used_variables(), Vec::new());
        for (id, variable) in module.variables.iter() {
            let Some(varying) = variable.varying() else { continue };
            match Port::new(module, variable, varying) {
                Some(port) => {
                    limits::check_varying(module.profile, variable, port.file, port.row)?;
                    ports.push((id, port));
                }
                None if used[id] => {
                    let name = varying.builtin.map_or(variable.name.as_str(), |builtin| builtin.name());
                    let message = format!("{} has no input or output for `{name}`", module.profile);
                    return Err(Diagnostic::unsupported(variable.position, message).with_code(4502));
                }
                None => {}
            }
        }
        sort_by_key(&mut ports, |(_, port)| {
            let own: Option<&'m str> = (!port.has_row()).then_some(&port.varying.semantic);
            (port.varying.stream, own, port.row, port.mask.trailing_zeros())
        });
        let mut numbers = Arena::filled(None, module.variables.len());
        ports.iter().zip(0..).for_each(|((id, _), number)| numbers[*id] = Some(number));
        Ok(Varyings { module, ports: ports.into_iter().map(|(_, port)| port).collect(), numbers })
    }

    /// The register that a load or a store goes to, its first lane and its count of lanes.
    pub(super) fn register(&self, id: VariableId, access: Op) -> (Register, u8, u8) {
        let port = &self.ports[self.numbers[id].expect("a varying that is used has a port") as usize];
        let mut register = match access {
            _ if !port.has_row() => Register::new(port.file, &[]),
            Op::Load if port.is_output => Register::new(File::OutputControlPoint, &[0, port.row]),
            Op::Load if port.varying.rate == Rate::Vertex => Register::new(port.file, &[0, port.row]),
            _ => Register::new(port.file, &[port.row]),
        };
        (register.precision, register.stream) = (precision(port.varying.number), port.varying.stream);
        (register, port.mask.trailing_zeros() as u8, port.mask.count_ones() as u8)
    }

    /// How many vertices a file has.
    pub(super) fn vertices(&self, file: File) -> u32 {
        let settings = &self.module.settings;
        if file == File::OutputControlPoint { settings.output_vertices } else { settings.input_vertices }
    }

    /// Whether a stage before the geometry shader chooses the layer or the viewport.
    pub(super) fn has_early_array_index(&self) -> bool {
        let is_early = |port: &Port<'_>| match self.module.profile.stage {
            Stage::Pixel => false,
            stage => stage != Stage::Geometry || !port.is_output,
        };
        let indices = [SystemValue::RenderTargetArrayIndex, SystemValue::ViewportArrayIndex];
        self.ports.iter().any(|port| is_early(port) && indices.contains(&port.system_value))
    }

    pub(super) fn has_minimum_precision(&self) -> bool {
        self.ports.iter().any(|port| port.varying.number.is_minimum_precision())
    }

    /// Declares what one phase reads. A geometry shader declares all its inputs.
    pub(super) fn declare_inputs(&mut self, touched: &Touched) -> Vec<Instruction> {
        let stage = self.module.profile.stage;
        let mut declarations = Vec::<Instruction>::new();
        for number in 0..self.ports.len() {
            let port = &self.ports[number];
            let file = match port.file {
                File::Output if port.varying.rate == Rate::Vertex => File::OutputControlPoint,
                _ if port.is_output => continue,
                File::InputControlPoint if touched.lanes(port, File::Input) != 0 => File::Input,
                file => file,
            };
            let lanes = touched.lanes(port, file);
            let mask = if stage == Stage::Geometry && port.has_row() { port.mask } else { lanes };
            if mask != 0 {
                let indices = [self.vertices(file), port.row];
                let operand =
                    port.operand(file, &indices[usize::from(port.varying.rate != Rate::Vertex)..], mask);
                let declaration = port.input_declaration(stage, operand);
                // Two parameters may name the same system value.
                let earlier =
                    declarations.iter_mut().find(|it| !port.has_row() && it.operands[0].file == file);
                match earlier.map(|earlier| &mut earlier.operands[0].selection) {
                    Some(Selection::Mask(own)) => *own |= mask,
                    Some(_) => {}
                    None => declarations.push(declaration),
                }
            }
            if !port.is_output {
                self.ports[number].used |= lanes;
            }
        }
        declarations
    }

    /// Declares what one phase writes to a signature and a stream.
    pub(super) fn declare_outputs(
        &mut self,
        touched: &Touched,
        signature: Signature,
        stream: u8,
    ) -> Vec<Instruction> {
        let stage = self.module.profile.stage;
        let is_meant = |port: &&mut Port<'_>| {
            port.is_output && port.signature() == signature && port.varying.stream == stream
        };
        let declare = |port: &mut Port<'_>| {
            port.used = touched.lanes(port, port.file);
            // The pipeline needs these whether or not the code writes them.
            let is_needed = port.system_value != SystemValue::None;
            let mask = if is_needed { port.mask } else { port.used };
            let operand = [port.operand(port.file, &[port.row], mask)];
            (mask != 0).then(|| match port.system_name {
                _ if stage == Stage::Hull && signature == Signature::Output => {
                    Instruction::new(Opcode::DclOutput, operand)
                }
                SystemName::Undefined => Instruction::new(Opcode::DclOutput, operand),
                name if is_generated(name) => {
                    Instruction::new(Opcode::DclOutputSgv, operand).with_words([name as u32])
                }
                name => Instruction::new(Opcode::DclOutputSiv, operand).with_words([name as u32]),
            })
        };
        self.ports.iter_mut().filter(is_meant).filter_map(declare).collect()
    }

    /// Whether each control point has the same elements coming in as going out.
    pub(super) fn control_points_match(&self) -> bool {
        let layout = |signature| {
            let ports = self.ports.iter().filter(move |port| port.signature() == signature && port.has_row());
            ports.map(|port| (port.row, port.mask))
        };
        let is_whole =
            self.ports.iter().all(|port| port.varying.rate != Rate::Vertex || port.used == port.mask);
        is_whole && layout(Signature::Input).eq(layout(Signature::Output))
    }

    /// How many lanes a vertex of one stream takes.
    pub(super) fn output_lanes(&self, stream: u8) -> u32 {
        let ports = self.ports.iter().filter(|port| port.is_output && port.varying.stream == stream);
        ports.map(|port| port.mask.count_ones()).sum()
    }

    pub(super) fn elements(&self, signature: Signature) -> Vec<Element<'m>> {
        let stage = self.module.profile.stage;
        let is_listed = |port: &&Port<'_>| {
            let is_primitive = stage == Stage::Geometry && port.file == File::PrimitiveId;
            let is_named = !port.varying.semantic.is_empty();
            port.signature() == signature && is_named && (port.has_row() || port.is_output || is_primitive)
        };
        let element = |port: &Port<'m>| Element {
            semantic: port.varying.semantic.as_str().into(),
            index: port.varying.index,
            system_value: port.system_value,
            component_type: match port.varying.number {
                number if number.scalar().is_float() => ComponentType::Float,
                number if number.is_signed_integer() => ComponentType::Int,
                _ => ComponentType::Uint,
            },
            register: if port.has_row() { port.row } else { Element::NO_REGISTER },
            mask: port.mask,
            usage_mask: if port.is_output { !port.used & 0xf } else { port.used },
            stream: port.varying.stream.into(),
            precision: precision(port.varying.number),
        };
        self.ports.iter().filter(is_listed).map(element).collect()
    }
}

impl<'m> Port<'m> {
    /// None for what Direct3D has no place for.
    fn new(module: &Module, variable: &Variable, varying: &'m Varying) -> Option<Self> {
        let (stage, is_output) = (module.profile.stage, matches!(variable.storage, Storage::Output(_)));
        let data =
            if varying.rate == Rate::Vertex { module.data.child(variable.data, 0)? } else { variable.data };
        let Data::Leaf { ty, .. } = module.data[data] else { return None };
        let Packing { row, lane } = varying.register.unwrap_or_default();
        let (system_value, system_name) = system_value(module, varying, is_output)?;
        let (file, system_value) = match (varying.register, varying.builtin) {
            _ if ty.scalar.bits() > 32 => return None,
            (Some(_), _) if is_output => (File::Output, system_value),
            (Some(_), _) if varying.rate == Rate::Patch => (File::PatchConstant, system_value),
            (Some(_), _) if matches!(stage, Stage::Hull | Stage::Domain) => {
                (File::InputControlPoint, system_value)
            }
            (Some(_), _) => (File::Input, system_value),
            (_, Some(Builtin::InvocationId)) if stage == Stage::Hull => {
                (File::OutputControlPointId, system_value)
            }
            (_, Some(Builtin::InvocationId)) => (File::GsInstanceId, system_value),
            (_, builtin) => {
                let own = OWN_REGISTERS.iter().find(|own| (Some(own.0), own.1) == (builtin, is_output))?;
                (own.2, own.3)
            }
        };
        let system_name = if varying.register.is_some() { system_name } else { SystemName::Undefined };
        Some(Port {
            varying,
            is_output,
            file,
            row,
            mask: ty.mask() << lane,
            system_value,
            system_name,
            used: 0,
        })
    }

    fn has_row(&self) -> bool {
        self.varying.register.is_some()
    }

    fn signature(&self) -> Signature {
        match self.varying.rate {
            Rate::Patch if self.has_row() => Signature::Patch,
            _ if self.is_output => Signature::Output,
            _ => Signature::Input,
        }
    }

    fn operand(&self, file: File, indices: &[u32], mask: u8) -> Operand {
        use File::*;
        let selection = match file {
            PrimitiveId | OutputControlPointId | GsInstanceId | ThreadIdInGroupFlattened | OutputCoverage => {
                Selection::None
            }
            InputCoverage | InnerCoverage | OutputStencilReference => Selection::Scalar,
            OutputDepth | OutputDepthGreaterEqual | OutputDepthLessEqual => Selection::Scalar,
            _ => Selection::Mask(mask),
        };
        let operand = Operand::new(file, if self.has_row() { indices } else { &[] });
        Operand { precision: precision(self.varying.number), ..operand.select(selection) }
    }

    fn input_declaration(&self, stage: Stage, operand: Operand) -> Instruction {
        let is_pixel = stage == Stage::Pixel && self.has_row();
        // Of the vertices that come in, FXC names only a geometry shader's position.
        let is_named = self.varying.rate != Rate::Vertex
            || stage == Stage::Geometry && self.system_name == SystemName::Position;
        let name = Some(self.system_name).filter(|&name| name != SystemName::Undefined && is_named);
        let opcode = match (name.map(is_generated), is_pixel) {
            (None, false) => Opcode::DclInput,
            (None, true) => Opcode::DclInputPs,
            (Some(true), false) => Opcode::DclInputSgv,
            (Some(true), true) => Opcode::DclInputPsSgv,
            (Some(false), false) => Opcode::DclInputSiv,
            (Some(false), true) => Opcode::DclInputPsSiv,
        };
        let declaration = Instruction::new(opcode, [operand]).with_words(name.map(|name| name as u32));
        if is_pixel { declaration.with(self.interpolation()) } else { declaration }
    }

    fn interpolation(&self) -> code::Interpolation {
        use code::Interpolation::*;
        let is_linear = self.system_value == SystemValue::Position
            || self.varying.interpolation == Interpolation::NoPerspective;
        match (self.varying.sampling, is_linear) {
            _ if !self.varying.number.scalar().is_float() => Constant,
            (_, false) if self.varying.interpolation == Interpolation::Flat => Constant,
            (Sampling::Center, false) => Linear,
            (Sampling::Center, true) => NoPerspective,
            (Sampling::Centroid, false) => Centroid,
            (Sampling::Centroid, true) => NoPerspectiveCentroid,
            (Sampling::Sample, false) => Sample,
            (Sampling::Sample, true) => NoPerspectiveSample,
        }
    }
}

/// What the pipeline takes a register's contents for. None for a built-in that no register can hold.
fn system_value(module: &Module, varying: &Varying, is_output: bool) -> Option<(SystemValue, SystemName)> {
    use {SystemName as Name, SystemValue as Value};
    let index = varying.index as usize;
    let (value, names): (_, &[Name]) = match (varying.builtin, module.settings.domain) {
        (Some(Builtin::TessFactor), Some(Domain::Quad)) => {
            (Value::QuadEdgeFactor, &[Name::QuadEdge0, Name::QuadEdge1, Name::QuadEdge2, Name::QuadEdge3])
        }
        (Some(Builtin::TessFactor), Some(Domain::Triangle)) => {
            (Value::TriangleEdgeFactor, &[Name::TriangleEdge0, Name::TriangleEdge1, Name::TriangleEdge2])
        }
        (Some(Builtin::TessFactor), _) if index == 0 => (Value::LineDensityFactor, &[Name::LineDensity]),
        (Some(Builtin::TessFactor), _) => (Value::LineDetailFactor, &[Name::LineDensity, Name::LineDetail]),
        (Some(Builtin::InsideTessFactor), Some(Domain::Quad)) => {
            (Value::QuadInsideFactor, &[Name::QuadInside0, Name::QuadInside1])
        }
        (Some(Builtin::InsideTessFactor), _) => (Value::TriangleInsideFactor, &[Name::TriangleInside]),
        (builtin, _) => {
            let is_passed = builtin.is_none()
                && varying.rate != Rate::Patch
                && (is_output || module.profile.stage != Stage::Vertex);
            let is_meant = |row: &&(Builtin, &str, Value, Name)| {
                builtin == Some(row.0)
                    || is_passed && !row.1.is_empty() && row.1.eq_ignore_ascii_case(&varying.semantic)
            };
            let is_plain = matches!(builtin, None | Some(Builtin::Target)) || varying.register.is_none();
            let found = SYSTEM_VALUES.iter().find(is_meant).map(|row| (row.2, row.3));
            return found.or(is_plain.then_some((Value::None, Name::Undefined)));
        }
    };
    Some((value, *names.get(index)?))
}

/// Whether the pipeline makes the value, as opposed to interpreting it.
fn is_generated(name: SystemName) -> bool {
    (SystemName::VertexId..=SystemName::SampleIndex).contains(&name)
}

fn precision(number: Number) -> Precision {
    match number {
        Number::Min16Float => Precision::Float16,
        Number::Min10Float => Precision::Float10,
        Number::Min16Int | Number::Min12Int => Precision::Int16,
        Number::Min16Uint => Precision::Uint16,
        _ => Precision::Full,
    }
}
