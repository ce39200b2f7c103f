//! As much of COM as these interfaces need: the calling convention, status codes, and counted objects.

use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU32, Ordering};

/// Gives functions and function types the `WINAPI` convention. On x86-64, vkd3d's headers use Windows' too.
macro_rules! winapi {
    ($($(#[$attribute:meta])* $visibility:vis type $name:ident = fn $parameters:tt -> $result:ty;)+) => {$(
        #[cfg(target_arch = "x86_64")]
        $(#[$attribute])* $visibility type $name = unsafe extern "win64" fn $parameters -> $result;
        #[cfg(not(target_arch = "x86_64"))]
        $(#[$attribute])* $visibility type $name = unsafe extern "system" fn $parameters -> $result;
    )+};
    ($($(#[$attribute:meta])* $visibility:vis fn $name:ident $(<$generic:ident: $bound:ident>)? ($($parameters:tt)*) -> $result:ty $body:block)+) => {$(
        #[cfg(target_arch = "x86_64")]
        $(#[$attribute])* $visibility unsafe extern "win64" fn $name $(<$generic: $bound>)? ($($parameters)*) -> $result $body
        #[cfg(not(target_arch = "x86_64"))]
        $(#[$attribute])* $visibility unsafe extern "system" fn $name $(<$generic: $bound>)? ($($parameters)*) -> $result $body
    )+};
}

/// An interface's functions, in their order.
macro_rules! methods {
    ($($function:expr),+ $(,)?) => { &[$($crate::com::Method($function as *const ())),+] };
}

#[repr(transparent)]
pub(crate) struct Method(pub(crate) *const ());

// It is the address of a function.
unsafe impl Sync for Method {}

/// `HRESULT`.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Status(pub u32);

impl Status {
    pub const OK: Status = Status(0);
    pub const FALSE: Status = Status(1);
    pub const NOT_IMPLEMENTED: Status = Status(0x8000_4001);
    pub const NO_INTERFACE: Status = Status(0x8000_4002);
    pub const FAIL: Status = Status(0x8000_4005);
    pub const OUT_OF_MEMORY: Status = Status(0x8007_000e);
    pub const INVALID_ARGUMENT: Status = Status(0x8007_0057);
    pub const INVALID_CALL: Status = Status(0x8876_086c);

    pub(crate) fn is_failure(self) -> bool {
        self.0 >> 31 == 1
    }

    pub(crate) fn of_truth(truth: bool) -> Status {
        if truth { Status::OK } else { Status::FALSE }
    }
}

pub(crate) type Outcome<T = ()> = Result<T, Status>;

/// Runs the body of an exported function, so that no panic crosses into C.
pub(crate) fn guard(work: impl FnOnce() -> Outcome) -> Status {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or(Err(Status::FAIL)).err().unwrap_or(Status::OK)
}

#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Guid(u32, u16, u16, [u8; 8]);

impl Guid {
    const UNKNOWN: Guid = Guid::new(0x00000000_0000_0000_c000_000000000046);

    /// From the digits in the order in which they are printed.
    pub const fn new(digits: u128) -> Guid {
        Guid(
            (digits >> 96) as u32,
            (digits >> 80) as u16,
            (digits >> 64) as u16,
            (digits as u64).to_be_bytes(),
        )
    }
}

/// What an object with a count of references holds.
pub(crate) trait Counted {
    /// The interface that it has besides `IUnknown`.
    fn interface(&self) -> Guid;
}

/// An object that starts with the three methods of `IUnknown`.
#[repr(C)]
pub struct Object<T> {
    methods: *const Method,
    references: AtomicU32,
    pub(crate) contents: T,
}

impl<T> Object<T> {
    /// The caller gets the first reference.
    pub(crate) fn create(methods: &'static [Method], contents: T) -> *mut Self {
        Box::into_raw(Box::new(Self { methods: methods.as_ptr(), references: AtomicU32::new(1), contents }))
    }
}

winapi! {
    pub(crate) fn QueryInterface<T: Counted>(this: *mut Object<T>, interface: *const Guid, out: *mut *mut Object<T>) -> Status {
        let Some(&wanted) = (unsafe { interface.as_ref() }).filter(|_| !out.is_null()) else {
            return Status::INVALID_ARGUMENT;
        };
        if wanted != Guid::UNKNOWN && wanted != unsafe { (*this).contents.interface() } {
            unsafe { out.write(std::ptr::null_mut()) };
            return Status::NO_INTERFACE;
        }
        unsafe {
            AddRef(this);
            out.write(this);
        }
        Status::OK
    }

    pub(crate) fn AddRef<T: Counted>(this: *mut Object<T>) -> u32 {
        unsafe { (*this).references.fetch_add(1, Ordering::Relaxed) + 1 }
    }

    pub(crate) fn Release<T: Counted>(this: *mut Object<T>) -> u32 {
        let left = unsafe { (*this).references.fetch_sub(1, Ordering::AcqRel) } - 1;
        if left == 0 {
            drop(unsafe { Box::from_raw(this) });
        }
        left
    }
}

/// `pointer` is null or a C string.
pub(crate) unsafe fn text<'a>(pointer: *const c_char) -> Option<Cow<'a, str>> {
    (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_string_lossy())
}

/// Refuses what can't be an array of bytes. Anything else must be one.
pub(crate) unsafe fn bytes<'a>(data: *const c_void, size: usize) -> Outcome<&'a [u8]> {
    let is_possible = !data.is_null() && isize::try_from(size).is_ok();
    is_possible.then(|| unsafe { std::slice::from_raw_parts(data.cast(), size) }).ok_or(Status::INVALID_CALL)
}

/// Writes through a pointer, unless it is null.
pub(crate) unsafe fn give<T>(out: *mut T, value: impl FnOnce() -> T) {
    if !out.is_null() {
        unsafe { out.write(value()) };
    }
}
