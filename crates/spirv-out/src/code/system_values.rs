//! Loads and stores of built-ins, between the source's type and meaning and Vulkan's.

use prismc_base::{Result, Stage};
use prismc_ir::{Builtin, Data, Scalar, Type, Value, VariableId};
use spirv::{Op as Spv, StorageClass};

use super::lanes::lane;
use super::memory::{Place, lanes_of};
use super::words::Index;
use crate::binary::{Assembler, Id, Ids};
use crate::interface::builtins::{self, Port};
use crate::writer::Writer;

const Y: u8 = 1;
const W: u8 = 3;

/// Takes the step that picks a vertex or a primitive, and gives the rest of the path.
fn enter<'a>(writer: &mut Writer<'_>, port: Port, path: &'a [Value]) -> (Place, &'a [Value]) {
    let (outer, rest) = path.split_at(port.is_arrayed.into());
    let steps = writer.ids(outer);
    (Place { base: port.id, class: port.class, steps, leaf: port.ty.into(), non_uniform: false }, rest)
}

/// The number of the first scalar that a path reaches.
fn scalar_index(writer: &mut Writer<'_>, port: Port, path: &[Value]) -> Index {
    let (module, mut index, mut data) = (writer.module, Index::default(), port.data);
    index.add_constant(port.first.unwrap_or(0));
    for &step in path {
        let element = module.data.child(data, 0);
        index.add_product(writer, step, element.map_or(1, |element| builtins::scalars(module, element)));
        data = element.unwrap_or(data);
    }
    index
}

pub(super) fn load(writer: &mut Writer<'_>, variable: VariableId, path: &[Value], ty: Type) -> Result<Id> {
    let port = builtins::port(writer, variable)?;
    let (place, path) = enter(writer, port, path);
    let found = port.ty.with_lanes(ty.lanes);
    let value = if port.first.is_some() {
        let index = scalar_index(writer, port, path);
        let load = |lane: u8| place.part(index.at(writer, lane.into())).load(writer);
        let lanes: Ids = (0..ty.lanes).map(load).collect();
        writer.out.construct(found, &lanes)
    } else {
        let whole = place.load(writer);
        let needed = if path.is_empty() { ty.lanes } else { declared_lanes(writer, port) };
        let whole = to_direct3d(writer, port, whole, needed)?;
        match path.first().filter(|_| port.ty.lanes > 1).map(|&step| writer.id(step)) {
            Some(step) => writer.out.emit(Spv::VectorExtractDynamic, found, &[whole, step]),
            None => writer.out.resize(whole, port.ty, ty.lanes),
        }
    };
    Ok(convert(&mut writer.out, value, found, ty.scalar))
}

fn declared_lanes(writer: &Writer<'_>, port: Port) -> u8 {
    if let Data::Leaf { ty, .. } = writer.module.data[port.data] { ty.lanes } else { port.ty.lanes }
}

/// Gives the first `lanes` of a value the meaning that the IR has for them.
fn to_direct3d(writer: &mut Writer<'_>, port: Port, value: Id, lanes: u8) -> Result<Id> {
    let is_pixel = writer.module.profile.stage == Stage::Pixel;
    let native = writer.options.native;
    Ok(match port.builtin {
        Builtin::VertexId if native.vertex_id => value,
        Builtin::InstanceId if native.instance_id => value,
        Builtin::Position if is_pixel && !native.position && lanes > W => {
            let (w, one) = (writer.out.lane(value, port.ty, W), writer.out.float(Type::F32, 1.0));
            let w = writer.out.emit(Spv::FDiv, Type::F32, &[one, w]);
            writer.out.emit(Spv::CompositeInsert, port.ty, &[w, value, W.into()])
        }
        Builtin::VertexId | Builtin::InstanceId => {
            let base =
                if port.builtin == Builtin::VertexId { Builtin::BaseVertex } else { Builtin::BaseInstance };
            let base = builtins::read(writer, base)?;
            writer.out.emit(Spv::ISub, Type::I32, &[value, base])
        }
        _ if is_inverted(writer, port) => invert_y(&mut writer.out, value, port.ty),
        _ => value,
    })
}

fn is_inverted(writer: &Writer<'_>, port: Port) -> bool {
    let is_position = port.builtin == Builtin::Position && port.class == StorageClass::Output;
    is_position && writer.options.invert_y && writer.module.profile.stage != Stage::Hull
}

fn invert_y(out: &mut Assembler, position: Id, ty: Type) -> Id {
    let y = out.lane(position, ty, Y);
    let y = out.emit(Spv::FNegate, Type::F32, &[y]);
    out.emit(Spv::CompositeInsert, ty, &[y, position, Y.into()])
}

pub(super) fn store(
    writer: &mut Writer<'_>,
    variable: VariableId,
    path: &[Value],
    value: Value,
    mask: u8,
) -> Result<()> {
    let (port, ty) = (builtins::port(writer, variable)?, value.ty());
    let (place, path) = enter(writer, port, path);
    if port.first.is_none() && path.is_empty() && ty.lanes == port.ty.lanes && mask == ty.mask() {
        let value = writer.id(value);
        let value = convert(&mut writer.out, value, ty, port.ty.scalar);
        let value = if is_inverted(writer, port) { invert_y(&mut writer.out, value, port.ty) } else { value };
        place.store(writer, value);
        return Ok(());
    }
    let index = scalar_index(writer, port, path);
    for written in lanes_of(mask).filter(|&lane| port.first.is_some() || lane < port.ty.lanes) {
        let value = lane(writer, value, written);
        let mut value = convert(&mut writer.out, value, ty.with_lanes(1), port.ty.scalar);
        if port.first.is_none() && port.ty.lanes == 1 {
            place.store(writer, value);
            continue;
        }
        let step = index.at(writer, written.into());
        if is_inverted(writer, port) && (written == Y || !path.is_empty()) {
            let (out, y) = (&mut writer.out, u32::from(Y));
            let (negated, y) = (out.emit(Spv::FNegate, Type::F32, &[value]), out.u32(y));
            let is_y = (step != y).then(|| out.emit(Spv::IEqual, Type::BOOL, &[step, y]));
            value = is_y.map_or(negated, |is_y| out.emit(Spv::Select, Type::F32, &[is_y, negated, value]));
        }
        place.part(step).store(writer, value);
    }
    Ok(())
}

/// The same numbers as another scalar. Integers count as unsigned.
fn convert(out: &mut Assembler, value: Id, from: Type, scalar: Scalar) -> Id {
    let to = from.with_scalar(scalar);
    match (from.scalar.is_float(), scalar.is_float()) {
        _ if from == to => value,
        (_, is_float) if from.scalar == Scalar::Bool => {
            let (one, zero) =
                (if is_float { out.float(to, 1.0) } else { out.splat(to, 1) }, out.splat(to, 0));
            out.emit(Spv::Select, to, &[value, one, zero])
        }
        (is_float, _) if scalar == Scalar::Bool => {
            let zero = out.splat(from, 0);
            out.emit(if is_float { Spv::FUnordNotEqual } else { Spv::INotEqual }, to, &[value, zero])
        }
        (true, true) => out.emit(Spv::FConvert, to, &[value]),
        (true, false) => out.emit(Spv::ConvertFToU, to, &[value]),
        (false, true) => out.emit(Spv::ConvertUToF, to, &[value]),
        (false, false) => out.emit(Spv::UConvert, to, &[value]),
    }
}
