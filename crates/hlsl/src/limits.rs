//! The front end's stated limits.

use prismc_base::Limit;

pub(crate) const NESTING: Limit = Limit::new("nested expressions, statements and declarations", 256);
pub(crate) const TYPE_DEPTH: Limit = Limit::new("nested structs and array dimensions", 64);
pub(crate) const COMPONENTS: Limit = Limit::new("scalar components in one type", 1 << 22);
pub(crate) const OVERLOADS: Limit = Limit::new("overloads of one name", 1024);
pub(crate) const TEMPLATE_DEPTH: Limit = Limit::new("nested template instantiations", 256);
pub(crate) const INSTANTIATIONS: Limit = Limit::new("template instantiations", 20_000);
/// Instantiations, default arguments and inherited fields repeat source without lengthening it.
pub(crate) const EXPANSION: Limit = Limit::new("expressions and fields after expanding templates", 1 << 23);
pub(crate) const REGISTERS: Limit = Limit::new("registers on one declaration", 64);
