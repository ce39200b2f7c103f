//! The interfaces of a constant buffer, a variable and a type.
//!
//! Asking for one that doesn't exist gives an object without a description, whose `GetDesc` fails, so that calls can
//! be chained. Only a type's relatives may be null.

use std::ffi::c_char;
use std::ptr;

use super::descriptions::{BufferDescription, TypeDescription, VariableDescription};
use super::{describe, is_same};
use crate::com::{Method, Status};

#[repr(C)]
pub(super) struct Buffer {
    pub(super) methods: *const Method,
    pub(super) description: Option<BufferDescription>,
    pub(super) variables: Vec<Variable>,
}

#[repr(C)]
pub(super) struct Variable {
    pub(super) methods: *const Method,
    pub(super) description: Option<VariableDescription>,
    pub(super) ty: *const Type,
    pub(super) buffer: *const Buffer,
    /// Of an interface pointer.
    pub(super) interface_slots: std::ops::Range<u32>,
}

/// A member's type is an object of its own, since it tells the member's offset.
#[repr(C)]
pub(super) struct Type {
    pub(super) methods: *const Method,
    pub(super) description: Option<TypeDescription>,
    /// The object of the same type that is no member. Only that one has the relatives.
    pub(super) original: *const Type,
    pub(super) relatives: Relatives,
}

pub(super) struct Relatives {
    pub(super) members: Vec<(*const c_char, *const Type)>,
    pub(super) target: *const Type,
    pub(super) base_class: *const Type,
    pub(super) interfaces: Vec<*const Type>,
}

impl Relatives {
    pub(super) const NONE: Relatives = Relatives {
        members: Vec::new(),
        target: ptr::null(),
        base_class: ptr::null(),
        interfaces: Vec::new(),
    };
}

// Nothing writes to these objects, or through their pointers.
unsafe impl Sync for Buffer {}
unsafe impl Sync for Variable {}
unsafe impl Sync for Type {}

pub(super) static NO_BUFFER: Buffer =
    Buffer { methods: BUFFER_METHODS.as_ptr(), description: None, variables: Vec::new() };
pub(super) static NO_VARIABLE: Variable = Variable {
    methods: VARIABLE_METHODS.as_ptr(),
    description: None,
    ty: &NO_TYPE,
    buffer: &NO_BUFFER,
    interface_slots: 0..0,
};
static NO_TYPE: Type = Type {
    methods: TYPE_METHODS.as_ptr(),
    description: None,
    original: &raw const NO_TYPE,
    relatives: Relatives::NONE,
};

pub(super) static BUFFER_METHODS: &[Method] = methods![GetBufferDesc, GetVariableByIndex, GetVariableByName];
pub(super) static VARIABLE_METHODS: &[Method] =
    methods![GetVariableDesc, GetType, GetBuffer, GetInterfaceSlot];
pub(super) static TYPE_METHODS: &[Method] = methods![
    GetTypeDesc,
    GetMemberTypeByIndex,
    GetMemberTypeByName,
    GetMemberTypeName,
    IsEqual,
    GetSubType,
    GetBaseClass,
    GetNumInterfaces,
    GetInterfaceByIndex,
    IsOfType,
    ImplementsInterface,
];

impl Buffer {
    pub(super) unsafe fn is_named(&self, name: *const c_char) -> bool {
        self.description.is_some_and(|description| unsafe { is_same(description.name, name) })
    }

    pub(super) unsafe fn variable(&self, name: *const c_char) -> Option<&Variable> {
        self.variables
            .iter()
            .find(|variable| variable.description.is_some_and(|it| unsafe { is_same(it.name, name) }))
    }
}

impl Type {
    fn relatives(&self) -> &Relatives {
        unsafe { &(*self.original).relatives }
    }

    /// Itself, and then its base classes.
    fn lineage(&self) -> impl Iterator<Item = &Type> {
        std::iter::successors(Some(self), |ty| unsafe { ty.relatives().base_class.as_ref() })
    }

    fn is(&self, other: Option<&Type>) -> bool {
        other.is_some_and(|other| self.original == other.original)
    }
}

winapi! {
    fn GetBufferDesc(this: &Buffer, out: *mut BufferDescription) -> Status {
        unsafe { describe(this.description.as_ref(), out, Status::FAIL) }
    }

    fn GetVariableByIndex(this: &Buffer, index: u32) -> *const Variable {
        this.variables.get(index as usize).unwrap_or(&NO_VARIABLE)
    }

    fn GetVariableByName(this: &Buffer, name: *const c_char) -> *const Variable {
        unsafe { this.variable(name) }.unwrap_or(&NO_VARIABLE)
    }

    fn GetVariableDesc(this: &Variable, out: *mut VariableDescription) -> Status {
        unsafe { describe(this.description.as_ref(), out, Status::FAIL) }
    }

    fn GetType(this: &Variable) -> *const Type { this.ty }
    fn GetBuffer(this: &Variable) -> *const Buffer { this.buffer }

    fn GetInterfaceSlot(this: &Variable, element: u32) -> u32 {
        this.interface_slots.clone().nth(element as usize).unwrap_or(u32::MAX)
    }

    fn GetTypeDesc(this: &Type, out: *mut TypeDescription) -> Status {
        unsafe { describe(this.description.as_ref(), out, Status::FAIL) }
    }

    fn GetMemberTypeByIndex(this: &Type, index: u32) -> *const Type {
        this.relatives().members.get(index as usize).map_or(&NO_TYPE, |member| member.1)
    }

    fn GetMemberTypeByName(this: &Type, name: *const c_char) -> *const Type {
        this.relatives().members.iter().find(|member| unsafe { is_same(member.0, name) }).map_or(&NO_TYPE, |member| member.1)
    }

    fn GetMemberTypeName(this: &Type, index: u32) -> *const c_char {
        this.relatives().members.get(index as usize).map_or(ptr::null(), |member| member.0)
    }

    fn GetSubType(this: &Type) -> *const Type { this.relatives().target }
    fn GetBaseClass(this: &Type) -> *const Type { this.relatives().base_class }
    fn GetNumInterfaces(this: &Type) -> u32 { this.relatives().interfaces.len() as u32 }

    fn GetInterfaceByIndex(this: &Type, index: u32) -> *const Type {
        this.relatives().interfaces.get(index as usize).copied().unwrap_or(&NO_TYPE)
    }

    fn IsEqual(this: &Type, other: Option<&Type>) -> Status {
        Status::of_truth(this.is(other))
    }

    fn IsOfType(this: &Type, other: Option<&Type>) -> Status {
        Status::of_truth(this.lineage().any(|ty| ty.is(other)))
    }

    fn ImplementsInterface(this: &Type, other: Option<&Type>) -> Status {
        let mut interfaces = this.lineage().flat_map(|ty| &ty.relatives().interfaces);
        Status::of_truth(interfaces.any(|&interface| unsafe { (*interface).is(other) }))
    }
}
