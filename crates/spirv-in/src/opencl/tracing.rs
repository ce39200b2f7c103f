//! Finds the variables that each pointer may point into.
//!
//! Pointers that meet, in a cast, a phi, a select, a call or a comparison, fall into one *class*, and so do the
//! pointers that are stored behind them. This is Steensgaard's "Points-to Analysis in Almost Linear Time". A pointer
//! that becomes a number, or shares memory with numbers, could turn up anywhere, so all those share one class.

use prismc_base::{Arena, Result};
use prismc_ir::Scalar;
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Decoration, MemoryAccess, Op, StorageClass};

use super::arguments::{WORD, is_copy};
use super::declarations::is_type;
use super::layout::{self, Layout, alignment_at};
use crate::binary::{Id, Instruction};
use crate::context::Context;
use crate::lift::atomics::Atomic;
use crate::types::Shape;

prismc_base::id! { pub(super) struct Class }

/// Of the pointers that can't be followed.
pub(super) const ESCAPED: Class = Class(0);

/// No promise of a larger alignment is of any use.
const LARGEST_PROMISE: u32 = 1 << 16;

pub(super) struct Trace {
    /// The globals that the kernel reaches.
    pub(super) globals: FxHashSet<Id>,
    pub(super) classes: Classes,
}

#[derive(Default)]
pub(super) struct Classes {
    nodes: Arena<Class, Node>,
    of_ids: FxHashMap<Id, Class>,
    /// In the order in which each function declares its own.
    pub(super) variables: Vec<Variable>,
    pub(super) accesses: Vec<Access>,
}

struct Node {
    parent: Class,
    /// The class of the pointers that are stored behind these.
    contents: Option<Class>,
    has_pointers: bool,
    has_numbers: bool,
}

/// An `OpVariable`, a parameter that is passed by value, or a pointer that the kernel is given.
#[derive(Clone, Copy)]
pub(super) struct Variable {
    pub(super) id: Id,
    pub(super) storage: StorageClass,
    pub(super) pointee: Id,
    pub(super) function: Option<Id>,
    /// Whether the application provides the memory.
    pub(super) is_argument: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Access {
    pub(super) pointer: Id,
    pub(super) storage: StorageClass,
    /// Both the size and the address of each piece are multiples of this.
    pub(super) grain: u32,
    pub(super) kind: AccessKind,
}

#[derive(Clone, Copy)]
pub(super) enum AccessKind {
    /// With the type of all its scalars, if they agree.
    Typed(Option<Scalar>),
    Copy,
    Atomic,
}

impl Classes {
    /// None for a pointer that is null or undefined.
    pub(super) fn of(&self, id: Id) -> Option<Class> {
        self.of_ids.get(&id).copied()
    }

    fn add(&mut self, has_pointers: bool) -> Class {
        self.nodes.push(Node {
            parent: self.nodes.next_id(),
            contents: None,
            has_pointers,
            has_numbers: false,
        })
    }

    fn find(&mut self, mut class: Class) -> Class {
        while self.nodes[class].parent != class {
            let grandparent = self.nodes[self.nodes[class].parent].parent;
            (self.nodes[class].parent, class) = (grandparent, grandparent);
        }
        class
    }

    fn contents(&mut self, class: Class) -> Class {
        let root = self.find(class);
        let contents = self.nodes[root].contents.unwrap_or_else(|| self.add(false));
        *self.nodes[root].contents.insert(contents)
    }

    fn add_numbers(&mut self, class: Class) {
        let numbers = self.add(false);
        self.nodes[numbers].has_numbers = true;
        self.unify(class, numbers);
    }

    fn unify(&mut self, first: Class, second: Class) {
        let mut pending = vec![(first, second)];
        while let Some((first, second)) = pending.pop() {
            let (first, second) = (self.find(first), self.find(second));
            let (root, other) = (first.min(second), first.max(second));
            if root == other {
                continue;
            }
            self.nodes[other].parent = root;
            let Node { contents, has_pointers, has_numbers, .. } = self.nodes[other];
            let node = &mut self.nodes[root];
            pending.extend(node.contents.zip(contents));
            node.contents = node.contents.or(contents);
            (node.has_pointers, node.has_numbers) =
                (node.has_pointers | has_pointers, node.has_numbers | has_numbers);
            pending.extend((node.has_pointers && node.has_numbers).then_some((root, ESCAPED)));
        }
    }
}

pub(super) fn trace<'a>(context: &mut Context<'a, '_>) -> Result<Trace> {
    let (code, globals) = reach(context);
    let mut tracer =
        Tracer { classes: Classes::default(), types: FxHashMap::default(), constants: FxHashMap::default() };
    let escaped = tracer.classes.add(true);
    tracer.classes.nodes[escaped].contents = Some(ESCAPED);
    code.iter().for_each(|&(instruction, function)| tracer.note_result(context, instruction, function));
    for &(instruction, function) in &code {
        context.begin(instruction)?;
        tracer.follow(context, instruction, function)?;
    }
    let mut classes = tracer.classes;
    let ids = std::mem::take(&mut classes.of_ids);
    classes.of_ids = ids.into_iter().map(|(id, class)| (id, classes.find(class))).collect();
    Ok(Trace { globals, classes })
}

/// The instructions that the kernel reaches, each with its function, and the ids of the globals among them.
fn reach<'a>(context: &Context<'a, '_>) -> (Vec<(Instruction<'a>, Option<Id>)>, FxHashSet<Id>) {
    let sections = context.sections;
    let is_value = |global: &&Instruction<'_>| !is_type(global.op);
    let values = sections
        .globals
        .iter()
        .filter(is_value)
        .filter_map(|global| Some((*global.operands.0.get(1)?, global)));
    let mut unreached: FxHashMap<Id, &Instruction<'a>> = values.collect();
    let (mut functions, mut globals) = (FxHashSet::default(), FxHashSet::default());
    let (mut code, mut visited) = (Vec::new(), 0);
    let mut callee = Some(context.entry.function);
    loop {
        if let Some(id) = callee.take().filter(|&id| functions.insert(id)) {
            code.extend(
                sections
                    .functions
                    .get(&id)
                    .copied()
                    .unwrap_or_default()
                    .iter()
                    .map(|&instruction| (instruction, Some(id))),
            );
        }
        let Some(&(instruction, _)) = code.get(visited) else { return (code, globals) };
        visited += 1;
        callee = instruction.operands.0.get(2).copied().filter(|_| instruction.op == Op::FunctionCall);
        for id in id_operands(instruction) {
            code.extend(
                unreached.remove(id).inspect(|_| _ = globals.insert(*id)).map(|&global| (global, None)),
            );
        }
    }
}

/// Leaves out the literals of the instructions that commonly have some. One that is mistaken for an id costs only
/// precision.
fn id_operands<'a>(instruction: Instruction<'a>) -> impl Iterator<Item = &'a Id> {
    let literals = match instruction.op {
        Op::Function | Op::Constant | Op::SpecConstant | Op::LoopMerge | Op::SelectionMerge => 0..usize::MAX,
        Op::LifetimeStart | Op::LifetimeStop | Op::Switch | Op::BranchConditional => 1..usize::MAX,
        Op::Store | Op::CopyMemory => 2..usize::MAX,
        Op::Load | Op::CompositeExtract | Op::CopyMemorySized => 3..usize::MAX,
        Op::CompositeInsert | Op::VectorShuffle => 4..usize::MAX,
        Op::Variable | Op::SpecConstantOp => 2..3,
        Op::ExtInst => 3..4,
        _ => 0..0,
    };
    instruction
        .operands
        .0
        .iter()
        .enumerate()
        .filter(move |(index, _)| !literals.contains(index))
        .map(|(_, id)| id)
}

/// The alignment that the optional operands of a load, a store or a copy promise.
pub(super) fn promised_alignment(operands: &[u32]) -> Option<u32> {
    let is_aligned = |mask: u32| mask & MemoryAccess::ALIGNED.bits() != 0;
    match *operands {
        // A copy may give its source an alignment of its own.
        [mask, target, second, source, ..] if is_aligned(mask) && is_aligned(second) => Some(target | source),
        [mask, alignment, ..] if is_aligned(mask) => Some(alignment),
        _ => None,
    }
    .map(|alignment| alignment_at(LARGEST_PROMISE, alignment.into()))
}

struct Tracer {
    classes: Classes,
    types: FxHashMap<Id, Id>,
    /// The low word of each.
    constants: FxHashMap<Id, u32>,
}

impl Tracer {
    fn note_result(&mut self, context: &Context<'_, '_>, instruction: Instruction<'_>, function: Option<Id>) {
        let (op, &[ty, id, ref rest @ ..]) = (instruction.op, instruction.operands.0) else { return };
        let Some(layout) = context.kernel.layouts.get(&ty) else { return };
        self.types.insert(id, ty);
        self.constants.extend(rest.first().filter(|_| op == Op::Constant).map(|&low| (id, low)));
        if !layout.has_pointers || matches!(op, Op::ConstantNull | Op::Undef) {
            return;
        }
        let class = self.classes.add(true);
        self.classes.of_ids.insert(id, class);
        if layout.has_numbers {
            self.classes.add_numbers(class);
        }
        let is_copy = is_copy(context, id);
        let is_argument = op == Op::FunctionParameter && function == Some(context.entry.function) && !is_copy;
        if let Some((storage, pointee)) =
            self.pointer(context, id).filter(|_| op == Op::Variable || is_copy || is_argument)
        {
            self.classes.variables.push(Variable { id, storage, pointee, function, is_argument });
        }
    }

    fn pointer(&self, context: &Context<'_, '_>, id: Id) -> Option<(StorageClass, Id)> {
        match context.types.shape(*self.types.get(&id)?) {
            Ok(Shape::Pointer { class, pointee }) => Some((class, pointee)),
            _ => None,
        }
    }

    fn join(&mut self, first: Option<Class>, second: Id) {
        if let Some((first, second)) = first.zip(self.classes.of(second)) {
            self.classes.unify(first, second);
        }
    }

    fn contents(&mut self, pointer: Id) -> Option<Class> {
        self.classes.of(pointer).map(|class| self.classes.contents(class))
    }

    fn follow(
        &mut self,
        context: &Context<'_, '_>,
        instruction: Instruction<'_>,
        function: Option<Id>,
    ) -> Result<()> {
        let is_entry = function == Some(context.entry.function);
        match (instruction.op, instruction.operands.0) {
            (Op::Load, &[_, value, pointer, ref rest @ ..])
            | (Op::Store, &[pointer, value, ref rest @ ..]) => {
                self.transfer(context, pointer, Some(value), promised_alignment(rest))?;
            }
            (Op::Variable, &[_, id, _, initializer]) => {
                self.transfer(context, id, Some(initializer), None)?
            }
            (Op::Variable, &[_, id, _]) if context.annotations.has(id, Decoration::BuiltIn) => {
                self.transfer(context, id, None, None)?
            }
            (Op::GroupAsyncCopy, &[_, _, _, target, source, ..]) => {
                self.copy(context, [target, source], None, &[])?
            }
            (Op::CopyMemory, &[target, source, ref rest @ ..]) => {
                self.copy(context, [target, source], None, rest)?
            }
            (Op::CopyMemorySized, &[target, source, size, ref rest @ ..]) => {
                self.copy(context, [target, source], Some(size), rest)?
            }
            (Op::FunctionParameter, &[_, id]) if is_entry => {
                let contents = self.contents(id);
                contents.into_iter().for_each(|contents| self.classes.unify(contents, ESCAPED));
                if is_copy(context, id) {
                    self.note_access(context, id, WORD, AccessKind::Copy);
                }
            }
            (Op::FunctionCall, &[_, id, callee, ref arguments @ ..]) => {
                self.call(context, id, callee, arguments)?
            }
            (Op::ReturnValue, &[value]) => {
                self.join(function.and_then(|function| self.classes.of(function)), value)
            }
            (
                Op::LifetimeStart | Op::LifetimeStop | Op::Function | Op::FunctionParameter | Op::Variable,
                _,
            ) => {}
            (Op::ExtInst, &[_, _, _, _, ref operands @ ..]) => {
                for &operand in operands {
                    if self.pointer(context, operand).is_some() {
                        self.transfer(context, operand, None, None)?;
                    }
                }
            }
            (Op::AtomicStore, &[pointer, ..]) => self.atomic(context, pointer)?,
            (op, &[_, _, pointer, ..]) if Atomic::is_atomic(op) => self.atomic(context, pointer)?,
            _ => self.mix(instruction),
        }
        Ok(())
    }

    /// Any other instruction joins its pointers. Where they only go in or only come out, they pass through numbers.
    fn mix(&mut self, instruction: Instruction<'_>) {
        let op = match (instruction.op, instruction.operands.0.get(2)) {
            (Op::SpecConstantOp, Some(&inner)) => Op::from_u32(inner).unwrap_or(Op::Nop),
            (op, _) => op,
        };
        let classes: Vec<Class> = id_operands(instruction).filter_map(|&id| self.classes.of(id)).collect();
        let escapes =
            matches!(op, Op::ConvertPtrToU | Op::ConvertUToPtr) || op == Op::Bitcast && classes.len() == 1;
        for &class in &classes {
            self.classes.unify(if escapes { ESCAPED } else { classes[0] }, class);
        }
    }

    fn call(&mut self, context: &Context<'_, '_>, id: Id, callee: Id, arguments: &[Id]) -> Result<()> {
        self.join(self.classes.of(callee), id);
        for (parameter, &argument) in context.sections.parameters(callee).map(|(_, id)| id).zip(arguments) {
            if is_copy(context, parameter) {
                self.copy(context, [parameter, argument], None, &[])?;
            } else {
                self.join(self.classes.of(parameter), argument);
            }
        }
        Ok(())
    }

    fn pointee<'c>(&self, context: &'c Context<'_, '_>, pointer: Id) -> Result<Option<&'c Layout>> {
        self.pointer(context, pointer).map(|(_, pointee)| layout::of(context, pointee)).transpose()
    }

    /// A load or a store of the pointee's type.
    fn transfer(
        &mut self,
        context: &Context<'_, '_>,
        pointer: Id,
        value: Option<Id>,
        alignment: Option<u32>,
    ) -> Result<()> {
        let (Some(layout), Some(contents)) = (self.pointee(context, pointer)?, self.contents(pointer)) else {
            return Ok(());
        };
        value.into_iter().for_each(|value| self.join(Some(contents), value));
        if layout.has_numbers {
            self.classes.add_numbers(contents);
        }
        self.note_access(
            context,
            pointer,
            layout.grain.min(alignment.unwrap_or(u32::MAX)),
            AccessKind::Typed(layout.scalar),
        );
        Ok(())
    }

    fn atomic(&mut self, context: &Context<'_, '_>, pointer: Id) -> Result<()> {
        let grain = self.pointee(context, pointer)?.map_or(4, |layout| layout.grain);
        self.note_access(context, pointer, grain, AccessKind::Atomic);
        self.transfer(context, pointer, None, None)
    }

    /// Without a size, it copies one pointee.
    fn copy(
        &mut self,
        context: &Context<'_, '_>,
        pointers: [Id; 2],
        size: Option<Id>,
        operands: &[u32],
    ) -> Result<()> {
        let (size, natural) = match size {
            Some(size) => (self.constants.get(&size).copied().unwrap_or(1).into(), 1),
            None => {
                self.pointee(context, pointers[0])?.map_or((1, 1), |layout| (layout.size, layout.alignment))
            }
        };
        let grain = alignment_at(promised_alignment(operands).unwrap_or(natural), size);
        pointers.into_iter().for_each(|pointer| self.note_access(context, pointer, grain, AccessKind::Copy));
        if let [Some(target), Some(source)] = pointers.map(|pointer| self.contents(pointer)) {
            self.classes.unify(target, source);
        }
        Ok(())
    }

    fn note_access(&mut self, context: &Context<'_, '_>, pointer: Id, grain: u32, kind: AccessKind) {
        let access =
            self.pointer(context, pointer).map(|(storage, _)| Access { pointer, storage, grain, kind });
        self.classes.accesses.extend(access);
    }
}
