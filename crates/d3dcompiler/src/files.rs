//! Files, named by wide strings.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};

use crate::blob::{self, Blob, produce};
use crate::com::{Status, guard};
use crate::compile::Failure;

/// `WCHAR`, which is `wchar_t`.
#[cfg(windows)]
pub type Wide = u16;
#[cfg(not(windows))]
pub type Wide = u32;

winapi! {
    #[unsafe(no_mangle)]
    pub fn D3DReadFileToBlob(path: *const Wide, blob: *mut *mut Blob) -> Status {
        unsafe { produce(blob, || read_file(path).map(|(_, content)| content).map_err(|failure| failure.status)) }
    }

    #[unsafe(no_mangle)]
    pub fn D3DWriteBlobToFile(blob: *mut Blob, path: *const Wide, may_overwrite: i32) -> Status {
        guard(|| {
            let (content, path) = unsafe { (blob::contents(blob)?, decode(path).ok_or(Status::INVALID_CALL)?) };
            let file = if may_overwrite == 0 { File::create_new(path) } else { File::create(path) };
            file.and_then(|mut file| file.write_all(content)).map_err(|error| status(&error))
        })
    }
}

/// A file's name and content.
pub(crate) unsafe fn read_file(path: *const Wide) -> Result<(String, Vec<u8>), Failure> {
    let path = unsafe { decode(path) }
        .ok_or_else(|| Failure::new(Status::INVALID_CALL, "error: the path is null"))?;
    let content = fs::read(&path)
        .map_err(|error| Failure::new(status(&error), &format!("error: can't read `{path}`: {error}")))?;
    Ok((path, content))
}

unsafe fn decode(path: *const Wide) -> Option<String> {
    let units = (!path.is_null())
        .then(|| (0..).map(|index| unsafe { path.add(index).read() }).take_while(|&unit| unit != 0))?;
    #[cfg(windows)]
    let characters = char::decode_utf16(units).map(Result::ok);
    #[cfg(not(windows))]
    let characters = units.map(char::from_u32);
    Some(characters.map(|character| character.unwrap_or(char::REPLACEMENT_CHARACTER)).collect())
}

/// The `HRESULT` of Windows' error code.
fn status(error: &io::Error) -> Status {
    const FILE_NOT_FOUND: i32 = 2;
    const ACCESS_DENIED: i32 = 5;
    const FILE_EXISTS: i32 = 80;
    let code = match error.kind() {
        _ if cfg!(windows) => error.raw_os_error(),
        ErrorKind::NotFound => Some(FILE_NOT_FOUND),
        ErrorKind::PermissionDenied => Some(ACCESS_DENIED),
        ErrorKind::AlreadyExists => Some(FILE_EXISTS),
        _ => None,
    };
    code.map_or(Status::FAIL, |code| Status(0x8007_0000 | code as u32 & 0xffff))
}
