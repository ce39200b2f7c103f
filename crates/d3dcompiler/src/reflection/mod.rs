//! `D3DReflect`: `ID3D11ShaderReflection` and `ID3D12ShaderReflection`, which differ in one struct.
//!
//! All that a shader can be asked is gathered when the object is made. Its buffers, variables and types are
//! objects without a count, which live as long as it does.

mod descriptions;
mod gather;
mod members;

use std::ffi::{CStr, c_char, c_void};
use std::ptr;

use self::descriptions::{Binding, Binding11, Description, Parameter};
use self::members::{Buffer, Type, Variable};
use crate::com::{AddRef, Counted, Guid, Method, Object, QueryInterface, Release, Status, give, guard};

const DIRECT3D_11: Guid = Guid::new(0x8d536ca1_0cca_4956_a837_786963755584);
const DIRECT3D_12: Guid = Guid::new(0x5a58797d_a72c_478d_8ba2_efc6b0efe88e);

/// Its parts point at each other, so no list changes once it is made.
pub(crate) struct Reflection {
    interface: Guid,
    description: Description,
    bindings: Vec<Binding>,
    /// Inputs, outputs and patch constants.
    signatures: [Vec<Parameter>; 3],
    buffers: Vec<Buffer>,
    /// What the pointers in the other fields lead to.
    _types: Vec<Type>,
    _storage: gather::Storage,
    /// Moves, conditional moves, conversions and bitwise instructions.
    counts: [u32; 4],
    runs_per_sample: bool,
    interface_slots: u32,
    feature_level: u32,
    group_size: [u32; 3],
    requirements: u64,
}

type This = Object<Reflection>;

impl Counted for Reflection {
    fn interface(&self) -> Guid {
        self.interface
    }
}

static METHODS: &[Method] = methods![
    QueryInterface::<Reflection>,
    AddRef::<Reflection>,
    Release::<Reflection>,
    GetDesc,
    GetConstantBufferByIndex,
    GetConstantBufferByName,
    GetResourceBindingDesc,
    GetInputParameterDesc,
    GetOutputParameterDesc,
    GetPatchConstantParameterDesc,
    GetVariableByName,
    GetResourceBindingDescByName,
    GetMovInstructionCount,
    GetMovcInstructionCount,
    GetConversionInstructionCount,
    GetBitwiseInstructionCount,
    GetGSInputPrimitive,
    IsSampleFrequencyShader,
    GetNumInterfaceSlots,
    GetMinFeatureLevel,
    GetThreadGroupSize,
    GetRequiresFlags,
];

winapi! {
    #[unsafe(no_mangle)]
    pub fn D3DReflect(data: *const c_void, size: usize, interface: *const Guid, out: *mut *mut c_void) -> Status {
        guard(|| unsafe {
            give(out, ptr::null_mut);
            let container = crate::parts::read(data, size)?;
            let &interface = interface.as_ref().filter(|_| !out.is_null()).ok_or(Status::INVALID_CALL)?;
            if ![DIRECT3D_11, DIRECT3D_12].contains(&interface) {
                return Err(Status::INVALID_ARGUMENT);
            }
            let reflection = gather::gather(&container, interface).map_err(|_| Status::FAIL)?;
            out.write(Object::create(METHODS, reflection).cast());
            Ok(())
        })
    }

    fn GetDesc(this: &This, out: *mut Description) -> Status {
        unsafe { describe(Some(&this.contents.description), out, Status::FAIL) }
    }

    fn GetConstantBufferByIndex(this: &This, index: u32) -> *const Buffer {
        this.contents.buffers.get(index as usize).unwrap_or(&members::NO_BUFFER)
    }

    fn GetConstantBufferByName(this: &This, name: *const c_char) -> *const Buffer {
        this.contents.buffers.iter().find(|buffer| unsafe { buffer.is_named(name) }).unwrap_or(&members::NO_BUFFER)
    }

    fn GetVariableByName(this: &This, name: *const c_char) -> *const Variable {
        let found = this.contents.buffers.iter().find_map(|buffer| unsafe { buffer.variable(name) });
        found.unwrap_or(&members::NO_VARIABLE)
    }

    fn GetResourceBindingDesc(this: &This, index: u32, out: *mut Binding) -> Status {
        unsafe { this.contents.describe_binding(this.contents.bindings.get(index as usize), out) }
    }

    fn GetResourceBindingDescByName(this: &This, name: *const c_char, out: *mut Binding) -> Status {
        let binding = this.contents.bindings.iter().find(|binding| unsafe { is_same(binding.name, name) });
        unsafe { this.contents.describe_binding(binding, out) }
    }

    fn GetInputParameterDesc(this: &This, index: u32, out: *mut Parameter) -> Status {
        unsafe { describe(this.contents.signatures[0].get(index as usize), out, Status::INVALID_ARGUMENT) }
    }

    fn GetOutputParameterDesc(this: &This, index: u32, out: *mut Parameter) -> Status {
        unsafe { describe(this.contents.signatures[1].get(index as usize), out, Status::INVALID_ARGUMENT) }
    }

    fn GetPatchConstantParameterDesc(this: &This, index: u32, out: *mut Parameter) -> Status {
        unsafe { describe(this.contents.signatures[2].get(index as usize), out, Status::INVALID_ARGUMENT) }
    }

    fn GetMovInstructionCount(this: &This) -> u32 { this.contents.counts[0] }
    fn GetMovcInstructionCount(this: &This) -> u32 { this.contents.counts[1] }
    fn GetConversionInstructionCount(this: &This) -> u32 { this.contents.counts[2] }
    fn GetBitwiseInstructionCount(this: &This) -> u32 { this.contents.counts[3] }
    fn GetGSInputPrimitive(this: &This) -> u32 { this.contents.description.input_primitive }
    fn IsSampleFrequencyShader(this: &This) -> i32 { this.contents.runs_per_sample.into() }
    fn GetNumInterfaceSlots(this: &This) -> u32 { this.contents.interface_slots }
    fn GetRequiresFlags(this: &This) -> u64 { this.contents.requirements }

    fn GetMinFeatureLevel(this: &This, out: *mut u32) -> Status {
        unsafe { describe(Some(&this.contents.feature_level), out, Status::INVALID_ARGUMENT) }
    }

    fn GetThreadGroupSize(this: &This, x: *mut u32, y: *mut u32, z: *mut u32) -> u32 {
        let sizes = this.contents.group_size;
        [x, y, z].into_iter().zip(sizes).for_each(|(out, size)| unsafe { give(out, || size) });
        sizes.into_iter().fold(1, u32::wrapping_mul)
    }
}

impl Reflection {
    /// A caller of the older interface has room only for the fields that it knows.
    unsafe fn describe_binding(&self, binding: Option<&Binding>, out: *mut Binding) -> Status {
        match self.interface {
            DIRECT3D_12 => unsafe { describe(binding, out, Status::INVALID_ARGUMENT) },
            _ => {
                let binding = binding.map(|&Binding { name, fields, .. }| Binding11 { name, fields });
                unsafe { describe(binding.as_ref(), out.cast(), Status::INVALID_ARGUMENT) }
            }
        }
    }
}

/// Copies a description out, or fails if there is none or no place for it.
unsafe fn describe<T: Copy>(description: Option<&T>, out: *mut T, failure: Status) -> Status {
    let Some(&description) = description.filter(|_| !out.is_null()) else { return failure };
    unsafe { out.write(description) };
    Status::OK
}

/// Each is null or a C string.
unsafe fn is_same(one: *const c_char, other: *const c_char) -> bool {
    !one.is_null() && !other.is_null() && unsafe { CStr::from_ptr(one) == CStr::from_ptr(other) }
}
