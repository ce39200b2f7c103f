//! The text form, which parses back. `docs/ir.md` shows its syntax.

#[macro_use]
mod record;

mod parse;
mod print;
mod scanner;

pub use parse::parse;
pub use print::print_function;
pub(crate) use record::Text;
pub(crate) use scanner::Scanner;
