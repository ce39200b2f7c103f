//! The front end's stated limits.

use prismc_base::Limit;

pub(crate) const NESTING: Limit = Limit::new("nested expressions, statements and declarations", 256);
pub(crate) const TYPE_DEPTH: Limit = Limit::new("nested structs and array dimensions", 64);
pub(crate) const COMPONENTS: Limit = Limit::new("scalar components in one type", 1 << 22);
pub(crate) const OVERLOADS: Limit = Limit::new("overloads of one name", 1024);
pub(crate) const TEMPLATE_DEPTH: Limit = Limit::new("nested template instantiations", 256);
/// These are checked where they are named, so each takes its room on the stack.
pub(crate) const OPEN_INSTANCES: Limit = Limit::new("struct templates instantiated inside each other", 80);
pub(crate) const INSTANTIATIONS: Limit = Limit::new("template instantiations", 20_000);
/// Instantiations, inherited fields, and constants and conversions of large types take more work than their text.
pub(crate) const EXPANSION: Limit = Limit::new("expressions, fields and components checked", 1 << 23);
pub(crate) const NAMESPACES_USED: Limit = Limit::new("namespaces in use at one place", 256);
pub(crate) const REGISTERS: Limit = Limit::new("registers on one declaration", 64);
