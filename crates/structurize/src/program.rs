//! The output: a nested program, stored flat.

use std::ops::Range;

use crate::{Block, Dispatcher};

prismc_base::id! {
    /// Names a construct for the steps that leave it.
    pub struct Construct
}

/// Running the steps in order visits the blocks as the graph does. Control never runs off the last step.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub steps: Vec<Step>,
    /// Every [`Construct`] is below this.
    pub construct_count: usize,
    /// Every [`Dispatcher`] is below this.
    pub dispatcher_count: usize,
    pub(crate) arms: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// The instructions of a block, without its terminator. Each reachable block has one such step.
    Code(Block),
    /// The terminator of a block that has no targets.
    Leave(Block),
    /// The place to hand `to` the values of its phis. When the code of `to` runs, the last of these steps that
    /// named it is the one for the edge taken. It may also run when that edge isn't taken.
    Edge {
        from: Block,
        to: Block,
        /// The dispatcher that the edge now goes by.
        via: Option<Dispatcher>,
    },
    /// Sets a dispatcher's variable to the arm that it is to take.
    Select {
        dispatcher: Dispatcher,
        arm: u32,
    },
    Open(Construct, Kind),
    Else,
    /// Starts the part of a loop that ends each trip. No construct and no jump stands in it.
    Continuing,
    /// The last step of a continuing part: the loop ends unless this block's branch takes this arm.
    RepeatIf {
        block: Block,
        arm: u32,
    },
    /// Starts the case for some [arms](Program::arms). At its end, control leaves the switch.
    Case(Range<u32>),
    /// The last step of a case that runs on into the next one.
    FallThrough,
    /// Closes the innermost construct.
    End,
    /// Goes to just after the end of an enclosing construct.
    Exit(Construct),
    /// Goes to the continuing part of an enclosing loop, or to its start if it has none.
    Continue(Construct),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Runs its first part for arm 0, and the part after [`Step::Else`] for arm 1.
    If(Test),
    Switch(Test),
    /// Runs until it is left.
    Loop {
        /// None, if it is a dispatcher.
        header: Option<Block>,
        /// Whether it ends with [`Step::RepeatIf`].
        tests_last: bool,
    },
    /// Runs once, and is only there to be left.
    Block,
}

/// What picks the arm.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    /// The terminator of this block, whose code has just run.
    Terminator(Block),
    Variable(Dispatcher),
}

impl Program {
    /// The arms of a [`Step::Case`], in ascending order. Arm 0 is the default.
    pub fn arms(&self, case: &Range<u32>) -> &[u32] {
        &self.arms[case.start as usize..case.end as usize]
    }
}
