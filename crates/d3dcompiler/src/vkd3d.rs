//! What `libvkd3d-utils` exports besides the compiler: events, and Direct3D 12's entry points.
//!
//! Devices and root signatures are the work of `libvkd3d`, which is loaded when one is first asked for. A program
//! that only compiles doesn't need it.

use std::ffi::{c_char, c_void};
use std::ptr;
use std::sync::{Condvar, LazyLock, Mutex, PoisonError};
use std::time::Duration;

use libloading::Library;

use crate::com::{Guid, Status};
use crate::{Blob, D3DCompile2, Include, Macro, Wide};

type Pointer = *mut c_void;

/// Calls a function of `libvkd3d`, or fails if that isn't there.
macro_rules! forward {
    ($name:literal ($($argument:expr => $ty:ty),+)) => {
        match LIBVKD3D.as_ref().and_then(|library| unsafe { library.get::<unsafe extern "C" fn($($ty),+) -> Status>($name) }.ok()) {
            Some(function) => unsafe { function($($argument),+) },
            None => Status::NOT_IMPLEMENTED,
        }
    };
}

static LIBVKD3D: LazyLock<Option<Library>> = LazyLock::new(|| unsafe { Library::new("libvkd3d.so.1") }.ok());

winapi! {
    /// Later headers turn `D3DCompile` and `D3DCompile2` into this.
    #[unsafe(no_mangle)]
    fn D3DCompile2VKD3D(
        data: *const c_void, size: usize, name: *const c_char, macros: *const Macro, include: *mut Include,
        entry: *const c_char, profile: *const c_char, flags: u32, effect_flags: u32,
        template_flags: u32, template: *const c_void, template_size: usize,
        code: *mut *mut Blob, messages: *mut *mut Blob, _compiler_version: u32,
    ) -> Status {
        unsafe {
            D3DCompile2(
                data, size, name, macros, include, entry, profile, flags, effect_flags, template_flags, template, template_size,
                code, messages,
            )
        }
    }

    #[unsafe(no_mangle)]
    fn D3D12SerializeRootSignature(description: Pointer, version: u32, blob: Pointer, messages: Pointer) -> Status {
        forward!(b"vkd3d_serialize_root_signature"(description => Pointer, version => u32, blob => Pointer, messages => Pointer))
    }

    #[unsafe(no_mangle)]
    fn D3D12SerializeVersionedRootSignature(description: Pointer, blob: Pointer, messages: Pointer) -> Status {
        forward!(b"vkd3d_serialize_versioned_root_signature"(description => Pointer, blob => Pointer, messages => Pointer))
    }

    #[unsafe(no_mangle)]
    fn D3D12CreateRootSignatureDeserializer(data: Pointer, size: usize, interface: Pointer, out: Pointer) -> Status {
        forward!(b"vkd3d_create_root_signature_deserializer"(data => Pointer, size => usize, interface => Pointer, out => Pointer))
    }

    #[unsafe(no_mangle)]
    fn D3D12CreateVersionedRootSignatureDeserializer(data: Pointer, size: usize, interface: Pointer, out: Pointer) -> Status {
        forward!(b"vkd3d_create_versioned_root_signature_deserializer"(data => Pointer, size => usize, interface => Pointer, out => Pointer))
    }

    #[unsafe(no_mangle)]
    fn D3D12GetDebugInterface(_interface: Pointer, _out: Pointer) -> Status {
        Status::NOT_IMPLEMENTED
    }

    #[unsafe(no_mangle)]
    fn D3D12CreateDevice(adapter: Pointer, feature_level: u32, interface: *const Guid, device: Pointer) -> Status {
        unsafe { D3D12CreateDeviceVKD3D(adapter, feature_level, interface, device, 0) }
    }

    /// The device runs on the first Vulkan device, whatever the adapter.
    #[unsafe(no_mangle)]
    fn D3D12CreateDeviceVKD3D(_adapter: Pointer, feature_level: u32, interface: *const Guid, device: Pointer, api_version: u32) -> Status {
        let surfaces = [c"VK_KHR_surface", c"VK_KHR_xcb_surface", c"VK_KHR_xlib_surface", c"VK_KHR_wayland_surface"].map(|name| name.as_ptr());
        let swap_chains = [c"VK_KHR_swapchain".as_ptr()];
        let application = Chained { kind: APPLICATION, next: ptr::null(), fields: Application { api_version, ..Application::default() } };
        let surfaces = Chained::new(INSTANCE_EXTENSIONS, &application, Extensions::of(&surfaces));
        let fields = Instance { signal_event: Some(vkd3d_signal_event), wide_size: size_of::<Wide>(), ..Instance::default() };
        let instance = Chained::new(INSTANCE, &surfaces, fields);
        let swap_chains = Chained { kind: DEVICE_EXTENSIONS, next: ptr::null(), fields: Extensions::of(&swap_chains) };
        let request = Chained::new(DEVICE, &swap_chains, Device { feature_level, new_instance: &instance, ..Device::default() });
        forward!(b"vkd3d_create_device"(&request => *const Chained<Device>, interface => *const Guid, device => Pointer))
    }
}

// The structs of `vkd3d.h`, and their `vkd3d_structure_type`s.
const INSTANCE: u32 = 0;
const DEVICE: u32 = 1;
const INSTANCE_EXTENSIONS: u32 = 3;
const DEVICE_EXTENSIONS: u32 = 4;
const APPLICATION: u32 = 5;

#[repr(C)]
struct Chained<T> {
    kind: u32,
    next: *const c_void,
    fields: T,
}

impl<T> Chained<T> {
    fn new<Next>(kind: u32, next: &Chained<Next>, fields: T) -> Self {
        Self { kind, next: ptr::from_ref(next).cast(), fields }
    }
}

#[repr(C)]
#[derive(Default)]
struct Extensions {
    names: *const *const c_char,
    count: u32,
}

impl Extensions {
    fn of(names: &[*const c_char]) -> Self {
        Self { names: names.as_ptr(), count: names.len() as u32 }
    }
}

#[repr(C)]
#[derive(Default)]
struct Application {
    name: *const c_char,
    version: u32,
    engine_name: *const c_char,
    engine_version: u32,
    api_version: u32,
}

#[repr(C)]
#[derive(Default)]
struct Instance {
    signal_event: Option<extern "C" fn(Option<&Event>) -> Status>,
    thread_functions: [*const c_void; 2],
    wide_size: usize,
    vulkan_loader: *const c_void,
    required: Extensions,
}

#[repr(C)]
#[derive(Default)]
struct Device {
    feature_level: u32,
    instance: *const c_void,
    new_instance: *const Chained<Instance>,
    physical_device: *const c_void,
    required: Extensions,
    parent: *const c_void,
    adapter: [u32; 2],
}

/// It resets when a wait ends.
#[derive(Default)]
struct Event {
    is_set: Mutex<bool>,
    changed: Condvar,
}

#[unsafe(no_mangle)]
extern "C" fn vkd3d_create_event() -> Box<Event> {
    Box::default()
}

#[unsafe(no_mangle)]
extern "C" fn vkd3d_destroy_event(event: Option<Box<Event>>) {
    drop(event);
}

#[unsafe(no_mangle)]
extern "C" fn vkd3d_signal_event(event: Option<&Event>) -> Status {
    let Some(event) = event else { return Status::INVALID_ARGUMENT };
    // The lock is held to the end, since a waiter may destroy the event as soon as it has it.
    let mut is_set = event.is_set.lock().unwrap_or_else(PoisonError::into_inner);
    *is_set = true;
    event.changed.notify_one();
    Status::OK
}

#[unsafe(no_mangle)]
extern "C" fn vkd3d_wait_event(event: Option<&Event>, milliseconds: u32) -> u32 {
    const SIGNALLED: u32 = 0;
    const TIMED_OUT: u32 = 1;
    const FAILED: u32 = u32::MAX;
    const FOREVER: u32 = u32::MAX;
    let Some(event) = event else { return FAILED };
    let patience =
        if milliseconds == FOREVER { Duration::MAX } else { Duration::from_millis(milliseconds.into()) };
    let is_set = event.is_set.lock().unwrap_or_else(PoisonError::into_inner);
    let (mut is_set, _) = event
        .changed
        .wait_timeout_while(is_set, patience, |is_set| !*is_set)
        .unwrap_or_else(PoisonError::into_inner);
    if std::mem::take(&mut *is_set) { SIGNALLED } else { TIMED_OUT }
}
