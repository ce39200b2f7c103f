//! Reading files as Windows would find them, once for all the jobs of a run.
//!
//! Shaders are mostly written where `Common\Lights.hlsli` and `common/lights.hlsli` are one file. The
//! exact spelling is tried first, and then each part of the path in any letter case.

use std::fs::{self, Metadata};
use std::io::{self, ErrorKind, Read};
use std::sync::{Arc, OnceLock, RwLock};

use prismc::Source;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

use crate::failure::Failure;
use crate::output::STANDARD_STREAM;

const LARGEST_FILE_MIB: u64 = 128;

pub(crate) struct File {
    /// Named by its path as the disk spells it.
    pub(crate) source: Source,
    /// Equal for all the paths that lead to one file.
    pub(crate) identity: String,
    /// Of the content.
    pub(crate) hash: u128,
}

/// What stands at a path.
#[derive(Clone)]
pub(crate) enum Lookup {
    Found(Arc<File>),
    Absent,
    Unreadable(Arc<io::Error>),
}

/// The names in a folder, by their lower-case form.
type Listing = FxHashMap<String, Vec<String>>;

#[derive(Default)]
pub(crate) struct Files {
    lookups: Memo<Lookup>,
    listings: Memo<Arc<Listing>>,
}

/// The path with forward slashes, which every host understands.
pub(crate) fn portable(path: &str) -> String {
    path.replace('\\', "/")
}

impl Files {
    /// Only plain files count: an include that names a device or a pipe could block for ever.
    pub(crate) fn lookup(&self, path: &str) -> Lookup {
        self.lookups.get(path, || match self.find(path) {
            Ok(Some(file)) => Lookup::Found(Arc::new(file)),
            Ok(None) => Lookup::Absent,
            Err(error) => Lookup::Unreadable(Arc::new(error)),
        })
    }

    fn find(&self, path: &str) -> io::Result<Option<File>> {
        let (path, metadata) = match fs::metadata(path) {
            Ok(metadata) => (path.to_owned(), metadata),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                let Some(path) = self.respell(path)? else { return Ok(None) };
                let Ok(metadata) = fs::metadata(&path) else { return Ok(None) };
                (path, metadata)
            }
            Err(error) => return Err(error),
        };
        if !metadata.is_file() {
            return Ok(None);
        }
        let bytes = read_limited(fs::File::open(&path)?, metadata.len())?;
        Ok(Some(File::new(&path, identity(&path, &metadata), &bytes)))
    }

    /// The path in the letter case of the disk.
    fn respell(&self, path: &str) -> io::Result<Option<String>> {
        let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        let mut spelled = String::new();
        // Most misses are plain ones, in a folder that exists, and need no look at its parents.
        let parts = if self.listing(folder).is_empty() {
            path
        } else {
            spelled.push_str(folder);
            name
        };
        for part in parts.split('/') {
            let is_exact =
                matches!(part, "" | "." | "..") || fs::exists(format!("{spelled}{part}")).unwrap_or(false);
            if is_exact {
                spelled.push_str(part);
            } else {
                match self.listing(&spelled).get(&part.to_lowercase()).map(Vec::as_slice) {
                    Some([only]) => spelled.push_str(only),
                    Some([one, other, ..]) => {
                        return Err(io::Error::other(format!(
                            "it could be `{spelled}{one}` or `{spelled}{other}`"
                        )));
                    }
                    _ => return Ok(None),
                }
            }
            spelled.push('/');
        }
        spelled.pop();
        Ok(Some(spelled))
    }

    /// A folder that can't be listed has no names.
    fn listing(&self, folder: &str) -> Arc<Listing> {
        self.listings.get(folder, || {
            let entries =
                fs::read_dir(if folder.is_empty() { "." } else { folder }).into_iter().flatten().flatten();
            let mut listing = Listing::default();
            for name in entries.filter_map(|entry| entry.file_name().into_string().ok()) {
                let spellings = listing.entry(name.to_lowercase()).or_default();
                spellings.insert(spellings.partition_point(|other| *other < name), name);
            }
            Arc::new(listing)
        })
    }
}

impl File {
    fn new(path: &str, identity: String, bytes: &[u8]) -> Self {
        Self { source: Source::with_identity(path, &identity, bytes), identity, hash: xxh3_128(bytes) }
    }

    /// For an input that is no plain file.
    pub(crate) fn from_stream(path: &str) -> Result<Self, Failure> {
        Ok(Self::new(path, String::new(), &read(path)?))
    }
}

/// All of a file, a pipe or standard input.
pub(crate) fn read(path: &str) -> Result<Vec<u8>, Failure> {
    let bytes = if path == STANDARD_STREAM {
        read_limited(io::stdin(), 0)
    } else {
        fs::File::open(path).and_then(|file| read_limited(file, 0))
    };
    bytes.map_err(|error| Failure::file("read", path, &error))
}

fn read_limited(reader: impl Read, expected_size: u64) -> io::Result<Vec<u8>> {
    let limit = LARGEST_FILE_MIB << 20;
    let mut bytes = Vec::new();
    if expected_size <= limit {
        bytes.reserve(expected_size as usize + 1);
        if reader.take(limit + 1).read_to_end(&mut bytes)? as u64 <= limit {
            return Ok(bytes);
        }
    }
    Err(io::Error::other(format!("exceeded the limit of {LARGEST_FILE_MIB} MiB in one file")))
}

#[cfg(unix)]
pub(crate) fn identity(_path: &str, metadata: &Metadata) -> String {
    use std::os::unix::fs::MetadataExt;
    format!("{}:{}", metadata.dev(), metadata.ino())
}

#[cfg(not(unix))]
pub(crate) fn identity(path: &str, _metadata: &Metadata) -> String {
    fs::canonicalize(path).map_or_else(|_| path.to_owned(), |path| path.to_string_lossy().into_owned())
}

/// Values that are made once each, by whichever thread asks first.
struct Memo<T>(RwLock<FxHashMap<String, Arc<OnceLock<T>>>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<T: Clone> Memo<T> {
    fn get(&self, key: &str, make: impl FnOnce() -> T) -> T {
        const SOUND: &str = "nothing panics while it holds the lock";
        let known = self.0.read().expect(SOUND).get(key).cloned();
        let cell =
            known.unwrap_or_else(|| self.0.write().expect(SOUND).entry(key.to_owned()).or_default().clone());
        cell.get_or_init(make).clone()
    }
}
