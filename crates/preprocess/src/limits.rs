//! How much input the preprocessor takes on.

use std::ops::RangeInclusive;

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

// Work that reads no token is charged to `TOKENS` too, at these rates.
/// Of a macro's parameters with the names in its body.
pub(crate) const COMPARISONS_PER_TOKEN: usize = 64;
/// At the lexemes of a body, in search of one parameter.
pub(crate) const GLANCES_PER_TOKEN: usize = 16;
/// Of the text that `#` and `##` make.
pub(crate) const BYTES_PER_TOKEN: usize = 8;

/// What a preprocessor keeps before it asks to be cleared: this many times what its largest run needed. Lexing
/// a shared header again now and then costs less than new memory for every job.
pub(crate) const RUNS_KEPT: usize = 8;
pub(crate) const BYTES_KEPT: RangeInclusive<usize> = 1 << 20..=24 << 20;
/// An estimate: the spelling, its range, and its slot in the table.
pub(crate) const BYTES_PER_SYMBOL: usize = 64;
