//! glslang in this process, without its optimizer, through its C interface.
//!
//! It gets text that is already preprocessed, so unlike us it pays for no includes, macros or files.

#![expect(unsafe_code, reason = "a C library is called")]

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result};
use libloading::{Library, library_filename};

use crate::measure::milliseconds;

/// The first letter of a profile, and glslang's name and number for that stage.
const STAGES: [(char, &str, c_int); 8] = [
    ('v', "vert", 0),
    ('h', "tesc", 1),
    ('d', "tese", 2),
    ('g', "geom", 3),
    ('p', "frag", 4),
    ('c', "comp", 5),
    ('a', "task", 12),
    ('m', "mesh", 13),
];
const HLSL: c_int = 2;
const VULKAN: [c_int; 2] = [1, 1 << 22 | 2 << 12];
const SPIRV: [c_int; 2] = [1, 1 << 16 | 5 << 8];
const NO_PROFILE: c_int = 1;
/// SPIR-V's rules, Vulkan's rules, reading HLSL, and HLSL's offsets.
const MESSAGES: c_int = 1 << 3 | 1 << 4 | 1 << 6 | 1 << 9;
const MAP_BINDINGS_AND_LOCATIONS: c_int = 3;

type Handle = *mut c_void;

/// `glslang_input_t`.
#[repr(C)]
struct Input {
    language: c_int,
    stage: c_int,
    client: [c_int; 2],
    target: [c_int; 2],
    code: *const c_char,
    default_version: c_int,
    default_profile: c_int,
    forcing: [c_int; 2],
    messages: c_int,
    limits: Handle,
    include_callbacks: [usize; 4],
}

pub(super) struct Glslang {
    program: PathBuf,
    library: Library,
    limits: Library,
}

/// Calls a function of a library, which takes these types.
macro_rules! call {
    ($library:expr, $name:ident($($argument:expr => $ty:ty),*) -> $result:ty) => {
        $library.get::<unsafe extern "C" fn($($ty),*) -> $result>(stringify!($name).as_bytes())?($($argument),*)
    };
}

impl Glslang {
    /// `prefix` holds `bin` and `lib`.
    pub(super) fn open(prefix: &Path) -> Result<Self> {
        let open = |name| unsafe { Library::new(prefix.join("lib").join(library_filename(name))) };
        let (library, limits) = (open("glslang")?, open("glslang-default-resource-limits")?);
        unsafe { call!(library, glslang_initialize_process() -> c_int) };
        Ok(Self { program: prefix.join("bin/glslang"), library, limits })
    }

    /// The least of some runs in milliseconds, if it compiles the file.
    pub(super) fn time(&self, file: &str, profile: &str, entry: &str, runs: u32) -> Result<Option<f64>> {
        let &(_, name, stage) =
            STAGES.iter().find(|row| profile.starts_with(row.0)).context("glslang lacks the stage")?;
        // Its command goes first, so that a crash isn't ours.
        let mut command = Command::new(&self.program);
        command.args(["-D", "-V", "-Od", "--amb", "--aml", "--target-env", "vulkan1.2", "-o", "/dev/null"]);
        if !command.args(["-S", name, "-e", entry, file]).output()?.status.success() {
            return Ok(None);
        }
        let (text, entry) = (CString::new(std::fs::read(file)?)?, CString::new(entry)?);
        let mut least = f64::MAX;
        for _ in 0..runs {
            let start = Instant::now();
            if !self.compile(&text, stage, &entry)? {
                return Ok(None);
            }
            least = least.min(milliseconds(start.elapsed()));
        }
        Ok(Some(least))
    }

    fn compile(&self, text: &CStr, stage: c_int, entry: &CStr) -> Result<bool> {
        let library = &self.library;
        // SAFETY: the types are those of `glslang_c_interface.h`, and all that is lent outlives the shader.
        unsafe {
            let input = &Input {
                language: HLSL,
                stage,
                client: VULKAN,
                target: SPIRV,
                code: text.as_ptr(),
                default_version: 100,
                default_profile: NO_PROFILE,
                forcing: [0; 2],
                messages: MESSAGES,
                limits: call!(self.limits, glslang_default_resource() -> Handle),
                include_callbacks: [0; 4],
            };
            let shader = call!(library, glslang_shader_create(input => &Input) -> Handle);
            let program = call!(library, glslang_program_create() -> Handle);
            call!(library, glslang_shader_set_entry_point(shader => Handle, entry.as_ptr() => *const c_char) -> ());
            call!(library, glslang_shader_set_options(shader => Handle, MAP_BINDINGS_AND_LOCATIONS => c_int) -> ());
            call!(library, glslang_shader_set_preprocessed_code(shader => Handle, input.code => *const c_char) -> ());
            let is_parsed =
                call!(library, glslang_shader_parse(shader => Handle, input => &Input) -> c_int) != 0;
            call!(library, glslang_program_add_shader(program => Handle, shader => Handle) -> ());
            let is_linked = is_parsed
                && call!(library, glslang_program_link(program => Handle, MESSAGES => c_int) -> c_int) != 0
                && call!(library, glslang_program_map_io(program => Handle) -> c_int) != 0;
            if is_linked {
                // This form leaves the optimizer out.
                call!(library, glslang_program_SPIRV_generate(program => Handle, stage => c_int) -> ());
            }
            call!(library, glslang_program_delete(program => Handle) -> ());
            call!(library, glslang_shader_delete(shader => Handle) -> ());
            Ok(is_linked)
        }
    }
}
