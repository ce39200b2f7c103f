//! Typed SSA over structured regions, stored flat. `docs/ir.md` is the guide, and [`Op`] the reference.
//!
//! A [`Module`] holds [`Function`]s, [`Variable`]s and the shader's interface. A function is one
//! vector of instructions in which constructs are opening and closing markers. A value is visible
//! later in its own region and in regions nested there, and leaves only as a result. So there are
//! no phis and no use lists, dominance is a scope test, and undo is truncation.

#[macro_use]
mod text;

mod builder;
mod data;
mod detail;
mod fold;
mod function;
mod interface;
mod module;
mod op;
mod outline;
mod target;
mod validate;
mod value;

pub use builder::{Builder, Checkpoint};
pub use data::{Data, DataId, DataTable, LengthStep, Member};
pub use detail::{AtomicOp, Barrier, Detail, Flags, Hint, RayProperty, Reduction, Scan};
pub use function::{Access, Function, Instruction, Label, ResourceUse};
pub use interface::*;
pub use module::{FunctionId, Module, Storage, Variable, VariableId};
pub use op::{Effect, Op, Signature};
pub use outline::Outline;
pub use target::{Flattening, Target};
pub use text::{parse, print_function};
pub use validate::validate;
pub use value::{Constant, Constants, Scalar, Type, Value, Values};
