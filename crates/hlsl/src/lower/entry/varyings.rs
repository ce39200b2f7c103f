//! Loading inputs, storing outputs, and emitting vertices.

use prismc_base::Result;
use prismc_ir::{self as ir, Builtin, Detail, Hint, Op, Value, Values};

use super::super::Lowering;
use super::super::anatomy::value_type;
use super::super::conversions::convert_scalars;
use super::super::places::Vertex;
use super::semantics::Boundary;
use super::{Element, Reading};
use crate::tree::{Scalar, TypeId};

impl Lowering<'_> {
    fn vertex_path(&mut self, element: &Element, vertex: Vertex) -> Values {
        match vertex {
            Vertex::At(index) => Values::from_slice(&[index]),
            _ if element.site.boundary == Boundary::HULL_OUT => {
                let point = self.builder.module.builtin_input(Builtin::InvocationId, ir::Type::I32);
                Values::from_slice(&[self.builder.load(ir::Type::I32, point, &[])])
            }
            _ => Values::new(),
        }
    }

    pub(in super::super) fn load_varying(
        &mut self,
        index: u32,
        vertex: Vertex,
        scalar: Scalar,
        lanes: u8,
    ) -> Value {
        let (element, reading) = self.interface.varyings[index as usize];
        let Some(element) = self.interface.elements.get(element).cloned() else {
            let is_helper = self.builder.emit(Op::IsHelper, ir::Type::BOOL, &[], Detail::None);
            let is_helper = convert_scalars(&mut self.builder, is_helper, Scalar::Bool, scalar);
            return self.builder.splat(is_helper, lanes);
        };
        let path = self.vertex_path(&element, vertex);
        let builder = &mut self.builder;
        let whole = builder.load(value_type(element.scalar, element.lanes), element.variable, &path);
        let value = builder.truncate(whole, lanes);
        match reading {
            Reading::Facing => {
                let [front, back] =
                    [1.0, -1.0].map(|sign| builder.float(ir::Type::F32.with_lanes(lanes), sign));
                let sign = builder.select(value, front, back);
                convert_scalars(builder, sign, Scalar::Float, scalar)
            }
            Reading::PixelCorner if element.scalar.is_float() => {
                let corner = builder.unary(Op::Floor, value);
                convert_scalars(builder, corner, element.scalar, scalar)
            }
            _ => convert_scalars(builder, value, element.scalar, scalar),
        }
    }

    pub(in super::super) fn store_varying(
        &mut self,
        index: u32,
        vertex: Vertex,
        value: Value,
        scalar: Scalar,
        lanes: u8,
    ) {
        let element = self.interface.elements[self.interface.varyings[index as usize].0].clone();
        let value = match self.varying(&element).builtin {
            None | Some(Builtin::Target) => self.convert_for_storing(value, scalar, element.scalar),
            Some(_) => convert_scalars(&mut self.builder, value, scalar, element.scalar),
        };
        if !self.interface.clip_planes.is_empty() && self.varying(&element).builtin == Some(Builtin::Position)
        {
            self.interface.position =
                Some(convert_scalars(&mut self.builder, value, element.scalar, Scalar::Float));
        }
        let last = value.ty().lanes - 1;
        let value = self.builder.shuffle((0..element.lanes).map(|lane| (value, lane.min(last))));
        let path = self.vertex_path(&element, vertex);
        self.builder.store_lanes(element.variable, &path, value, lanes);
    }

    /// Emits a vertex to a stream.
    pub(in super::super) fn append(&mut self, stream: Value, ty: TypeId, vertex: &[Value]) -> Result<()> {
        self.for_stream(stream, Some(ty), |lowering, number| {
            lowering.write(&lowering.interface.streams[number as usize].1.clone(), vertex)?;
            lowering.store_clip_distances()?;
            lowering.builder.effect(Op::Emit, &[], Detail::Index(number));
            Ok(())
        })
    }

    pub(in super::super) fn restart_strip(&mut self, stream: Value) -> Result<()> {
        self.for_stream(stream, None, |lowering, number| {
            lowering.builder.effect(Op::Cut, &[], Detail::Index(number));
            Ok(())
        })
    }

    /// Builds for each stream that a value may be. Inlining later tells which it is.
    fn for_stream(
        &mut self,
        stream: Value,
        ty: Option<TypeId>,
        build: impl Fn(&mut Self, u32) -> Result<()>,
    ) -> Result<()> {
        let known = self.builder.known(stream);
        let may_be = |&number: &u32| {
            ty.is_none_or(|ty| ty == self.interface.streams[number as usize].1.ty)
                && known.is_none_or(|known| known == number.into())
        };
        let numbers: Vec<u32> = (0..self.interface.streams.len() as u32).filter(may_be).collect();
        numbers.iter().try_for_each(|&number| self.check_stream(number))?;
        if let [only] = numbers[..] {
            return build(self, only);
        }
        for number in numbers {
            let matches = self.builder.with_bits(Op::IEq, stream, number.into());
            self.builder.begin_if(matches, Hint::None);
            build(self, number)?;
            self.builder.end();
        }
        Ok(())
    }
}
