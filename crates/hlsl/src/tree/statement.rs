//! Checked statements. Scopes are gone, so a block inside a block is spliced into it.

use prismc_base::Span;

use super::{Constant, ExpressionId, List, VariableId};

pub type Block = List<Statement>;

#[derive(Clone, Copy, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum StatementKind {
    Expression(ExpressionId),
    /// Starts the life of a local, and runs its initializer if it has one.
    Declare(VariableId),
    /// A whole `if`, `else if`, `else` ladder. The first arm whose condition holds runs.
    If {
        arms: List<Arm>,
        otherwise: Block,
    },
    /// A `for`, `while` or `do`. The initializer of a `for` stands before it as statements of its own.
    /// `continue` goes on with `step`, then the test.
    Loop {
        test: LoopTest,
        step: Option<ExpressionId>,
        body: Block,
        hint: LoopHint,
        /// No expression of the loop has a lower id.
        first: ExpressionId,
    },
    /// The selector is an integer scalar.
    Switch {
        selector: ExpressionId,
        cases: List<Case>,
        hint: BranchHint,
    },
    Break,
    Continue,
    Discard,
    /// The value has the function's return type.
    Return(Option<ExpressionId>),
}

#[derive(Clone, Copy, Debug)]
pub struct Arm {
    /// A scalar `bool`.
    pub condition: ExpressionId,
    pub body: Block,
    pub hint: BranchHint,
}

/// Adjacent labels, and the statements up to the next label. From their end, the next case runs.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    /// Distinct integers of the selector's type.
    pub labels: List<Constant>,
    pub is_default: bool,
    pub body: Block,
}

/// When a loop tests its condition, a scalar `bool`.
#[derive(Clone, Copy, Debug)]
pub enum LoopTest {
    Never,
    Before(ExpressionId),
    After(ExpressionId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopHint {
    None,
    /// With the most trips, if the attribute gives them.
    Unroll(Option<u32>),
    /// `[loop]` or `[fastopt]`.
    Loop,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BranchHint {
    None,
    /// `[branch]`, or on a `switch` also `[forcecase]` and `[call]`.
    Branch,
    Flatten,
}
