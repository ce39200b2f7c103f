//! `ID3DInclude`, and the standard handler that reads files.

use std::collections::HashMap;
use std::ffi::{CString, c_char, c_void};
use std::path::{Path, PathBuf};
use std::{fs, io, ptr};

use prismc::{Includes, Source};

use crate::com::{Status, bytes};

/// `D3D_COMPILE_STANDARD_FILE_INCLUDE`.
const STANDARD: usize = 1;

/// `ID3DInclude`, which has no `IUnknown`.
#[repr(C)]
pub struct Include {
    pub methods: *const IncludeMethods,
}

#[repr(C)]
pub struct IncludeMethods {
    pub open: Open,
    pub close: Close,
}

winapi! {
    /// The second parameter is 1 for `<name>`, and the fourth is the data of the file that holds the directive.
    pub type Open = fn(*mut Include, u32, *const c_char, *const c_void, *mut *const c_void, *mut u32) -> Status;
    pub type Close = fn(*mut Include, *const c_void) -> Status;
}

pub(crate) struct Includer {
    handler: *mut Include,
    /// The data of the files that the handler has opened and not closed, outermost first.
    open: Vec<*const c_void>,
    /// The handler gives no path, so files are the same if their contents are.
    seen: HashMap<Vec<u8>, Source>,
}

impl Includer {
    /// `handler` is null, `D3D_COMPILE_STANDARD_FILE_INCLUDE`, or an object that outlives this one.
    pub(crate) unsafe fn new(handler: *mut Include) -> Self {
        Self { handler, open: Vec::new(), seen: HashMap::new() }
    }

    fn ask(&mut self, include: &prismc::Include<'_>) -> io::Result<Source> {
        self.close_down_to(include.includers.len().saturating_sub(1));
        let (name, parent) = (CString::new(include.name)?, self.open.last().copied().unwrap_or(ptr::null()));
        let (mut data, mut size) = (ptr::null(), 0);
        let open = unsafe { (*(*self.handler).methods).open };
        let status =
            unsafe { open(self.handler, include.angled.into(), name.as_ptr(), parent, &mut data, &mut size) };
        if status.is_failure() {
            return Err(io::Error::other(format!("the include handler answered {:#x}", status.0)));
        }
        self.open.push(data);
        let content = if size == 0 { Ok(&[][..]) } else { unsafe { bytes(data, size as usize) } };
        let content = content.map_err(|_| io::Error::other("the include handler gave no data"))?;
        if !self.seen.contains_key(content) {
            let source = Source::with_identity(include.name, format!("include {}", self.seen.len()), content);
            self.seen.insert(content.to_vec(), source);
        }
        Ok(self.seen[content].clone())
    }

    fn close_down_to(&mut self, depth: usize) {
        for data in self.open.drain(depth.min(self.open.len())..).rev() {
            unsafe { ((*(*self.handler).methods).close)(self.handler, data) };
        }
    }
}

impl Drop for Includer {
    fn drop(&mut self) {
        self.close_down_to(0);
    }
}

impl Includes for Includer {
    fn find(&mut self, include: &prismc::Include<'_>) -> io::Result<Source> {
        match self.handler.addr() {
            0 => Err(io::Error::new(
                io::ErrorKind::Unsupported,
                "there is no include handler; pass `D3D_COMPILE_STANDARD_FILE_INCLUDE` or one of your own",
            )),
            STANDARD => read_beside(include),
            _ => self.ask(include),
        }
    }
}

/// Looks beside each open file, innermost first, and then in the working folder.
fn read_beside(include: &prismc::Include<'_>) -> io::Result<Source> {
    let portable = |name: &str| PathBuf::from(name.replace('\\', "/"));
    let folders = include.includers.iter().rev().map(|source| portable(source.name()).with_file_name(""));
    let mut paths = folders.chain([PathBuf::new()]).map(|folder| folder.join(portable(include.name)));
    let path = paths.find(|path| path.is_file());
    let path: &Path = &path.ok_or_else(|| {
        io::Error::other("it is neither beside a file that includes it nor in the working folder")
    })?;
    Ok(Source::with_identity(
        path.to_string_lossy(),
        fs::canonicalize(path)?.to_string_lossy(),
        fs::read(path)?,
    ))
}
