//! `ID3DBlob`: bytes that the caller owns.

use std::ffi::c_void;

use crate::com::{
    AddRef, Counted, Guid, Method, Object, Outcome, QueryInterface, Release, Status, give, guard,
};

pub type Blob = Object<Bytes>;

pub struct Bytes(Vec<u8>);

impl Counted for Bytes {
    fn interface(&self) -> Guid {
        Guid::new(0x8ba5fb08_5195_40e2_ac58_0d989c3a0102)
    }
}

static METHODS: &[Method] =
    methods![QueryInterface::<Bytes>, AddRef::<Bytes>, Release::<Bytes>, GetBufferPointer, GetBufferSize];

pub(crate) fn new(bytes: Vec<u8>) -> *mut Blob {
    Object::create(METHODS, Bytes(bytes))
}

/// The zero after the text counts as part of it.
pub(crate) fn of_text(text: String) -> *mut Blob {
    new((text + "\0").into_bytes())
}

/// The body of a function whose one result is a blob, which is null after a failure.
pub(crate) unsafe fn produce(out: *mut *mut Blob, make: impl FnOnce() -> Outcome<Vec<u8>>) -> Status {
    if out.is_null() {
        return Status::INVALID_CALL;
    }
    unsafe { out.write(std::ptr::null_mut()) };
    guard(|| make().map(|bytes| unsafe { give(out, || new(bytes)) }))
}

/// The bytes of any blob, which may be another library's.
pub(crate) unsafe fn contents<'a>(blob: *mut Blob) -> Outcome<&'a [u8]> {
    winapi! {
        type Pointer = fn(*mut Blob) -> *const c_void;
        type Size = fn(*mut Blob) -> usize;
    }
    #[repr(C)]
    struct Methods([Method; 3], Pointer, Size);

    let Methods(_, pointer, size) =
        unsafe { blob.cast::<&Methods>().as_ref() }.ok_or(Status::INVALID_CALL)?;
    unsafe { crate::com::bytes(pointer(blob), size(blob)) }
}

winapi! {
    #[unsafe(no_mangle)]
    pub fn D3DCreateBlob(size: usize, blob: *mut *mut Blob) -> Status {
        let zeros = || {
            let mut bytes = Vec::new();
            bytes.try_reserve_exact(size).map_err(|_| Status::OUT_OF_MEMORY)?;
            bytes.resize(size, 0);
            Ok(bytes)
        };
        unsafe { produce(blob, zeros) }
    }

    fn GetBufferPointer(this: &Blob) -> *mut c_void {
        this.contents.0.as_ptr().cast_mut().cast()
    }

    fn GetBufferSize(this: &Blob) -> usize {
        this.contents.0.len()
    }
}
