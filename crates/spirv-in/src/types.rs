//! SPIR-V's types, and the leaves that their values have in the IR.

use std::ops::Range;

use prismc_base::{Error, Result, Span};
use prismc_ir::{Dimension, Image, LengthStep, Number, Scalar, Type};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::{Decoration, Dim, ImageFormat, Op, StorageClass};

use crate::annotations::{Annotations, Target};
use crate::binary::{Id, Operands};
use crate::error::{invalid, require, unsupported};
use crate::id_map::IdMap;
use crate::limits;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    Void,
    /// A scalar is its own `component`.
    Leaf {
        ty: Type,
        signed: bool,
        component: Id,
    },
    Matrix {
        column: Id,
        columns: u32,
    },
    /// A kernel's vector, whose scalars are its leaves.
    Lanes {
        component: Id,
        count: u32,
    },
    /// A `length` of zero runs to the buffer's end.
    Array {
        element: Id,
        length: u32,
    },
    /// A stretch of the table of members.
    Struct {
        first: u32,
        count: u32,
    },
    Image {
        image: Image,
        is_storage: bool,
    },
    SampledImage {
        image: Id,
    },
    Sampler,
    AccelerationStructure,
    RayQuery,
    /// Zero stands for the pointee of a pointer that is only announced so far.
    Pointer {
        class: StorageClass,
        pointee: Id,
    },
}

#[derive(Clone, Copy)]
pub(crate) struct Member {
    pub(crate) ty: Id,
    first_leaf: u32,
    pub(crate) offset: Option<u32>,
    pub(crate) matrix: MatrixLayout,
}

/// How the matrices in a member lie in a buffer.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct MatrixLayout {
    pub(crate) stride: u32,
    pub(crate) is_row_major: bool,
}

pub(crate) type LeafTypes = SmallVec<[Type; 8]>;

#[derive(Clone, Copy)]
struct Entry {
    shape: Shape,
    /// These two saturate.
    leaves: u32,
    parts: u32,
    depth: u32,
}

pub(crate) struct Types {
    entries: IdMap<Entry>,
    members: Vec<Member>,
    /// The arrays whose shapes hold only the default of their length.
    pub(crate) specialized: FxHashMap<Id, Vec<LengthStep>>,
    is_kernel: bool,
}

impl Types {
    pub(crate) fn new(bound: u32, is_kernel: bool) -> Self {
        Self {
            entries: IdMap::new("a type", bound),
            members: Vec::new(),
            specialized: FxHashMap::default(),
            is_kernel,
        }
    }

    pub(crate) fn fail(&mut self, id: Id, error: Error) {
        self.entries.fail(id, error);
    }

    pub(crate) fn knows(&self, id: Id) -> bool {
        self.entries.knows(id)
    }

    #[inline]
    pub(crate) fn shape(&self, id: Id) -> Result<Shape> {
        Ok(self.entries.get(id)?.shape)
    }

    /// The type of a scalar or a vector.
    #[inline]
    pub(crate) fn leaf(&self, id: Id) -> Result<Type> {
        match self.entries.get(id)?.shape {
            Shape::Leaf { ty, .. } => Ok(ty),
            Shape::Pointer { class, .. } if self.has_addresses(class) => Ok(Type::I64),
            _ => Err(invalid(format!("%{id} is not a scalar or vector type"))),
        }
    }

    /// Whether pointers to such storage are numbers.
    #[inline]
    fn has_addresses(&self, class: StorageClass) -> bool {
        class == StorageClass::PhysicalStorageBuffer || self.is_kernel
    }

    /// Whether it is a pointer that has no value in the IR.
    pub(crate) fn is_logical_pointer(&self, id: Id) -> bool {
        let shape = self.entries.find(id).map(|entry| entry.shape);
        matches!(shape, Some(Shape::Pointer { class, .. }) if !self.has_addresses(class))
    }

    /// Checks that a value of type `found` may stand where one of `wanted` must. Only pointer types may repeat.
    pub(crate) fn require_same(&self, found: Id, wanted: Id) -> Result<()> {
        let is_same = found == wanted
            || matches!(self.shape(found)?, shape @ Shape::Pointer { .. } if shape == self.shape(wanted)?);
        if is_same { Ok(()) } else { Err(invalid(format!("the type %{found} stands where %{wanted} must"))) }
    }

    /// Empty, unless it is a struct.
    pub(crate) fn members(&self, shape: Shape) -> &[Member] {
        let Shape::Struct { first, count } = shape else { return &[] };
        &self.members[first as usize..][..count as usize]
    }

    /// The type without the arrays around it.
    pub(crate) fn innermost(&self, mut id: Id) -> Result<Id> {
        while let Shape::Array { element, .. } = self.shape(id)? {
            id = element;
        }
        Ok(id)
    }

    /// What it costs to handle a whole value of the type.
    pub(crate) fn parts(&self, id: Id) -> Result<usize> {
        Ok(self.entries.get(id)?.parts as usize)
    }

    /// How many elements, columns or members an aggregate has.
    pub(crate) fn child_count(&self, id: Id) -> Result<u32> {
        match self.shape(id)? {
            Shape::Array { length: 0, .. } => Err(invalid("a runtime array is used as a value")),
            Shape::Array { .. } if self.specialized.contains_key(&id) => {
                let error = unsupported("using an array whole, if its length is a specialization constant,");
                Err(error
                    .with_help("fix the constant's value first, as `spirv-opt --freeze-spec-const` does"))
            }
            Shape::Matrix { columns: count, .. }
            | Shape::Lanes { count, .. }
            | Shape::Array { length: count, .. }
            | Shape::Struct { count, .. } => Ok(count),
            _ => Err(invalid(format!("%{id} is not a struct, array or matrix type"))),
        }
    }

    /// The type of a part of an aggregate, and which of the aggregate's leaves are its.
    pub(crate) fn child(&self, id: Id, index: u32) -> Result<(Id, Range<usize>)> {
        require(index < self.child_count(id)?, "an index is past the end")?;
        let leaves = |id| Ok::<_, Error>(self.entries.get(id)?.leaves as usize);
        let (child, first) = match self.shape(id)? {
            Shape::Matrix { column: child, .. }
            | Shape::Lanes { component: child, .. }
            | Shape::Array { element: child, .. } => (child, leaves(child)?.saturating_mul(index as usize)),
            shape => {
                let member = self.members(shape)[index as usize];
                (member.ty, member.first_leaf as usize)
            }
        };
        Ok((child, first..first.saturating_add(leaves(child)?)))
    }

    /// The caller has paid for the type's [parts](Self::parts).
    pub(crate) fn push_leaf_types(&self, id: Id, types: &mut LeafTypes) -> Result<()> {
        match self.shape(id)? {
            Shape::Void => {}
            Shape::Leaf { ty, .. } => types.push(ty),
            Shape::Pointer { class, .. } if self.has_addresses(class) => types.push(Type::I64),
            Shape::Pointer { .. } => return Err(unsupported("a variable pointer")),
            Shape::RayQuery => return Err(invalid("a ray query is used as a value")),
            Shape::Image { .. } | Shape::Sampler | Shape::AccelerationStructure => types.push(Type::HANDLE),
            Shape::SampledImage { .. } => types.extend([Type::HANDLE; 2]),
            Shape::Matrix { .. } | Shape::Lanes { .. } | Shape::Array { .. } | Shape::Struct { .. } => {
                for index in 0..self.child_count(id)? {
                    self.push_leaf_types(self.child(id, index)?.0, types)?;
                }
            }
        }
        Ok(())
    }

    /// The shape that a type instruction declares. An array's length is a value, so the caller reads those.
    pub(crate) fn read(
        &mut self,
        op: Op,
        id: Id,
        operands: &mut Operands<'_>,
        annotations: &Annotations,
    ) -> Result<Shape> {
        let scalar = |scalar, signed| Shape::Leaf { ty: Type::new(scalar, 1), signed, component: id };
        Ok(match op {
            Op::TypeVoid | Op::TypeFunction => Shape::Void,
            Op::TypeBool => scalar(Scalar::Bool, false),
            Op::TypeInt => {
                let integers = [Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64];
                scalar(of_width(&integers, operands.word()?)?, operands.word()? != 0)
            }
            Op::TypeFloat if operands.0.len() > 1 => return Err(unsupported("this encoding of floats")),
            Op::TypeFloat => {
                scalar(of_width(&[Scalar::F16, Scalar::F32, Scalar::F64], operands.word()?)?, false)
            }
            Op::TypeVector => match (self.shape(operands.word()?)?, operands.word()?) {
                (Shape::Leaf { ty, signed, component }, lanes @ 2..=4) if ty.lanes == 1 => {
                    Shape::Leaf { ty: ty.with_lanes(lanes as u8), signed, component }
                }
                _ => return Err(invalid("a vector is two to four scalars")),
            },
            Op::TypeMatrix => {
                let [column, columns] = operands.words()?;
                let ty = self.leaf(column)?;
                let fits = ty.scalar.is_float() && ty.lanes > 1 && (2..=4).contains(&columns);
                require(fits, "a matrix is two to four vectors of floats")?;
                Shape::Matrix { column, columns }
            }
            Op::TypeRuntimeArray => Shape::Array { element: operands.word()?, length: 0 },
            Op::TypeStruct => self.read_struct(id, operands.0, annotations)?,
            Op::TypeImage => self.read_image(operands)?,
            Op::TypeSampledImage => {
                let image = operands.word()?;
                let is_sampled = matches!(self.shape(image)?, Shape::Image { is_storage: false, .. });
                require(is_sampled, "the operand is not the type of an image that can be sampled")?;
                Shape::SampledImage { image }
            }
            Op::TypeSampler => Shape::Sampler,
            Op::TypeAccelerationStructureKHR => Shape::AccelerationStructure,
            Op::TypeRayQueryKHR => Shape::RayQuery,
            _ => {
                let class = operands.named("storage class", StorageClass::from_u32)?;
                Shape::Pointer { class, pointee: if op == Op::TypePointer { operands.word()? } else { 0 } }
            }
        })
    }

    pub(crate) fn declare(&mut self, id: Id, shape: Shape) -> Result<()> {
        let mut entry = Entry { shape, leaves: 0, parts: 1, depth: 1 };
        let mut add = |child: Id, count: u32| {
            let child = self.entries.get(child)?;
            require(child.shape != Shape::Void, "an aggregate holds nothing of type void")?;
            entry.leaves = entry.leaves.saturating_add(child.leaves.saturating_mul(count));
            entry.parts = entry.parts.saturating_add(child.parts.saturating_mul(count));
            entry.depth = entry.depth.max(child.depth + 1);
            limits::TYPE_DEPTH.check(entry.depth as usize, Span::NONE)
        };
        match shape {
            Shape::Void => {}
            Shape::Matrix { column: child, columns: count }
            | Shape::Lanes { component: child, count }
            | Shape::Array { element: child, length: count } => add(child, count)?,
            Shape::Struct { .. } => self.members(shape).iter().try_for_each(|member| add(member.ty, 1))?,
            Shape::SampledImage { .. } => entry.leaves = 2,
            _ => entry.leaves = 1,
        }
        match (self.entries.find(id).map(|announced| announced.shape), shape) {
            (Some(Shape::Pointer { class: announced, pointee: 0 }), Shape::Pointer { class, .. })
                if announced == class =>
            {
                self.entries.get_mut(id).map(|announced| *announced = entry)
            }
            _ => self.entries.insert(id, entry),
        }
    }

    fn read_struct(&mut self, id: Id, types: &[Id], annotations: &Annotations) -> Result<Shape> {
        let (first, mut first_leaf) = (self.members.len() as u32, 0u32);
        for (index, &ty) in (0..).zip(types) {
            let target = Target(id, Some(index));
            let matrix = match self.shape(self.innermost(ty)?)? {
                Shape::Matrix { .. } => MatrixLayout {
                    stride: annotations.get(target, Decoration::MatrixStride).unwrap_or(0),
                    is_row_major: annotations.has(target, Decoration::RowMajor),
                },
                _ => MatrixLayout::default(),
            };
            self.members.push(Member {
                ty,
                first_leaf,
                offset: annotations.get(target, Decoration::Offset),
                matrix,
            });
            first_leaf = first_leaf.saturating_add(self.entries.get(ty)?.leaves);
        }
        Ok(Shape::Struct { first, count: types.len() as u32 })
    }

    fn read_image(&self, operands: &mut Operands<'_>) -> Result<Shape> {
        let texel = match self.shape(operands.word()?)? {
            Shape::Leaf { ty: ty @ (Type::F32 | Type::I32 | Type::I64), signed, .. } => {
                number(ty.scalar, signed)
            }
            _ => return Err(invalid("an image holds 32-bit numbers or 64-bit integers")),
        };
        let dimension = match operands.named("dimension", Dim::from_u32)? {
            Dim::Dim1D => Dimension::One,
            Dim::Dim2D => Dimension::Two,
            Dim::Dim3D => Dimension::Three,
            Dim::DimCube => Dimension::Cube,
            Dim::DimBuffer => Dimension::Buffer,
            Dim::DimSubpassData => Dimension::InputAttachment,
            other => return Err(unsupported(format_args!("the dimension {other:?}"))),
        };
        let [_depth, arrayed, multisampled, sampled] = operands.words()?;
        let (arrayed, multisampled) = (arrayed != 0, multisampled != 0);
        let format = operands.named("image format", ImageFormat::from_u32)? as u32;
        let exists = matches!(sampled, 1 | 2)
            && (!arrayed || matches!(dimension, Dimension::One | Dimension::Two | Dimension::Cube))
            && (!multisampled || matches!(dimension, Dimension::Two | Dimension::InputAttachment))
            && (sampled == 2 || dimension != Dimension::InputAttachment);
        require(exists, "Vulkan has no such kind of image")?;
        let is_storage = sampled == 2 && dimension != Dimension::InputAttachment;
        let format = is_storage.then_some(format);
        let image = Image { dimension, arrayed, multisampled, texel, lanes: 4, format, ..Image::default() };
        Ok(Shape::Image { image, is_storage })
    }
}

fn of_width(scalars: &[Scalar], bits: u32) -> Result<Scalar> {
    let found = scalars.iter().copied().find(|scalar| scalar.bits() == bits);
    found.ok_or_else(|| invalid(format!("no such number has {bits} bits")))
}

/// The nearest type that the IR's interface has a name for.
pub(crate) fn number(scalar: Scalar, signed: bool) -> Number {
    match (scalar, signed) {
        (Scalar::Bool, _) => Number::Bool,
        (Scalar::F16, _) => Number::Float16,
        (Scalar::F32, _) => Number::Float,
        (Scalar::F64, _) => Number::Double,
        (Scalar::I8 | Scalar::I16, true) => Number::Int16,
        (Scalar::I8 | Scalar::I16, false) => Number::Uint16,
        (Scalar::I64, true) => Number::Int64,
        (Scalar::I64, false) => Number::Uint64,
        (_, true) => Number::Int,
        (_, false) => Number::Uint,
    }
}
