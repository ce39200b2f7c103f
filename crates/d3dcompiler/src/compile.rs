//! Compiling and preprocessing.

use std::ffi::{c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;

use prismc::{
    Cause, Compiler, Diagnostic, Error, Format, MatrixOrder, Options, Output, Profile, Source, Strictness,
    Style,
};
use prismc_allocator::Recycling;
use prismc_d3d::compile_flags;

use crate::blob::{self, Blob};
use crate::com::{Status, bytes, give, text};
use crate::files::{Wide, read_file};
use crate::include::{Include, Includer};

/// `D3D_SHADER_MACRO`. A list ends with a null name.
#[repr(C)]
pub struct Macro {
    pub name: *const c_char,
    pub definition: *const c_char,
}

winapi! {
    #[unsafe(no_mangle)]
    pub fn D3DCompile(
        data: *const c_void, size: usize, name: *const c_char, macros: *const Macro, include: *mut Include,
        entry: *const c_char, profile: *const c_char, flags: u32, effect_flags: u32,
        code: *mut *mut Blob, messages: *mut *mut Blob,
    ) -> Status {
        unsafe {
            D3DCompile2(data, size, name, macros, include, entry, profile, flags, effect_flags, 0, ptr::null(), 0, code, messages)
        }
    }

    #[unsafe(no_mangle)]
    pub fn D3DCompile2(
        data: *const c_void, size: usize, name: *const c_char, macros: *const Macro, include: *mut Include,
        entry: *const c_char, profile: *const c_char, flags: u32, _effect_flags: u32,
        template_flags: u32, template: *const c_void, _template_size: usize,
        code: *mut *mut Blob, messages: *mut *mut Blob,
    ) -> Status {
        let work = || unsafe {
            if template_flags != 0 && !template.is_null() {
                return Err(Failure::new(Status::NOT_IMPLEMENTED, "error: a template for the registers of UAVs is not supported"));
            }
            compile(&source(data, size, name)?, &options(macros, entry, profile, flags)?, include)
        };
        unsafe { answer(code, messages, work) }
    }

    #[unsafe(no_mangle)]
    pub fn D3DCompileFromFile(
        path: *const Wide, macros: *const Macro, include: *mut Include, entry: *const c_char, profile: *const c_char,
        flags: u32, _effect_flags: u32, code: *mut *mut Blob, messages: *mut *mut Blob,
    ) -> Status {
        let work = || unsafe {
            let (name, content) = read_file(path)?;
            compile(&Source::new(name, content), &options(macros, entry, profile, flags)?, include)
        };
        unsafe { answer(code, messages, work) }
    }

    #[unsafe(no_mangle)]
    pub fn D3DPreprocess(
        data: *const c_void, size: usize, name: *const c_char, macros: *const Macro, include: *mut Include,
        result: *mut *mut Blob, messages: *mut *mut Blob,
    ) -> Status {
        let work = || unsafe {
            let (source, options) = (source(data, size, name)?, with_macros(macros));
            let Output { code, diagnostics, .. } = Compiler::new().preprocess(&source, &options, &mut Includer::new(include))?;
            Ok(((code + "\0").into_bytes(), diagnostics))
        };
        unsafe { answer(result, messages, work) }
    }
}

/// A status, with the messages that explain it.
pub(crate) struct Failure {
    pub(crate) status: Status,
    messages: String,
}

impl Failure {
    pub(crate) fn new(status: Status, message: &str) -> Self {
        Self { status, messages: format!("{message}\n") }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { status: Status::FAIL, messages: render(&error.diagnostics) }
    }
}

type Work = Result<(Vec<u8>, Vec<Diagnostic>), Failure>;

/// Hands the caller what `work` gives. Either pointer may be null.
unsafe fn answer(code: *mut *mut Blob, messages: *mut *mut Blob, work: impl FnOnce() -> Work) -> Status {
    let bug = |_| Err(Failure::new(Status::FAIL, "internal error: prismc met a bug of its own"));
    let (status, bytes, text) = match catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(bug) {
        Ok((bytes, diagnostics)) => (Status::OK, Some(bytes), render(&diagnostics)),
        Err(Failure { status, messages }) => (status, None, messages),
    };
    unsafe {
        give(code, || bytes.map_or(ptr::null_mut(), blob::new));
        give(messages, || if text.is_empty() { ptr::null_mut() } else { blob::of_text(text) });
    }
    status
}

fn render(diagnostics: &[Diagnostic]) -> String {
    diagnostics.iter().map(|diagnostic| diagnostic.render(Style::Fxc) + "\n").collect()
}

unsafe fn compile(source: &Source, options: &Options, include: *mut Include) -> Work {
    if source.format() != Format::Hlsl {
        return Err(Failure::new(Status::FAIL, "error X3000: the source is a compiled shader"));
    }
    let _recycling = Recycling::start();
    let output = Compiler::new().compile(source, options, &mut unsafe { Includer::new(include) })?;
    Ok((output.code, output.diagnostics))
}

unsafe fn source(data: *const c_void, size: usize, name: *const c_char) -> Result<Source, Failure> {
    let content = unsafe { bytes(data, size) }
        .map_err(|status| Failure::new(status, "error: the source is null, or its size is impossible"))?;
    Ok(Source::new(unsafe { text(name) }.unwrap_or("Shader".into()), content))
}

unsafe fn with_macros(mut next: *const Macro) -> Options {
    let mut options = Options::default();
    options.fxc_limits = true;
    while let Some(Macro { name, definition }) = unsafe { next.as_ref() }
        && let Some(name) = unsafe { text(*name) }
    {
        options.defines.push((name.into(), unsafe { text(*definition) }.unwrap_or_default().into()));
        next = unsafe { next.add(1) };
    }
    options
}

unsafe fn options(
    macros: *const Macro,
    entry: *const c_char,
    profile: *const c_char,
    flags: u32,
) -> Result<Options, Failure> {
    let misuse = |message: &str| Failure::new(Status::INVALID_CALL, message);
    let mut options = unsafe { with_macros(macros) };
    let profile =
        parse_profile(&unsafe { text(profile) }.ok_or_else(|| misuse("error: the profile is null"))?)?;
    (options.profile, options.target) = (Some(profile), profile.bytecode());
    options.entry =
        Some(unsafe { text(entry) }.ok_or_else(|| misuse("error: the entry point is null"))?.into());

    let has = |flag| flags & flag != 0;
    options.strictness =
        match (has(compile_flags::ENABLE_STRICTNESS), has(compile_flags::ENABLE_BACKWARDS_COMPATIBILITY)) {
            (true, true) => {
                return Err(misuse("error X3116: strictness and backwards compatibility exclude each other"));
            }
            (true, false) => Strictness::Strict,
            (false, true) => Strictness::Compatible,
            (false, false) => Strictness::Normal,
        };
    options.matrix_order = if has(compile_flags::PACK_MATRIX_ROW_MAJOR) {
        MatrixOrder::RowMajor
    } else {
        MatrixOrder::ColumnMajor
    };
    options.ieee_strict = has(compile_flags::IEEE_STRICTNESS);
    options.warnings_as_errors = has(compile_flags::WARNINGS_ARE_ERRORS);
    options.unbounded_descriptor_tables = has(compile_flags::ENABLE_UNBOUNDED_DESCRIPTOR_TABLES);
    options.all_resources_bound = has(compile_flags::ALL_RESOURCES_BOUND);
    Ok(options)
}

/// Programs try profiles in turn, so one of model 6 is as unknown as it is to FXC.
fn parse_profile(name: &str) -> Result<Profile, Failure> {
    match name.parse::<Profile>() {
        Ok(profile) if profile.bytecode() != Format::Dxil => Ok(profile),
        Ok(_) => Err(Failure::new(
            Status::INVALID_CALL,
            &format!("error X3506: `{name}` is not a profile of models 1 to 5"),
        )),
        Err(error) if error.cause() == Cause::Unsupported => {
            Err(Failure { status: Status::NOT_IMPLEMENTED, ..error.into() })
        }
        Err(error) => Err(Failure { status: Status::INVALID_CALL, ..error.into() }),
    }
}
