//! How much input the preprocessor takes on.

use prismc_base::Limit;

pub(crate) const SOURCE_BYTES: Limit = Limit::new("bytes in one source file", 32 << 20);
pub(crate) const INCLUDE_DEPTH: Limit = Limit::new("nested includes", 200);
pub(crate) const INCLUDES: Limit = Limit::new("includes", 100_000);
/// Counts a token each time that it is read, from a file or from a macro.
pub(crate) const TOKENS: Limit = Limit::new("tokens read from files and macros", 8_000_000);
pub(crate) const ADDRESSES: Limit = Limit::new("bytes of included and expanded source", 1 << 31);
pub(crate) const MACRO_PARAMETERS: Limit = Limit::new("macro parameters", 1024);
pub(crate) const CALL_DEPTH: Limit = Limit::new("macro calls in each other's arguments", 4096);
pub(crate) const CONDITION_DEPTH: Limit = Limit::new("nested operators in `#if`", 256);

/// What a preprocessor keeps between runs before it asks to be replaced.
pub(crate) const BYTES_KEPT: usize = 24 << 20;
/// An estimate: the spelling, its range, and its slot in the table.
pub(crate) const BYTES_PER_SYMBOL: usize = 64;
