//! What `tests/c` can't compare with Microsoft's DLL, which crashes there or answers otherwise.

#![expect(unsafe_code, reason = "the functions take raw pointers")]

use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};

use prismc_d3dcompiler::*;

const DOUBTFUL: &CStr = c"float2 main(float4 color : COLOR) : SV_Target { return color; }";
const WARNINGS_ARE_ERRORS: u32 = 1 << 18;

/// The status, whether there is code, and whether there are messages.
fn compile(size: usize, profile: Option<&CStr>, flags: u32) -> (Status, bool, bool) {
    let (mut code, mut messages) = (null_mut(), null_mut());
    let (data, entry, profile) =
        (DOUBTFUL.as_ptr().cast(), c"main".as_ptr(), profile.map_or(null(), CStr::as_ptr));
    let status = unsafe {
        D3DCompile(data, size, null(), null(), null_mut(), entry, profile, flags, 0, &mut code, &mut messages)
    };
    (status, !code.is_null(), !messages.is_null())
}

#[test]
fn misuse_gets_a_status_and_a_message() {
    let size = DOUBTFUL.count_bytes();
    assert_eq!(compile(size, Some(c"ps_4_0"), 0), (Status::OK, true, true));
    assert_eq!(compile(size, Some(c"ps_4_0"), WARNINGS_ARE_ERRORS), (Status::FAIL, false, true));
    assert_eq!(compile(size, None, 0), (Status::INVALID_CALL, false, true));
    assert_eq!(compile(usize::MAX, Some(c"ps_4_0"), 0), (Status::INVALID_CALL, false, true));
    assert_eq!(compile(size, Some(c"fx_5_0"), 0), (Status::NOT_IMPLEMENTED, false, true));
}

#[test]
fn a_blob_that_memory_cannot_hold_is_refused() {
    let mut blob = null_mut();
    assert_eq!(unsafe { D3DCreateBlob(usize::MAX, &mut blob) }, Status::OUT_OF_MEMORY);
}

#[test]
fn every_truncation_of_a_shader_is_refused() {
    const DIRECT3D_12: Guid = Guid::new(0x5a58797d_a72c_478d_8ba2_efc6b0efe88e);
    let shader = prismc::assemble(&prismc::Source::new("nothing.asm", "ps_4_0\nret")).unwrap();
    for size in 0..=shader.len() {
        let (mut reflection, mut blob): (*mut c_void, _) = (null_mut(), null_mut());
        let data = shader.as_ptr().cast();
        let statuses = unsafe {
            [
                D3DReflect(data, size, &DIRECT3D_12, &mut reflection),
                D3DStripShader(data, size, 1, &mut blob),
                D3DDisassemble(data, size, 0, null(), &mut blob),
            ]
        };
        assert_eq!(statuses.map(|status| status == Status::OK), [size == shader.len(); 3], "{size} bytes");
    }
}
