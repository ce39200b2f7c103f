//! Inputs and outputs.
//!
//! Each member of a block becomes a variable of its own, since each has its own decorations. Of a block of
//! built-ins, only the members that the code names are declared.

use prismc_base::{Result, Span, Stage};
use prismc_ir::{
    Builtin, Data, DataId, Interpolation, Packing, Rate, Sampling, Scalar, Storage, Type, Value, Varying,
};

use spirv::{BuiltIn, Decoration, ExecutionMode, StorageClass};

use super::STREAMS;
use super::builtins::{Form, Meaning, describe};
use super::data::plain_data;
use super::settings::has_mode;
use crate::annotations::Target;
use crate::binary::Id;
use crate::context::Context;
use crate::error::{invalid, require, unsupported};
use crate::limits;
use crate::pointers::Root;
use crate::types::{Shape, number};

const BLEND_SOURCES: u32 = 2;
/// Of clipping, or of culling.
const DISTANCES: u32 = 8;

#[derive(Default)]
pub(super) struct Varyings {
    blocks: Vec<Block>,
    /// For each location of the inputs, the lanes that are taken.
    inputs: Vec<u8>,
    /// The same for each blend source of the outputs.
    outputs: [Vec<u8>; BLEND_SOURCES as usize],
    builtins: Vec<(StorageClass, BuiltIn)>,
}

struct Block {
    members: Vec<(Declaration, Option<Root>)>,
}

/// A variable, or a member of a block.
#[derive(Clone, Copy)]
struct Declaration {
    class: StorageClass,
    variable: Id,
    member: Option<Target>,
    ty: Id,
    /// The length of the array that has an element for each vertex or primitive.
    vertices: Option<u32>,
}

pub(crate) fn declare_varying(
    context: &mut Context<'_, '_>,
    id: Id,
    class: StorageClass,
    ty: Id,
) -> Result<Root> {
    if !context.interface.listed.contains(&id) {
        return Err(unsupported("using an input or output that the entry point doesn't list"));
    }
    let data = plain_data(context, ty)?;
    if context.builder.module.data.is_specialized(data) {
        return Err(unsupported("an input or output whose length is a specialization constant"));
    }
    let mut whole = Declaration { class, variable: id, member: None, ty, vertices: None };
    if whole.is_arrayed(context)? {
        let Shape::Array { element, length: length @ 1.. } = context.types.shape(ty)? else {
            return Err(invalid("the variable is no array with an element for each vertex"));
        };
        (whole.ty, whole.vertices) = (element, Some(length));
    }
    let mut location = whole.get(context, Decoration::Location);
    let shape = context.types.shape(whole.ty)?;
    if !matches!(shape, Shape::Struct { .. }) || !context.annotations.has(whole.ty, Decoration::Block) {
        return whole.declare(context, &mut location);
    }
    context.spend(context.types.members(shape).len())?;
    let mut members = Vec::new();
    for index in 0..context.types.members(shape).len() {
        let target = Target(whole.ty, Some(index as u32));
        let member =
            Declaration { member: Some(target), ty: context.types.members(shape)[index].ty, ..whole };
        location = context.annotations.get(target, Decoration::Location).or(location);
        let is_builtin = member.has(context, Decoration::BuiltIn);
        members.push((member, (!is_builtin).then(|| member.declare(context, &mut location)).transpose()?));
    }
    context.interface.varyings.blocks.push(Block { members });
    Ok(Root::Block(context.interface.varyings.blocks.len() - 1))
}

/// `index` is a constant that names a member.
pub(crate) fn block_member(context: &mut Context<'_, '_>, block: usize, index: Value) -> Result<Root> {
    let index = context.builder.known(index).expect("the step was checked") as usize;
    let root = match context.interface.varyings.blocks[block].members[index] {
        (_, Some(root)) => root,
        (member, None) => member.declare(context, &mut None)?,
    };
    context.interface.varyings.blocks[block].members[index].1 = Some(root);
    Ok(root)
}

impl Declaration {
    fn get(&self, context: &Context<'_, '_>, decoration: Decoration) -> Option<u32> {
        self.member
            .into_iter()
            .chain([self.variable.into()])
            .find_map(|target| context.annotations.get(target, decoration))
    }

    fn has(&self, context: &Context<'_, '_>, decoration: Decoration) -> bool {
        self.get(context, decoration).is_some()
    }

    fn is_input(&self) -> bool {
        self.class == StorageClass::Input
    }

    fn is_arrayed(&self, context: &Context<'_, '_>) -> Result<bool> {
        let builtin = self.get(context, Decoration::BuiltIn).and_then(BuiltIn::from_u32);
        let is_of_vertex = matches!(
            builtin,
            None | Some(
                BuiltIn::Position | BuiltIn::PointSize | BuiltIn::ClipDistance | BuiltIn::CullDistance
            )
        );
        let first_member = Target(context.types.innermost(self.ty)?, Some(0));
        let is_of_patch =
            self.has(context, Decoration::Patch) || context.annotations.has(first_member, Decoration::Patch);
        Ok(match (context.entry.stage, self.is_input()) {
            (Stage::Mesh, false) => true,
            (Stage::Hull, _) | (Stage::Domain | Stage::Geometry, true) => is_of_vertex && !is_of_patch,
            _ => false,
        })
    }

    /// Moves `location` past the variable.
    fn declare(&self, context: &mut Context<'_, '_>, location: &mut Option<u32>) -> Result<Root> {
        let (mut data, mut varying) = (plain_data(context, self.ty)?, self.qualifiers(context)?);
        let mut root: fn(_) -> Root = Root::Variable;
        if let Some(builtin) = self.get(context, Decoration::BuiltIn) {
            let builtin = BuiltIn::from_u32(builtin)
                .ok_or_else(|| unsupported(format_args!("the built-in {builtin}")))?;
            if self.check_builtin(context, builtin, data, &mut varying)? == Meaning::Computed {
                return Ok(Root::Computed(builtin));
            }
            if builtin == BuiltIn::SampleMask {
                (data, root) =
                    (context.builder.module.data.child(data, 0).expect("it is an array"), Root::Mask);
            }
        } else {
            self.place(context, data, location, &mut varying)?;
        }
        let name = self.name(context)?;
        let module = &mut context.builder.module;
        let mut leaf = data;
        while let Some(first) = module.data.child(leaf, 0) {
            leaf = first;
        }
        if let Data::Leaf { ty, signed } = module.data[leaf] {
            varying.number = number(ty.scalar, signed);
        }
        let data = self.vertices.map_or(data, |vertices| module.data.array(data, vertices));

        let storage = if self.is_input() { Storage::Input } else { Storage::Output };
        Ok(root(module.add_variable(name, data, storage(Box::new(varying)))))
    }

    fn name(&self, context: &mut Context<'_, '_>) -> Result<String> {
        let whole = context.name(self.variable)?;
        let member = self.member.map_or(Ok(""), |member| context.name(member))?;
        Ok([whole, if whole.is_empty() || member.is_empty() { "" } else { "." }, member].concat())
    }

    fn qualifiers(&self, context: &mut Context<'_, '_>) -> Result<Varying> {
        // An array of blocks stays whole, and so has the qualifiers that its members share.
        let element = context.types.innermost(self.ty)?;
        let members = context.types.members(context.types.shape(element)?).len() as u32;
        context.spend(members as usize)?;
        let of_member = |member| context.annotations.all(Target(element, Some(member)));
        if context.annotations.has(element, Decoration::Block)
            && (1..members).any(|member| of_member(member) != of_member(0))
        {
            return Err(unsupported("an array of blocks whose members have different qualifiers"));
        }
        let has = |decoration| {
            self.has(context, decoration) || context.annotations.has(Target(element, Some(0)), decoration)
        };
        let stage = context.entry.stage;
        let is_patch = has(Decoration::Patch);
        require(
            !is_patch || stage == if self.is_input() { Stage::Domain } else { Stage::Hull },
            "only tessellation has patches",
        )?;
        let stream = self.get(context, Decoration::Stream).unwrap_or(0);
        require(
            stream == 0 || stream < STREAMS && stage == Stage::Geometry && !self.is_input(),
            "there is no such stream",
        )?;
        Ok(Varying {
            interpolation: match (has(Decoration::Flat), has(Decoration::NoPerspective)) {
                (true, _) => Interpolation::Flat,
                (_, true) => Interpolation::NoPerspective,
                _ => Interpolation::Perspective,
            },
            sampling: match (has(Decoration::Sample), has(Decoration::Centroid)) {
                (true, _) => Sampling::Sample,
                (_, true) => Sampling::Centroid,
                _ => Sampling::Center,
            },
            rate: match self.vertices {
                _ if has(Decoration::PerPrimitiveNV) && matches!(stage, Stage::Mesh | Stage::Pixel) => {
                    Rate::Primitive
                }
                Some(_) => Rate::Vertex,
                None if is_patch => Rate::Patch,
                None => Rate::Invocation,
            },
            stream: stream as u8,
            invariant: has(Decoration::Invariant),
            ..Varying::default()
        })
    }

    fn check_builtin(
        &self,
        context: &mut Context<'_, '_>,
        builtin: BuiltIn,
        data: DataId,
        varying: &mut Varying,
    ) -> Result<Meaning> {
        let (description, stage) = (describe(builtin)?, context.entry.stage);
        if !description.exists(stage, self.is_input()) {
            return Err(invalid(format!("a {} shader has no {:?} {builtin:?}", stage.name(), self.class)));
        }
        let table = &context.builder.module.data;
        let is = |data: DataId, wanted: Type| matches!(table[data], Data::Leaf { ty, .. } if ty == wanted);
        let fits = match (description.form, &table[data]) {
            (Form::Array(ty, wanted), &Data::Array { element, length, .. }) => {
                is(element, ty) && wanted.map_or(length <= DISTANCES, |wanted| wanted == length)
            }
            (form, _) => matches!(form, Form::Single(ty) if is(data, ty)),
        };
        require(fits, "the built-in has the wrong type")?;
        let declared = &mut context.interface.varyings.builtins;
        require(!declared.contains(&(self.class, builtin)), "the built-in is declared twice")?;
        declared.push((self.class, builtin));
        let Meaning::Variable(mut meaning) = description.meaning else { return Ok(Meaning::Computed) };
        let is_of_vertex = matches!(
            meaning,
            Builtin::Position | Builtin::PointSize | Builtin::ClipDistance | Builtin::CullDistance
        );
        require(
            is_of_vertex || self.vertices.is_none() || stage == Stage::Mesh,
            "the built-in is no part of a vertex",
        )?;
        varying.rate = match meaning {
            Builtin::TessFactor | Builtin::InsideTessFactor => Rate::Patch,
            _ if self.vertices.is_none() => Rate::Invocation,
            _ if is_of_vertex => Rate::Vertex,
            _ => Rate::Primitive,
        };
        match builtin {
            BuiltIn::BaryCoordNoPerspKHR => varying.interpolation = Interpolation::NoPerspective,
            BuiltIn::FragDepth if has_mode(context, ExecutionMode::DepthGreater) => {
                meaning = Builtin::DepthGreaterEqual
            }
            BuiltIn::FragDepth if has_mode(context, ExecutionMode::DepthLess) => {
                meaning = Builtin::DepthLessEqual
            }
            _ => {}
        }
        varying.builtin = Some(meaning);
        Ok(description.meaning)
    }

    fn place(
        &self,
        context: &mut Context<'_, '_>,
        data: DataId,
        location: &mut Option<u32>,
        varying: &mut Varying,
    ) -> Result<()> {
        let (stage, row) =
            (context.entry.stage, location.ok_or_else(|| invalid("an input or output has no location"))?);
        let has_varyings = !matches!(stage, Stage::Compute | Stage::Amplification)
            && (stage != Stage::Mesh || !self.is_input());
        require(has_varyings, "this stage has only built-in inputs or outputs")?;
        let lane = self.get(context, Decoration::Component).unwrap_or(0);
        require(lane < 4, "there is no such component")?;
        varying.location = Some(Packing { row, lane: lane as u8 });
        if stage == Stage::Pixel && !self.is_input() {
            (varying.builtin, varying.index) = (Some(Builtin::Target), row);
            varying.blend_index = self.get(context, Decoration::Index);
            require(varying.blend_index.unwrap_or(0) < BLEND_SOURCES, "there is no such blend source")?;
        }
        limits::LOCATIONS.check(context.builder.module.data.leaves(data) as usize, Span::NONE)?;
        let (mut next, mut pending) = (row, vec![data]);
        while let Some(part) = pending.pop() {
            context.spend(1)?;
            match context.builder.module.data[part] {
                Data::Leaf { ty, .. } => next = self.occupy(context, varying, ty, next)?,
                Data::Array { element, length, matrix, .. } => {
                    require(lane == 0 || !matrix, "a matrix has no component")?;
                    limits::LOCATIONS.check(length as usize, Span::NONE)?;
                    pending.extend(std::iter::repeat_n(element, length as usize));
                }
                Data::Struct { ref members, .. } => {
                    require(lane == 0, "a struct has no component")?;
                    pending.extend(members.iter().rev().map(|member| member.data));
                }
                _ => {}
            }
        }
        *location = Some(next);
        Ok(())
    }

    /// Takes the lanes of one scalar or vector, and returns the next location.
    fn occupy(&self, context: &mut Context<'_, '_>, varying: &Varying, ty: Type, row: u32) -> Result<u32> {
        limits::LOCATIONS.check(row as usize, Span::NONE)?;
        require(ty.scalar.bits() >= 16, "an input or output holds numbers of 16 bits or more")?;
        let is_interpolated = context.entry.stage == Stage::Pixel
            && self.is_input()
            && varying.interpolation != Interpolation::Flat;
        require(
            !is_interpolated || matches!(ty.scalar, Scalar::F16 | Scalar::F32),
            "this input of a pixel shader must be flat",
        )?;
        let (first, width) =
            (varying.location.map_or(0, |location| location.lane), ty.scalar.bits().div_ceil(32) as u8);
        let lanes = ty.lanes * width;
        require(
            first.is_multiple_of(width) && (first == 0 || first + lanes <= 4),
            "the component leaves no room",
        )?;
        let (mask, rows) = (((1u16 << lanes) - 1) << first, u32::from(lanes.div_ceil(4)));
        let Varyings { inputs, outputs, .. } = &mut context.interface.varyings;
        let locations =
            if self.is_input() { inputs } else { &mut outputs[varying.blend_index.unwrap_or(0) as usize] };
        locations.resize(locations.len().max((row + rows) as usize), 0);
        for part in 0..rows {
            let taken = &mut locations[(row + part) as usize];
            let wanted = (mask >> (4 * part) & 15) as u8;
            require(*taken & wanted == 0, "two inputs or two outputs share a location")?;
            *taken |= wanted;
        }
        Ok(row + rows)
    }
}
