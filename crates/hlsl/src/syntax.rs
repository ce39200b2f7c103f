//! The unchecked tree: what the source says, with no name looked up.
//!
//! It lives as long as the checker runs, because a template is checked anew for each instantiation.

use prismc_base::{Arena, Span, Symbol, id};

use crate::list::{List, Pool, index_by};
use crate::tree::{BinaryOperator, BufferKind, Majority, Modified, Modifiers, Semantic, UnaryOperator};

id!(pub(crate) struct ExpressionId);
id!(pub(crate) struct TypeId);
id!(pub(crate) struct PathId);
id!(pub(crate) struct StatementId);
id!(pub(crate) struct DeclarationId);
id!(pub(crate) struct FunctionId);
id!(pub(crate) struct RecordId);

#[derive(Default)]
pub(crate) struct Syntax {
    pub(crate) file: List<DeclarationId>,
    pub(crate) expressions: Arena<ExpressionId, Expression>,
    pub(crate) types: Arena<TypeId, Type>,
    pub(crate) paths: Arena<PathId, Path>,
    pub(crate) statements: Arena<StatementId, Statement>,
    pub(crate) declarations: Arena<DeclarationId, Declaration>,
    pub(crate) functions: Arena<FunctionId, Function>,
    pub(crate) records: Arena<RecordId, Record>,
    pub(crate) operands: Pool<ExpressionId>,
    pub(crate) links: Pool<Link>,
    pub(crate) blocks: Pool<StatementId>,
    pub(crate) arms: Pool<Arm>,
    pub(crate) bodies: Pool<DeclarationId>,
    pub(crate) declarators: Pool<Declarator>,
    pub(crate) dimensions: Pool<Option<ExpressionId>>,
    pub(crate) parameters: Pool<Parameter>,
    pub(crate) attributes: Pool<Attribute>,
    pub(crate) bindings: Pool<Binding>,
    pub(crate) bases: Pool<TypeId>,
    pub(crate) enumerators: Pool<Enumerator>,
    pub(crate) template_parameters: Pool<TemplateParameter>,
    pub(crate) template_arguments: Pool<TemplateArgument>,
}

impl Syntax {
    /// Empty, with room for what so many tokens usually become.
    pub(crate) fn for_tokens(count: usize) -> Self {
        Self {
            expressions: Vec::with_capacity(count / 2).into(),
            types: Vec::with_capacity(count / 8).into(),
            statements: Vec::with_capacity(count / 12).into(),
            declarations: Vec::with_capacity(count / 12).into(),
            functions: Vec::with_capacity(count / 64).into(),
            operands: Pool::with_capacity(count / 8),
            links: Pool::with_capacity(count / 16),
            blocks: Pool::with_capacity(count / 12),
            bodies: Pool::with_capacity(count / 12),
            declarators: Pool::with_capacity(count / 12),
            parameters: Pool::with_capacity(count / 32),
            ..Self::default()
        }
    }
}

index_by!(Syntax {
    expressions: ExpressionId => Expression,
    types: TypeId => Type,
    paths: PathId => Path,
    statements: StatementId => Statement,
    declarations: DeclarationId => Declaration,
    functions: FunctionId => Function,
    records: RecordId => Record,
    operands: List<ExpressionId> => [ExpressionId],
    links: List<Link> => [Link],
    blocks: List<StatementId> => [StatementId],
    arms: List<Arm> => [Arm],
    bodies: List<DeclarationId> => [DeclarationId],
    declarators: List<Declarator> => [Declarator],
    dimensions: List<Option<ExpressionId>> => [Option<ExpressionId>],
    parameters: List<Parameter> => [Parameter],
    attributes: List<Attribute> => [Attribute],
    bindings: List<Binding> => [Binding],
    bases: List<TypeId> => [TypeId],
    enumerators: List<Enumerator> => [Enumerator],
    template_parameters: List<TemplateParameter> => [TemplateParameter],
    template_arguments: List<TemplateArgument> => [TemplateArgument],
});

#[derive(Clone, Copy, Debug)]
pub(crate) struct Name {
    pub(crate) text: Symbol,
    pub(crate) span: Span,
}

/// A name with what qualifies it: `a::b<int>::c<2>`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Path {
    pub(crate) qualifier: Qualifier,
    pub(crate) name: Name,
    pub(crate) arguments: Option<List<TemplateArgument>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Qualifier {
    None,
    Global,
    Path(PathId),
}

impl From<Name> for Path {
    fn from(name: Name) -> Path {
        Path { qualifier: Qualifier::None, name, arguments: None }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum TemplateArgument {
    Type(TypeId),
    Value(ExpressionId),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Type {
    pub(crate) kind: TypeKind,
    pub(crate) modifiers: Modifiers,
    pub(crate) is_unsigned: bool,
    /// Those of a cast or a template argument, which have no declarator.
    pub(crate) dimensions: List<Option<ExpressionId>>,
    /// The `#pragma pack_matrix` in force.
    pub(crate) packing: Option<Majority>,
    pub(crate) span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum TypeKind {
    Void,
    Auto,
    /// `__decltype(…)`.
    Of(ExpressionId),
    /// `unsigned` alone.
    Int,
    Named(Path),
    /// `struct S`, without a body.
    Tagged(Path),
    Record(RecordId),
    Enum {
        name: Option<Name>,
        scoped: bool,
        underlying: Option<TypeId>,
        enumerators: List<Enumerator>,
    },
}

/// The definition of a struct, a class or an interface.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Record {
    /// It has template arguments in a specialization.
    pub(crate) name: Option<Path>,
    pub(crate) is_interface: bool,
    pub(crate) bases: List<TypeId>,
    pub(crate) members: List<DeclarationId>,
    pub(crate) span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Enumerator {
    pub(crate) name: Name,
    pub(crate) value: Option<ExpressionId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Expression {
    pub(crate) kind: ExpressionKind,
    pub(crate) span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum ExpressionKind {
    Literal(Literal),
    /// Joined with its neighbours, and without quotes or escapes.
    String(Symbol),
    Name(Path),
    /// The member is qualified where it names a base: `derived.Base::method`.
    Member {
        base: ExpressionId,
        member: Path,
    },
    Index {
        base: ExpressionId,
        index: ExpressionId,
    },
    /// A call or a constructor.
    Call {
        callee: ExpressionId,
        arguments: List<ExpressionId>,
    },
    Cast {
        ty: TypeId,
        operand: ExpressionId,
    },
    SizeOf(TemplateArgument),
    /// Unary plus has no operator.
    Unary {
        operator: Option<UnaryOperator>,
        operand: ExpressionId,
    },
    /// `++` or `--`.
    Step {
        operator: BinaryOperator,
        target: ExpressionId,
        result: Modified,
    },
    /// Operators that apply from left to right, each to the result so far.
    Binary {
        first: ExpressionId,
        links: List<Link>,
    },
    Assign {
        operator: Option<BinaryOperator>,
        target: ExpressionId,
        value: ExpressionId,
    },
    Conditional {
        condition: ExpressionId,
        accept: ExpressionId,
        reject: ExpressionId,
    },
    Comma(List<ExpressionId>),
    /// A list in braces.
    Initializer(List<ExpressionId>),
    Null,
    /// `compile vs_2_0 CALL`, or without a call `asm { … }`.
    Compile(Option<ExpressionId>),
    /// A block of `sampler_state`, of a variable or of a pass: the values that it assigns or passes.
    States(List<ExpressionId>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    pub(crate) operator: BinaryOperator,
    pub(crate) operand: ExpressionId,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Literal {
    Bool(bool),
    /// `longs` counts the `l`s of the suffix.
    Integer {
        value: u64,
        is_decimal: bool,
        is_unsigned: bool,
        longs: u8,
    },
    Float {
        value: f64,
        suffix: Option<FloatSuffix>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FloatSuffix {
    Half,
    Float,
    Double,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Statement {
    pub(crate) kind: StatementKind,
    pub(crate) attributes: List<Attribute>,
    pub(crate) span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum StatementKind {
    Empty,
    Expression(ExpressionId),
    Declaration(DeclarationId),
    Block(List<StatementId>),
    If {
        arms: List<Arm>,
        otherwise: Option<StatementId>,
    },
    /// A `for`, or a `while`.
    For {
        start: Option<StatementId>,
        condition: Option<ExpressionId>,
        step: Option<ExpressionId>,
        body: StatementId,
    },
    Do {
        body: StatementId,
        condition: ExpressionId,
    },
    /// Its labels stand among the statements of its body.
    Switch {
        selector: ExpressionId,
        body: List<StatementId>,
    },
    /// `case`, or without a value `default`.
    Label(Option<ExpressionId>),
    Break,
    Continue,
    Discard,
    Return(Option<ExpressionId>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Arm {
    pub(crate) attributes: List<Attribute>,
    pub(crate) condition: ExpressionId,
    pub(crate) body: StatementId,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Attribute {
    pub(crate) namespace: Option<Symbol>,
    pub(crate) name: Name,
    pub(crate) arguments: List<ExpressionId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Declaration {
    pub(crate) kind: DeclarationKind,
    pub(crate) attributes: List<Attribute>,
    pub(crate) span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum DeclarationKind {
    /// Without declarators, it only defines or announces its type.
    Variables {
        ty: TypeId,
        declarators: List<Declarator>,
    },
    Typedef {
        ty: TypeId,
        declarators: List<Declarator>,
    },
    Function(FunctionId),
    Namespace {
        name: Option<Name>,
        body: List<DeclarationId>,
    },
    Buffer {
        kind: BufferKind,
        name: Name,
        tail: Tail,
        body: List<DeclarationId>,
    },
    Template {
        parameters: List<TemplateParameter>,
        declaration: DeclarationId,
    },
    Using(Path),
    UsingNamespace(Path),
    StaticAssert {
        condition: ExpressionId,
        message: Option<ExpressionId>,
    },
    /// An `fxgroup` of techniques, or a technique of passes.
    Technique {
        name: Option<Name>,
        annotations: List<DeclarationId>,
        body: List<DeclarationId>,
    },
    Pass {
        annotations: List<DeclarationId>,
        states: ExpressionId,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Declarator {
    pub(crate) name: Path,
    pub(crate) dimensions: List<Option<ExpressionId>>,
    pub(crate) tail: Tail,
    /// One [`ExpressionKind::States`] for each component.
    pub(crate) states: List<ExpressionId>,
    pub(crate) initializer: Option<ExpressionId>,
}

/// What follows a name after colons, and in angle brackets.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tail {
    pub(crate) semantic: Option<Semantic>,
    pub(crate) bindings: List<Binding>,
    pub(crate) bit_width: Option<ExpressionId>,
    pub(crate) annotations: List<DeclarationId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Binding {
    /// `register(ps, t2[1], space3)`: one to three names, each with its subscript.
    Register { parts: [Option<(Name, Option<ExpressionId>)>; 3], span: Span },
    /// `packoffset(c1.y)`.
    PackOffset { register: Name, component: Option<Name>, span: Span },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Function {
    pub(crate) return_type: TypeId,
    /// An operator's is spelt `operator+`.
    pub(crate) name: Path,
    pub(crate) parameters: List<Parameter>,
    pub(crate) tail: Tail,
    pub(crate) body: Option<List<StatementId>>,
    /// Where it stands, if it has a body and a name of one token.
    pub(crate) extent: Option<Extent>,
    /// Whether its body is empty only because it wasn't read.
    pub(crate) is_skipped: bool,
}

/// The indices of the tokens of a function's name, of its body's `{`, and of what follows the body.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub(crate) name: u32,
    pub(crate) start: u32,
    pub(crate) end: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Parameter {
    pub(crate) attributes: List<Attribute>,
    pub(crate) ty: TypeId,
    /// A parameter without a name has an empty one.
    pub(crate) declarator: Declarator,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TemplateParameter {
    pub(crate) name: Name,
    /// The type of a value parameter. A `typename` has none.
    pub(crate) ty: Option<TypeId>,
    /// Whether it stands for a template.
    pub(crate) is_template: bool,
    pub(crate) default: Option<TemplateArgument>,
}
