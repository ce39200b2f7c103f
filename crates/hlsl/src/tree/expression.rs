//! Checked expressions.
//!
//! Some expressions are *places*, which can be stored to as well as read: a `Variable`; an `Index` or
//! the `Contents` of a buffer or texture; and a `Field`, `Bits`, `Index`, `Swizzle` or `Convert` of a
//! place. The same kinds also apply to plain values, as in `(a + b)[i]`. The checker has refused every
//! store to what is not a place, or is constant.
//!
//! Operands are evaluated from left to right, except where a kind says otherwise, or lowering's
//! `order` does.

use prismc_base::{Span, id};

use super::{Constant, FunctionId, List, Reshape, TypeId, VariableId};

id!(pub struct ExpressionId);

#[derive(Clone, Copy, Debug)]
pub struct Expression {
    pub kind: ExpressionKind,
    pub ty: TypeId,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum ExpressionKind {
    /// A scalar.
    Constant(Constant),
    /// A value that only an effect has a use for: a string, `NULL`, a state block, a compiled shader.
    /// It is bound to nothing.
    Effect,
    Variable(VariableId),
    /// `index` counts in [`Struct::fields`](super::Struct::fields).
    Field {
        base: ExpressionId,
        index: u32,
    },
    /// A bit field of an integer. It is sign-extended if this expression's type is signed.
    Bits {
        base: ExpressionId,
        offset: u8,
        width: u8,
    },
    /// A vector's component, a matrix's row, an array's or a structured buffer's element, or a texel of
    /// a writable texture or typed buffer. A texel's index is a `uint` vector of the texture's
    /// coordinates, then perhaps of a sample, and any other an `int` or a `uint`.
    Index {
        base: ExpressionId,
        index: ExpressionId,
    },
    /// The struct in a `ConstantBuffer<T>` or a `TextureBuffer<T>`.
    Contents(ExpressionId),
    /// The resource of this expression's type at a `uint` index of a descriptor heap.
    Heap(ExpressionId),
    /// Components of a scalar, vector or matrix, as many as this expression's type has. A matrix's are
    /// numbered `row * columns + column`.
    Swizzle {
        base: ExpressionId,
        components: [u8; 4],
    },
    /// A conversion to this expression's type. As a place, it is the components that `reshape` picks,
    /// and what is stored is converted back to their own scalar types.
    Convert {
        operand: ExpressionId,
        reshape: Reshape,
    },
    /// A constructor or an initializer list. The components of the operands, in order, are those of
    /// this type; each is converted to the scalar type of its new place.
    Construct(List<ExpressionId>),
    /// The operand has this expression's type.
    Unary {
        operator: UnaryOperator,
        operand: ExpressionId,
    },
    /// Works component by component on two operands of one numeric type, even in a shift. Arithmetic is
    /// never on `bool`, and `And` and `Or` always are; they evaluate both operands.
    Binary {
        operator: BinaryOperator,
        left: ExpressionId,
        right: ExpressionId,
    },
    /// Evaluates all three. The condition is one `bool`, or has a `bool` for each component.
    Select {
        condition: ExpressionId,
        accept: ExpressionId,
        reject: ExpressionId,
    },
    /// Evaluates only the chosen operand. Short-circuit `&&` and `||` take this form too.
    Conditional {
        condition: ExpressionId,
        accept: ExpressionId,
        reject: ExpressionId,
    },
    /// Evaluates `value`, which has the target's type, then `target`. Its result is the value.
    Assign {
        target: ExpressionId,
        value: ExpressionId,
    },
    /// A compound assignment, an increment or a decrement. It evaluates `value`, then `target` once. The
    /// target's value is converted to the type of `value`, which is that of the operation, and the
    /// result is converted back.
    Modify {
        operator: BinaryOperator,
        target: ExpressionId,
        value: ExpressionId,
        result: Modified,
    },
    /// Evaluates each in turn, and has the value of the last: a comma, or a long run of operators.
    Chain(List<ExpressionId>),
    /// The value of the preceding element of the enclosing `Chain`. It is the first thing that its own
    /// element evaluates.
    Previous,
    /// One argument for each parameter. A method's object is the first.
    ///
    /// If the function is an interface's, the object's class picks the one to call, through
    /// [`Struct::implementations`](super::Struct::implementations).
    Call {
        function: FunctionId,
        arguments: List<Argument>,
    },
    /// A built-in function, or a method whose object is the first argument.
    Intrinsic {
        intrinsic: IntrinsicId,
        arguments: List<Argument>,
    },
}

id! {
    /// A row of the table of intrinsics and methods.
    pub struct IntrinsicId
}

#[derive(Clone, Copy, Debug)]
pub struct Argument {
    /// For `In`, a value of type `passed`. Otherwise a place, whose type may differ: convert it to
    /// `passed` on the way in and back on the way out, by [`Types::reshape`](super::Types::reshape).
    pub value: ExpressionId,
    pub passed: TypeId,
    pub direction: Direction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    In,
    Out,
    InOut,
}

/// Which of the target's values a [`ExpressionKind::Modify`] has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Modified {
    Old,
    New,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOperator {
    Negate,
    Not,
    Complement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    And,
    Or,
    Less,
    Greater,
    LessEqual,
    GreaterEqual,
    Equal,
    NotEqual,
}

impl Direction {
    /// What stands before a parameter's type.
    pub(crate) fn prefix(self) -> &'static str {
        ["", "out ", "inout "][self as usize]
    }
}

impl UnaryOperator {
    pub fn spelling(self) -> &'static str {
        ["-", "!", "~"][self as usize]
    }
}

impl BinaryOperator {
    pub fn spelling(self) -> &'static str {
        static SPELLINGS: [&str; 18] = [
            "+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^", "&&", "||", "<", ">", "<=", ">=", "==", "!=",
        ];
        SPELLINGS[self as usize]
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight)
    }

    pub fn is_comparison(self) -> bool {
        self as u8 >= Self::Less as u8
    }
}
