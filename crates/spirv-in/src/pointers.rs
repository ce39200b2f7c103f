//! Pointers: where they point, how an index moves them, and loads and stores of whole values through them.
//!
//! The IR knows a matrix as the vectors that lie in memory. So in a row-major matrix the two indices trade places,
//! and a column is read and written lane by lane.

use prismc_base::{Result, Stage};
use prismc_ir::{Detail, Flags, Op, Scalar, Storage, Type, Value, Values, VariableId};
use spirv::{BuiltIn, Decoration, StorageClass};

use crate::annotations::Target;
use crate::binary::Id;
use crate::context::Context;
use crate::error::{invalid, require, unsupported};
use crate::interface;
use crate::types::{MatrixLayout, Shape, Types};

/// All about a pointer that is known at compile time.
#[derive(Clone, Copy)]
pub(crate) struct Pointer {
    pub(crate) root: Root,
    pub(crate) class: StorageClass,
    pub(crate) pointee: Id,
    matrix: MatrixLayout,
    pub(crate) is_non_uniform: bool,
    /// Whether others may change or watch the memory. It counts only for an address: a resource is coherent as
    /// a whole.
    pub(crate) is_volatile: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Root {
    /// If it is an array of resources, the path starts with the element.
    Variable(VariableId),
    /// A variable that already holds all that is ever stored in it.
    Table(VariableId),
    /// A block of inputs or outputs, of which each member is a variable of its own.
    Block(usize),
    /// SPIR-V's array of sample masks, of which the IR has the only element.
    Mask(VariableId),
    /// An input that the IR has operations for.
    Computed(BuiltIn),
    /// The path is one device address.
    Address,
    /// The path ends with three coordinates and a sample. The pointee is the image's type.
    Texel(VariableId),
}

#[derive(Clone)]
pub(crate) struct Place {
    pub(crate) pointer: Pointer,
    pub(crate) path: Values,
}

/// Takes the place of a leaf, or of one of its lanes with that lane's number.
type Visitor<'v> = dyn FnMut(&mut Context<'_, '_>, &Place, Option<u8>) -> Result<()> + 'v;

fn has_explicit_layout(class: StorageClass) -> bool {
    use StorageClass::*;
    matches!(class, Uniform | StorageBuffer | PushConstant | PhysicalStorageBuffer)
}

impl Pointer {
    /// Whether its type alone doesn't tell where the pointee's numbers lie.
    pub(crate) fn needs_matrix_layout(&self, types: &Types) -> bool {
        self.matrix.is_row_major && !types.leaf(self.pointee).is_ok_and(|ty| ty.lanes == 1)
    }
}

impl Place {
    pub(crate) fn new(root: Root, class: StorageClass, pointee: Id) -> Place {
        let pointer = Pointer {
            root,
            class,
            pointee,
            matrix: MatrixLayout::default(),
            is_non_uniform: false,
            is_volatile: false,
        };
        Place { pointer, path: Values::new() }
    }

    /// Reads the next operand.
    pub(crate) fn operand(context: &mut Context<'_, '_>) -> Result<Place> {
        let id = context.operands.word()?;
        let definition = context.values.get(id)?;
        let pointer = match (definition.pointer, context.types.shape(definition.ty)?) {
            (Some(pointer), _) => pointer,
            (None, Shape::Pointer { class, pointee }) => {
                // It came through a phi, a call or memory, and may lead into any member unless it is of a block.
                let is_volatile = context.annotations.has_volatile_members
                    && !context.annotations.has(pointee, Decoration::Block);
                Pointer { is_volatile, ..Place::new(Root::Address, class, pointee).pointer }
            }
            _ => return Err(invalid(format!("%{id} is not a pointer"))),
        };
        Ok(Place { pointer, path: context.values.leaves(&mut context.builder, id)? })
    }

    /// Moves to an element, a column, a member or a lane.
    pub(crate) fn step(&mut self, context: &mut Context<'_, '_>, index: Value) -> Result<()> {
        let Pointer { root, class, pointee, matrix, .. } = self.pointer;
        let shape = context.types.shape(pointee)?;
        let scalar_size =
            |context: &Context<'_, '_>, id| context.types.leaf(id).map(|ty| ty.scalar.bits() / 8);
        let mut member_offset = None;
        let (child, stride) = match shape {
            _ if matches!(root, Root::Texel(_)) => return Err(invalid("a texel has no parts")),
            Shape::Array { element, .. } => {
                (element, context.annotations.get(pointee, Decoration::ArrayStride).unwrap_or(0))
            }
            Shape::Matrix { column, .. } if matrix.is_row_major => (column, scalar_size(context, column)?),
            Shape::Matrix { column, .. } => (column, matrix.stride),
            Shape::Leaf { ty, component, .. } if ty.lanes > 1 => {
                (component, if matrix.is_row_major { matrix.stride } else { ty.scalar.bits() / 8 })
            }
            Shape::Struct { .. } => {
                let number = context.builder.known(index).and_then(|index| u32::try_from(index).ok());
                let member = number.and_then(|number| context.types.members(shape).get(number as usize));
                let member = member.ok_or_else(|| invalid("the struct has no such member"))?;
                let has = |decoration| context.annotations.has(Target(pointee, number), decoration);
                self.pointer.is_volatile |=
                    root == Root::Address && (has(Decoration::Volatile) || has(Decoration::Coherent));
                self.pointer.matrix =
                    if has_explicit_layout(class) { member.matrix } else { MatrixLayout::default() };
                member_offset = member.offset;
                (member.ty, 0)
            }
            _ => return Err(invalid("an index goes into a type that has no parts")),
        };
        self.pointer.pointee = child;
        match (root, shape) {
            (Root::Address, _) => match member_offset {
                Some(offset) => {
                    self.path[0] = context.builder.with_bits(Op::IAdd, self.path[0], offset.into())
                }
                None => self.advance(context, index, stride)?,
            },
            (Root::Block(block), Shape::Struct { .. }) => {
                self.pointer.root = interface::block_member(context, block, index)?
            }
            (Root::Mask(variable), _) => self.pointer.root = Root::Variable(variable),
            (_, Shape::Leaf { .. }) if matrix.is_row_major => self.path.insert(self.path.len() - 1, index),
            _ => self.path.push(index),
        }
        Ok(())
    }

    /// Moves a device address by `index` strides.
    pub(crate) fn advance(&mut self, context: &mut Context<'_, '_>, index: Value, stride: u32) -> Result<()> {
        require(stride > 0, "a type behind a physical pointer has no explicit layout")?;
        let index = context.builder.convert(Op::SConvert, index, Scalar::I64);
        let distance = context.builder.with_bits(Op::IMul, index, stride.into());
        self.path[0] = context.builder.binary(Op::IAdd, self.path[0], distance);
        Ok(())
    }

    /// The handle of the variable or resource, and the path within it.
    pub(crate) fn handle(&self, context: &mut Context<'_, '_>) -> Result<(Value, &[Value])> {
        let (Root::Variable(variable) | Root::Table(variable) | Root::Texel(variable)) = self.pointer.root
        else {
            return Err(unsupported("this operation through such a pointer"));
        };
        if context.builder.module.variables[variable]
            .resource()
            .is_none_or(|resource| resource.count.is_none())
        {
            return Ok((variable.into(), &self.path));
        }
        let (&index, path) =
            self.path.split_first().ok_or_else(|| invalid("an array of resources is used as one"))?;
        let flags = if self.pointer.is_non_uniform { Flags::NON_UNIFORM } else { Flags::empty() };
        Ok((
            context.builder.with_flags(flags, |builder| builder.binary(Op::Element, variable.into(), index)),
            path,
        ))
    }

    pub(crate) fn load(&self, context: &mut Context<'_, '_>) -> Result<Values> {
        context.spend(context.types.parts(self.pointer.pointee)? - 1)?;
        let mut leaves = Values::new();
        self.visit(context, &mut |context, place, lane| {
            let is_combined =
                matches!(context.types.shape(place.pointer.pointee)?, Shape::SampledImage { .. });
            let value = place.load_leaf(context)?;
            let earlier_lanes = lane.filter(|&lane| lane > 0).and_then(|_| leaves.pop());
            leaves
                .push(earlier_lanes.map_or(value, |earlier| context.builder.concatenate(&[earlier, value])));
            leaves.extend(is_combined.then_some(value));
            Ok(())
        })?;
        Ok(leaves)
    }

    /// `leaves` are those of the pointee's type.
    pub(crate) fn store(&self, context: &mut Context<'_, '_>, leaves: &[Value]) -> Result<()> {
        if let Root::Table(_) = self.pointer.root {
            return Ok(());
        }
        let (mut leaves, mut leaf) = (leaves.iter(), Value::NONE);
        self.visit(context, &mut |context, place, lane| {
            if lane.is_none_or(|lane| lane == 0) {
                leaf = *leaves.next().expect("the types agree");
            }
            let value = lane.map_or(leaf, |lane| context.builder.lane(leaf, lane));
            place.store_leaf(context, value)
        })
    }

    /// Calls `visit` for each leaf, or for each of its lanes if those lie apart.
    fn visit(&self, context: &mut Context<'_, '_>, visit: &mut Visitor<'_>) -> Result<()> {
        require(
            !matches!(self.pointer.root, Root::Texel(_)),
            "only an atomic operation goes through a texel pointer",
        )?;
        let (count, are_lanes) = match context.types.shape(self.pointer.pointee)? {
            Shape::Leaf { ty, .. } if ty.lanes > 1 && self.pointer.matrix.is_row_major => {
                (ty.lanes.into(), true)
            }
            Shape::Matrix { .. } | Shape::Array { .. } | Shape::Struct { .. } => {
                (context.types.child_count(self.pointer.pointee)?, false)
            }
            _ => return visit(context, self, None),
        };
        (0..count).try_for_each(|number| {
            let (mut part, index) = (self.clone(), context.builder.u32(number));
            part.step(context, index)?;
            if are_lanes { visit(context, &part, Some(number as u8)) } else { part.visit(context, visit) }
        })
    }

    fn load_leaf(&self, context: &mut Context<'_, '_>) -> Result<Value> {
        if self.pointer.class == StorageClass::UniformConstant {
            return Ok(self.handle(context)?.0);
        }
        let ty = self.leaf_type(context)?;
        Ok(match self.pointer.root {
            Root::Address => context.builder.with_flags(self.address_flags(), |builder| {
                builder.emit(Op::LoadAddress, ty, &self.path, alignment(ty))
            }),
            Root::Computed(builtin) => {
                let whole = interface::compute_builtin(&mut context.builder, builtin);
                self.path.first().map_or(whole, |&lane| context.builder.binary(Op::Extract, whole, lane))
            }
            _ => {
                let (root, path) = self.handle(context)?;
                context.builder.load(ty, root, path)
            }
        })
    }

    fn store_leaf(&self, context: &mut Context<'_, '_>, value: Value) -> Result<()> {
        self.require_writable(context)?;
        let ty = self.leaf_type(context)?;
        if self.pointer.root == Root::Address {
            context.builder.with_flags(self.address_flags(), |builder| {
                builder.effect(Op::StoreAddress, &[value, self.path[0]], alignment(ty))
            });
        } else if value.is_present() {
            let (root, path) = self.handle(context)?;
            context.builder.store(root, path, value);
        }
        Ok(())
    }

    fn address_flags(&self) -> Flags {
        if self.pointer.is_volatile { Flags::VOLATILE } else { Flags::empty() }
    }

    fn leaf_type(&self, context: &Context<'_, '_>) -> Result<Type> {
        let ty = match context.types.shape(self.pointer.pointee)? {
            Shape::Image { .. } | Shape::Sampler | Shape::AccelerationStructure => Type::HANDLE,
            _ => context.types.leaf(self.pointer.pointee)?,
        };
        require(
            self.pointer.root != Root::Address || ty.scalar.bits() >= 8,
            "device memory holds only numbers",
        )?;
        Ok(ty)
    }

    pub(crate) fn is_writable(&self, context: &Context<'_, '_>) -> bool {
        match self.pointer.root {
            Root::Variable(variable) if self.pointer.class != StorageClass::UniformConstant => {
                let variable = &context.builder.module.variables[variable];
                let is_received = variable.storage == Storage::Payload && context.entry.stage == Stage::Mesh;
                !variable.is_read_only() && !is_received
            }
            root => matches!(root, Root::Address | Root::Texel(_)),
        }
    }

    pub(crate) fn require_writable(&self, context: &Context<'_, '_>) -> Result<()> {
        require(self.is_writable(context), "the memory is read-only")
    }
}

fn alignment(ty: Type) -> Detail {
    Detail::Index(ty.scalar.bits() / 8)
}
