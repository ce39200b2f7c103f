//! The checked tree: a whole source file, with nothing left to look up, infer or convert.
//!
//! Names are ids, overloads are chosen, templates are instantiated, default arguments are filled in,
//! and every conversion is a node. Techniques, annotations and state blocks are gone. A [`Program`] is
//! indexed by every id and [`List`] in it: `program[expression]`, `program[arguments]`.
//!
//! A walk may recurse. The parser's nesting limit bounds the depth of the tree, because what real
//! shaders repeat without end is flat: [`ExpressionKind::Chain`] and [`StatementKind::If`].
//!
//! Every function has been checked, called or not. What depends on being reached from the entry point
//! is left to lowering: recursion, calls to functions without a body, semantics, layout, registers,
//! and whether an intrinsic exists in the stage.

mod constant;
mod declaration;
mod entry;
mod expression;
mod object;
mod scalar;
mod statement;
mod types;

use prismc_base::Arena;

pub use crate::list::List;
use crate::list::{Pool, index_by};
pub use constant::Constant;
pub use declaration::*;
pub use entry::*;
pub use expression::*;
pub use object::*;
pub use scalar::*;
pub use statement::*;
pub use types::*;

#[derive(Debug, Default)]
pub struct Program {
    pub types: Types,
    /// Globals, parameters and locals alike. Globals stand in the order of their declarations, which
    /// is the order in which they are laid out.
    pub variables: Arena<VariableId, Variable>,
    pub functions: Arena<FunctionId, Function>,
    pub buffers: Arena<BufferId, Buffer>,
    /// They are large, and few declarations have any.
    pub vulkan: Arena<VulkanId, VulkanAttributes>,
    pub expressions: Arena<ExpressionId, Expression>,
    pub operands: Pool<ExpressionId>,
    pub arguments: Pool<Argument>,
    pub statements: Pool<Statement>,
    pub arms: Pool<Arm>,
    pub cases: Pool<Case>,
    pub constants: Pool<Constant>,
    pub parameters: Pool<VariableId>,
    pub registers: Pool<Register>,
    /// The types that are written with `globallycoherent` anywhere. A descriptor heap has one view for each
    /// type, which has to be coherent if any of its uses is.
    pub coherent_types: Vec<TypeId>,
}

impl Program {
    pub fn vulkan(&self, id: Option<VulkanId>) -> VulkanAttributes {
        id.map_or_else(Default::default, |id| self.vulkan[id])
    }
}

index_by!(Program {
    variables: VariableId => Variable,
    functions: FunctionId => Function,
    buffers: BufferId => Buffer,
    expressions: ExpressionId => Expression,
    types: StructId => Struct,
    operands: List<ExpressionId> => [ExpressionId],
    arguments: List<Argument> => [Argument],
    statements: List<Statement> => [Statement],
    arms: List<Arm> => [Arm],
    cases: List<Case> => [Case],
    constants: List<Constant> => [Constant],
    parameters: List<VariableId> => [VariableId],
    registers: List<Register> => [Register],
});
