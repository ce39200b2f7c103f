//! The three signatures. An element may span several rows, each of which becomes a variable.

use prismc_base::{Result, Span, Stage};
use prismc_ir::{
    Builtin, Data, Domain, Interpolation, Module, Number, Packing, Rate, Sampling, Scalar, Storage, Type,
    VariableId, Varying,
};

use super::Precision;
use crate::error::{invalid, require};
use crate::limits;
use crate::llvm::Node;

const STREAM_TAG: u32 = 0;
/// The row of an element that takes no register.
const UNPLACED: u32 = u32::MAX;
const REGISTERS: u32 = 32;
const TARGETS: u32 = 8;
const DISTANCES: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Input,
    Output,
    /// The patch constants, or a mesh shader's outputs for each primitive.
    Patch,
}

#[derive(Clone, Copy)]
pub(crate) struct Element {
    /// The variable of the first row. The others follow it.
    first: VariableId,
    pub(crate) rows: u32,
    /// Of one row.
    pub(crate) ty: Type,
    pub(crate) signed: bool,
    /// Whether each variable is an array, by vertex or by primitive.
    pub(crate) arrayed: bool,
    pub(crate) builtin: Option<Builtin>,
}

impl Element {
    pub(crate) fn row(self, row: u32) -> VariableId {
        VariableId(self.first.0 + row)
    }
}

pub(crate) struct Signatures([Vec<Element>; 3]);

impl Signatures {
    pub(super) fn read(lists: Node<'_>, precision: Precision, module: &mut Module) -> Result<Self> {
        let mut read = |side: Side| {
            let (list, mut taken) = (lists.list(side as usize)?, Taken::default());
            let element = |index| {
                let node = list.node(index)?;
                let declared = Declared::read(node, precision)?;
                declared.declare(side, &mut taken, module).map_err(|error| node.locate(error))
            };
            (0..list.len()).map(element).collect::<Result<_>>()
        };
        Ok(Self([read(Side::Input)?, read(Side::Output)?, read(Side::Patch)?]))
    }

    pub(crate) fn of(&self, side: Side) -> &[Element] {
        &self.0[side as usize]
    }
}

/// An element as the metadata has it.
struct Declared {
    /// Of the first row, and without what depends on the stage.
    varying: Varying,
    indices: Vec<u32>,
    lanes: u8,
}

impl Declared {
    fn read(node: Node<'_>, precision: Precision) -> Result<Self> {
        use {Interpolation::*, Sampling::*};
        const MODES: [(Interpolation, Sampling); 8] = [
            (Perspective, Center),
            (Flat, Center),
            (Perspective, Center),
            (Perspective, Centroid),
            (NoPerspective, Center),
            (NoPerspective, Centroid),
            (Perspective, Sample),
            (NoPerspective, Sample),
        ];
        let number = node.keyword(2, "type for a semantic", |component| {
            precision.number(component).filter(|number| number.scalar().bits() <= 32)
        })?;
        let (interpolation, sampling) =
            node.keyword(5, "interpolation", |mode| MODES.get(mode as usize).copied())?;
        let (rows, lanes) =
            (node.within(6, "count of rows", 1..=REGISTERS)?, node.within(7, "count of columns", 1..=4)?);
        let register = match node.number(8)? {
            UNPLACED => None,
            _ => Some(Packing {
                row: node.within(8, "first row", 0..=REGISTERS - rows)?,
                lane: node.within(9, "first column", 0..=4 - lanes)? as u8,
            }),
        };
        let extras = node.list(10)?;
        let varying = Varying {
            semantic: node.text(1)?.into_owned(),
            builtin: node.keyword(3, "system value", |kind| SYSTEM_VALUES.get(kind as usize).copied())?,
            number,
            interpolation: if number.scalar().is_float() { interpolation } else { Flat },
            sampling,
            stream: extras.tagged(STREAM_TAG)?.map_or(Ok(0), |index| extras.within(index, "stream", 0..=3))?
                as u8,
            register,
            ..Varying::default()
        };
        let indices = node.node(4)?;
        let indices = (0..rows as usize).map(|row| indices.number(row)).collect::<Result<_>>()?;
        Ok(Self { varying, indices, lanes: lanes as u8 })
    }

    fn declare(self, side: Side, taken: &mut Taken, module: &mut Module) -> Result<Element> {
        let Self { mut varying, indices, lanes } = self;
        let (stage, settings) = (module.profile.stage, &module.settings);
        let is_input = side == Side::Input || side == Side::Patch && stage == Stage::Domain;
        varying.builtin = varying.builtin.filter(|&builtin| has_meaning(builtin, stage, side));
        require(varying.stream < settings.streams.max(1), "a semantic is in a stream that isn't declared")?;
        require(varying.builtin.is_some() || varying.register.is_some(), "a semantic has no register")?;
        let is_target = stage == Stage::Pixel && side == Side::Output;
        require(varying.builtin.is_some() || !is_target, "a pixel shader's output is no system value")?;

        let (rate, length) = match (stage, side) {
            (Stage::Compute | Stage::Amplification, _) | (Stage::Mesh, Side::Input) => {
                return Err(invalid("this stage has no such signature"));
            }
            (Stage::Geometry, Side::Input) if varying.builtin == Some(Builtin::PrimitiveId) => {
                (Rate::Invocation, None)
            }
            (Stage::Hull | Stage::Domain | Stage::Geometry, Side::Input) => {
                (Rate::Vertex, Some(settings.input_vertices))
            }
            (Stage::Hull | Stage::Mesh, Side::Output) => (Rate::Vertex, Some(settings.output_vertices)),
            (Stage::Hull | Stage::Domain, Side::Patch) => (Rate::Patch, None),
            (Stage::Mesh, Side::Patch) => (Rate::Primitive, Some(settings.output_primitives)),
            (_, Side::Patch) => return Err(invalid("this stage has no third signature")),
            _ => (Rate::Invocation, None),
        };
        varying.rate = rate;
        let scalar = match varying.builtin {
            Some(Builtin::FrontFace | Builtin::CullPrimitive) => Scalar::Bool,
            _ if varying.number == Number::Bool => Scalar::I32,
            _ => varying.number.scalar(),
        };
        let (ty, signed) = (Type::new(scalar, lanes), varying.number.is_signed_integer());
        let element = Element {
            first: module.variables.next_id(),
            rows: indices.len() as u32,
            ty,
            signed,
            arrayed: length.is_some(),
            builtin: varying.builtin,
        };
        limits::SIGNATURE_ROWS.check(module.variables.len() + indices.len(), Span::NONE)?;

        let (domain, leaf) = (settings.domain, module.data.intern(Data::Leaf { ty, signed }));
        let data = length.map_or(leaf, |length| module.data.array(leaf, length.max(1)));
        for (index, row) in indices.into_iter().zip(0..) {
            let register = varying.register.map(|first| Packing { row: first.row + row, ..first });
            let varying = Box::new(Varying { index, register, ..varying.clone() });
            taken.take(&varying, ty, domain)?;
            let semantic = varying.semantic.to_ascii_uppercase();
            match is_input {
                true => module.add_variable(format!("in.{semantic}{index}"), data, Storage::Input(varying)),
                false => {
                    module.add_variable(format!("out.{semantic}{index}"), data, Storage::Output(varying))
                }
            };
        }
        Ok(element)
    }
}

/// By the metadata's number. Those that operations read, and that never stand in a signature, are left out.
const SYSTEM_VALUES: [Option<Builtin>; 33] = {
    use Builtin::*;
    let known = [
        (1, VertexId),
        (2, InstanceId),
        (3, Position),
        (4, Layer),
        (5, Viewport),
        (6, ClipDistance),
        (7, CullDistance),
        (10, PrimitiveId),
        (12, SampleIndex),
        (13, FrontFace),
        (14, Coverage),
        (16, Target),
        (17, Depth),
        (18, DepthLessEqual),
        (19, DepthGreaterEqual),
        (20, StencilReference),
        (25, TessFactor),
        (26, InsideTessFactor),
        (28, Barycentrics),
        (29, ShadingRate),
        (30, CullPrimitive),
    ];
    let (mut table, mut index) = ([None; 33], 0);
    while index < known.len() {
        table[known[index].0] = Some(known[index].1);
        index += 1;
    }
    table
};

/// Whether the pipeline gives or takes a system value at this boundary, rather than passing it along.
fn has_meaning(builtin: Builtin, stage: Stage, side: Side) -> bool {
    use {Builtin::*, Stage::*};
    let reaches_pixels =
        matches!((stage, side), (Vertex | Domain | Geometry, Side::Output) | (Mesh, Side::Patch));
    let enters_pixel = (stage, side) == (Pixel, Side::Input);
    match builtin {
        VertexId | InstanceId => (stage, side) == (Vertex, Side::Input),
        Position | ClipDistance | CullDistance => {
            !matches!((stage, side), (Vertex, Side::Input) | (Pixel, Side::Output) | (_, Side::Patch))
        }
        Layer | Viewport => reaches_pixels || enters_pixel,
        ShadingRate => reaches_pixels && stage != Domain || enters_pixel,
        PrimitiveId => matches!((stage, side), (Geometry, _) | (Mesh, Side::Patch)) || enters_pixel,
        SampleIndex | FrontFace | Barycentrics => enters_pixel,
        TessFactor | InsideTessFactor => side == Side::Patch && stage != Mesh,
        CullPrimitive => (stage, side) == (Mesh, Side::Patch),
        _ => (stage, side) == (Pixel, Side::Output),
    }
}

/// What the elements of one signature have claimed.
#[derive(Default)]
struct Taken {
    /// For each stream and register, a mask of lanes.
    lanes: [[u8; REGISTERS as usize]; 4],
    /// Stream, system value and semantic index.
    builtins: Vec<(u8, Builtin, u32)>,
    distances: [u32; 4],
}

impl Taken {
    fn take(&mut self, varying: &Varying, ty: Type, domain: Option<Domain>) -> Result<()> {
        use Builtin::*;
        let stream = usize::from(varying.stream);
        if let Some(Packing { row, lane }) = varying.register {
            let (taken, mask) = (&mut self.lanes[stream][row as usize], ty.mask() << lane);
            require(*taken & mask == 0, "two semantics overlap")?;
            *taken |= mask;
        }
        let Some(builtin) = varying.builtin else { return Ok(()) };
        let (edges, insides) = match domain {
            Some(Domain::Quad) => (4, 2),
            Some(Domain::Triangle) => (3, 1),
            _ => (2, 0),
        };
        let is_float = ty.scalar.is_float();
        let (fits, most_lanes, count) = match builtin {
            Target => (
                varying.register.is_some_and(|place| place == Packing { row: varying.index, lane: 0 }),
                4,
                TARGETS,
            ),
            Position => (is_float, 4, 1),
            ClipDistance | CullDistance => (is_float, 4, u32::MAX),
            Barycentrics => (is_float, 3, 2),
            TessFactor => (is_float, 1, edges),
            InsideTessFactor => (is_float, 1, insides),
            Depth | DepthLessEqual | DepthGreaterEqual => (is_float, 1, 1),
            _ => (!is_float, 1, 1),
        };
        require(
            fits && ty.lanes <= most_lanes && varying.index < count,
            "a system value has the wrong type or index",
        )?;
        let family = if matches!(builtin, DepthLessEqual | DepthGreaterEqual) { Depth } else { builtin };
        let claim = (varying.stream, family, varying.index);
        require(!self.builtins.contains(&claim), "a system value is declared twice")?;
        self.builtins.push(claim);
        if matches!(builtin, ClipDistance | CullDistance) {
            self.distances[stream] += u32::from(ty.lanes);
        }
        require(self.distances[stream] <= DISTANCES, "there are more than eight clip and cull distances")
    }
}
