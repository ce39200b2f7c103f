//! An LLVM 3.7 module as far as DXIL uses it, with no opinion on what it means.
//!
//! Every id in a [`Module`] is in range. Nothing else is promised: operands may have the wrong type, and
//! definitions needn't dominate their uses.
//!
//! Two things differ from LLVM's own model. A call that returns a struct defines one value for each field,
//! and `extractvalue` is only another name for that value. A phi is a value without an instruction, whose
//! inputs are listed by edge.

mod constants;
mod function;
mod metadata;
mod read;
mod types;

use std::ops::Range;

use prismc_base::Arena;
use prismc_d3d::Place;
use prismc_graph_in::{Block, Lists};
use prismc_ir::Hint;

pub(crate) use metadata::Node;
pub(crate) use read::read;
pub(crate) use types::{Member, Numeric, Type, TypeId, Types};

prismc_base::id! { pub(crate) struct ValueId }
prismc_base::id! { pub(crate) struct FunctionId }

/// The most fields in a struct that a call returns.
pub(crate) const FIELDS: usize = 8;

/// A run of items in one of the module's pools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct List {
    start: u32,
    end: u32,
}

impl List {
    fn append<T>(pool: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> List {
        let start = pool.len();
        pool.extend(items);
        List::since(start, pool)
    }

    fn since<T>(start: usize, pool: &[T]) -> List {
        List { start: start as u32, end: pool.len() as u32 }
    }

    #[inline]
    pub(crate) fn of<T>(self, pool: &[T]) -> &[T] {
        &pool[self.start as usize..self.end as usize]
    }
}

pub(crate) struct Module {
    /// Where the bitcode begins. All other offsets count from there.
    start: Place,
    pub(crate) types: Types,
    pub(crate) values: Arena<ValueId, Value>,
    pub(crate) globals: Vec<Global>,
    pub(crate) functions: Arena<FunctionId, Function>,
    pub(crate) operands: Vec<ValueId>,
    pub(crate) targets: Vec<Block>,
    pub(crate) elements: Vec<u64>,
    pub(crate) text: Vec<u8>,
    metadata: metadata::Metadata,
    /// Whether any pointer is cast to one of another type, other than a byte's.
    pub(crate) casts_pointers: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Value {
    pub(crate) ty: Type,
    pub(crate) kind: ValueKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ValueKind {
    /// Its position in [`Module::globals`].
    Global(u32),
    Function(FunctionId),
    Argument,
    Computed(Block),
    /// A field of a call's result that nothing extracts.
    Unused,
    Undefined,
    /// A number's bits. Zero also stands for a whole array or struct of zeros.
    Bits(u64),
    /// An array of numbers, in [`Module::elements`].
    Elements(List),
    /// An array or a struct of constants, in [`Module::operands`].
    Aggregate(List),
    /// A constant `getelementptr`, with its operands.
    Address(List),
    /// A constant cast, with its operand.
    Cast(List),
    /// Arithmetic on constants that DXC left unfolded, as it does with `undef`.
    Expression(Opcode, List),
    Other,
}

pub(crate) struct Global {
    pub(crate) value: ValueId,
    pub(crate) name: List,
    pub(crate) contents: TypeId,
    pub(crate) constant: bool,
    pub(crate) shared: bool,
    pub(crate) initializer: Option<ValueId>,
    pub(crate) offset: u32,
}

pub(crate) struct Function {
    pub(crate) name: List,
    /// The result, then the parameters.
    signature: List,
    pub(crate) body: Option<Body>,
}

#[derive(Default)]
pub(crate) struct Body {
    /// All that it defines, starting with its arguments.
    pub(crate) values: Range<u32>,
    pub(crate) arguments: u32,
    pub(crate) blocks: Arena<Block, BasicBlock>,
    pub(crate) instructions: Vec<Instruction>,
    /// Those that come from each block, in the order of their phis.
    pub(crate) inputs: Lists<PhiInput>,
}

pub(crate) struct BasicBlock {
    pub(crate) phis: Range<u32>,
    /// The last one is the terminator.
    pub(crate) instructions: List,
    /// Whether it heads a loop that the source marked `[loop]`.
    pub(crate) keeps_loop: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct PhiInput {
    pub(crate) from: Block,
    pub(crate) to: Block,
    pub(crate) phi: ValueId,
    pub(crate) value: ValueId,
}

pub(crate) struct Instruction {
    pub(crate) opcode: Opcode,
    pub(crate) operands: List,
    /// The fields of a struct are the values that follow it.
    pub(crate) result: Option<ValueId>,
    pub(crate) precise: bool,
    pub(crate) hint: Hint,
    pub(crate) offset: u32,
}

/// A number is the bitcode's own for the operator or the predicate.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Opcode {
    Binary(u8),
    Cast(u8),
    Compare(u8),
    /// `then, otherwise, condition`.
    Select,
    Alloca,
    /// `getelementptr`.
    Address,
    Load,
    /// `pointer, value`.
    Store,
    /// `pointer, value`.
    Atomic(u8),
    /// `pointer, comparand, value`.
    CompareExchange,
    Call(FunctionId),
    Return,
    /// With a condition, its targets are those for true and for false.
    Branch(List),
    /// `selector, cases…`. Its targets start with the default.
    Switch(List),
    Unreachable,
}

impl Module {
    pub(crate) fn place(&self, offset: u32) -> Place {
        Place { offset: self.start.offset + offset as usize, ..self.start }
    }

    /// A name as far as it is text, and no longer than names may be.
    pub(crate) fn name(&self, name: List) -> std::borrow::Cow<'_, str> {
        let bytes = name.of(&self.text);
        let bytes = &bytes[..bytes.len().min(crate::limits::NAME_BYTES.maximum)];
        String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default())
    }

    /// The bits of a constant number.
    #[inline]
    pub(crate) fn bits(&self, value: ValueId) -> Option<u64> {
        match self.values[value] {
            Value { ty: Type::Number(_), kind: ValueKind::Bits(bits) } => Some(bits),
            _ => None,
        }
    }

    /// The bits of one number in a constant struct.
    pub(crate) fn member_bits(&self, value: ValueId, index: usize) -> Option<u64> {
        match self.values[value].kind {
            ValueKind::Bits(0) => Some(0),
            ValueKind::Aggregate(members) => self.bits(*members.of(&self.operands).get(index)?),
            _ => None,
        }
    }
}

impl Body {
    pub(crate) fn code(&self, block: Block) -> &[Instruction] {
        self.blocks[block].instructions.of(&self.instructions)
    }

    pub(crate) fn terminator(&self, block: Block) -> &Instruction {
        self.code(block).last().expect("a block has a terminator")
    }

    pub(crate) fn inputs(&self, from: Block, to: Block) -> impl Iterator<Item = &PhiInput> {
        let inputs = &self.inputs[from];
        inputs[inputs.partition_point(|input| input.to < to)..].iter().take_while(move |input| input.to == to)
    }
}
