//! The structs of `d3d11shader.h` and `d3d12shader.h`.

use std::ffi::{c_char, c_void};

/// `D3D11_SHADER_DESC`.
#[repr(C)]
#[derive(Clone, Copy)]
pub(super) struct Description {
    pub(super) version: u32,
    pub(super) creator: *const c_char,
    pub(super) flags: u32,
    pub(super) buffers: u32,
    pub(super) bindings: u32,
    pub(super) inputs: u32,
    pub(super) outputs: u32,
    /// From `InstructionCount` to `GSMaxOutputVertexCount`.
    pub(super) early_statistics: [u32; 21],
    pub(super) input_primitive: u32,
    pub(super) patch_constants: u32,
    /// From `cGSInstanceCount` on.
    pub(super) late_statistics: [u32; 8],
}

/// `D3D11_SHADER_INPUT_BIND_DESC`.
#[repr(C)]
#[derive(Clone, Copy)]
pub(super) struct Binding11 {
    pub(super) name: *const c_char,
    pub(super) fields: BindingFields,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub(super) struct BindingFields {
    pub(super) kind: u32,
    pub(super) register: u32,
    pub(super) count: u32,
    pub(super) flags: u32,
    pub(super) return_type: u32,
    pub(super) dimension: u32,
    pub(super) samples: u32,
}

/// `D3D12_SHADER_INPUT_BIND_DESC`.
#[repr(C)]
#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub(super) name: *const c_char,
    pub(super) fields: BindingFields,
    pub(super) space: u32,
    pub(super) id: u32,
}

/// `D3D11_SIGNATURE_PARAMETER_DESC`.
#[repr(C)]
#[derive(Clone, Copy)]
pub(super) struct Parameter {
    pub(super) semantic: *const c_char,
    pub(super) index: u32,
    pub(super) register: u32,
    pub(super) system_value: u32,
    pub(super) component_type: u32,
    pub(super) mask: u8,
    pub(super) usage_mask: u8,
    pub(super) stream: u32,
    pub(super) precision: u32,
}

/// `D3D11_SHADER_BUFFER_DESC`.
#[repr(C)]
#[derive(Clone, Copy)]
pub(super) struct BufferDescription {
    pub(super) name: *const c_char,
    pub(super) kind: u32,
    pub(super) variables: u32,
    pub(super) size: u32,
    pub(super) flags: u32,
}

/// `D3D11_SHADER_VARIABLE_DESC`.
#[repr(C)]
#[derive(Clone, Copy)]
pub(super) struct VariableDescription {
    pub(super) name: *const c_char,
    pub(super) offset: u32,
    pub(super) size: u32,
    pub(super) flags: u32,
    pub(super) default: *const c_void,
    /// The first texture and their count, then the same for samplers.
    pub(super) slots: [u32; 4],
}

/// `D3D11_SHADER_TYPE_DESC`.
#[repr(C)]
#[derive(Clone, Copy)]
pub(super) struct TypeDescription {
    pub(super) class: u32,
    pub(super) base: u32,
    pub(super) rows: u32,
    pub(super) columns: u32,
    pub(super) elements: u32,
    pub(super) members: u32,
    pub(super) offset: u32,
    pub(super) name: *const c_char,
}
