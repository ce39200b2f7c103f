//! Types and constants, each declared once.

use prismc_ir::{Constant, Scalar, Type};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::{Capability, Op, StorageClass};

use super::{Assembler, Id, Ids};

const CONSTANTS: [Op; 3] = [Op::ConstantFalse, Op::ConstantTrue, Op::Constant];

/// A scalar or a vector as it is declared. Only integers are signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Leaf {
    pub(crate) ty: Type,
    pub(crate) signed: bool,
}

impl Leaf {
    pub(crate) fn new(ty: Type, signed: bool) -> Leaf {
        Leaf { ty, signed: signed && ty.scalar.is_integer() }
    }

    pub(crate) fn with_lanes(self, lanes: u8) -> Leaf {
        Leaf { ty: self.ty.with_lanes(lanes), ..self }
    }
}

impl From<Type> for Leaf {
    #[inline]
    fn from(ty: Type) -> Leaf {
        Leaf { ty, signed: false }
    }
}

/// The ids of what has been declared. Zero is not yet.
#[derive(Default)]
pub(super) struct Declared {
    /// By scalar, lanes and sign.
    leaves: [[[Id; 2]; 4]; Scalar::ALL.len()],
    scalars: FxHashMap<(Scalar, u64), Id>,
    pointers: FxHashMap<(StorageClass, Id), Id>,
    /// All others, by their op and operands.
    others: FxHashMap<SmallVec<[u32; 8]>, Id>,
}

impl Assembler {
    #[inline]
    pub(crate) fn ty(&mut self, leaf: impl Into<Leaf>) -> Id {
        let leaf = leaf.into();
        match *self.leaf_entry(leaf) {
            0 => self.declare_leaf(leaf),
            id => id,
        }
    }

    pub(crate) fn is_declared(&mut self, scalar: Scalar) -> bool {
        *self.leaf_entry(Type::new(scalar, 1).into()) != 0
    }

    #[inline]
    fn leaf_entry(&mut self, Leaf { ty, signed }: Leaf) -> &mut Id {
        &mut self.declared.leaves[ty.scalar as usize][usize::from(ty.lanes - 1)][usize::from(signed)]
    }

    fn declare_leaf(&mut self, leaf: Leaf) -> Id {
        let Type { scalar, lanes } = leaf.ty;
        let id = match scalar {
            _ if lanes > 1 => {
                let lane = self.ty(leaf.with_lanes(1));
                self.new_type(Op::TypeVector, &[lane, lanes.into()])
            }
            Scalar::Void | Scalar::Handle => self.new_type(Op::TypeVoid, &[]),
            Scalar::Bool => self.new_type(Op::TypeBool, &[]),
            _ if scalar.is_float() => self.new_type(Op::TypeFloat, &[scalar.bits()]),
            _ => self.new_type(Op::TypeInt, &[scalar.bits(), leaf.signed.into()]),
        };
        match scalar {
            Scalar::I8 => self.require(Capability::Int8),
            Scalar::I16 => self.require(Capability::Int16),
            Scalar::I64 => self.require(Capability::Int64),
            Scalar::F16 => self.require(Capability::Float16),
            Scalar::F64 => self.require(Capability::Float64),
            _ => {}
        }
        *self.leaf_entry(leaf) = id;
        id
    }

    /// A type that is shared with nothing, so that it can be decorated.
    pub(crate) fn new_type(&mut self, op: Op, operands: &[u32]) -> Id {
        let id = self.id();
        self.globals.add(op, [id], operands);
        id
    }

    pub(crate) fn shared_type(&mut self, op: Op, operands: &[u32]) -> Id {
        self.share(op, operands, |this| this.new_type(op, operands))
    }

    fn share(&mut self, op: Op, operands: &[u32], declare: impl FnOnce(&mut Self) -> Id) -> Id {
        let mut key = SmallVec::from_slice(operands);
        key.push(op as u32);
        if let Some(&id) = self.declared.others.get(&key) {
            return id;
        }
        let id = declare(self);
        self.declared.others.insert(key, id);
        id
    }

    pub(crate) fn pointer_type(&mut self, class: StorageClass, pointee: Id) -> Id {
        if let Some(&id) = self.declared.pointers.get(&(class, pointee)) {
            return id;
        }
        let id = self.new_type(Op::TypePointer, &[class as u32, pointee]);
        self.declared.pointers.insert((class, pointee), id);
        id
    }

    /// An array without a stride.
    pub(crate) fn array_type(&mut self, element: Id, length: u32) -> Id {
        let length = self.u32(length);
        self.shared_type(Op::TypeArray, &[element, length])
    }

    pub(crate) fn scalar(&mut self, scalar: Scalar, bits: u64) -> Id {
        if let Some(&id) = self.declared.scalars.get(&(scalar, bits)) {
            return id;
        }
        let id = self.new_scalar(CONSTANTS, Type::new(scalar, 1).into(), bits);
        self.declared.scalars.insert((scalar, bits), id);
        id
    }

    /// A constant that the application may replace.
    pub(crate) fn specializable(&mut self, leaf: Leaf, bits: u64) -> Id {
        self.new_scalar([Op::SpecConstantFalse, Op::SpecConstantTrue, Op::SpecConstant], leaf, bits)
    }

    fn new_scalar(&mut self, [no, yes, number]: [Op; 3], leaf: Leaf, bits: u64) -> Id {
        let (ty, id) = (self.ty(leaf), self.id());
        let unused = 64 - leaf.ty.scalar.bits();
        let bits = if leaf.signed { ((bits << unused) as i64 >> unused) as u64 } else { bits };
        match leaf.ty.scalar.bits() {
            1 => self.globals.add(if bits == 0 { no } else { yes }, [ty, id], &[]),
            64 => self.globals.add(number, [ty, id, bits as u32, (bits >> 32) as u32], &[]),
            _ => self.globals.add(number, [ty, id, bits as u32], &[]),
        }
        id
    }

    pub(crate) fn u32(&mut self, number: u32) -> Id {
        self.scalar(Scalar::I32, number.into())
    }

    pub(crate) fn constant(&mut self, constant: &Constant) -> Id {
        let lanes: Ids = constant.lanes().iter().map(|&bits| self.scalar(constant.ty.scalar, bits)).collect();
        self.vector(constant.ty.into(), &lanes)
    }

    pub(crate) fn signed_constant(&mut self, constant: &Constant) -> Id {
        let leaf = Leaf::new(constant.ty, true);
        let lane = |&bits: &u64| {
            let key = [constant.ty.scalar as u32, bits as u32, (bits >> 32) as u32];
            self.share(Op::Constant, &key, |this| this.new_scalar(CONSTANTS, leaf.with_lanes(1), bits))
        };
        let lanes: Ids = constant.lanes().iter().map(lane).collect();
        self.vector(leaf, &lanes)
    }

    fn vector(&mut self, leaf: Leaf, lanes: &[Id]) -> Id {
        let ty = self.ty(leaf);
        if let [only] = *lanes { only } else { self.composite(ty, lanes) }
    }

    /// A constant with the same bits in every lane.
    pub(crate) fn splat(&mut self, ty: Type, bits: u64) -> Id {
        self.constant(&Constant::from_lanes(ty, |_| bits))
    }

    pub(crate) fn float(&mut self, ty: Type, number: f64) -> Id {
        self.splat(ty, ty.scalar.encode_float(number))
    }

    /// A constant of other constants, whose types imply `ty`.
    pub(crate) fn composite(&mut self, ty: Id, parts: &[Id]) -> Id {
        self.share(Op::ConstantComposite, parts, |this| this.new_constant(Op::ConstantComposite, ty, parts))
    }

    pub(crate) fn new_constant(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.id();
        self.globals.add(op, [ty, id], operands);
        id
    }
}
