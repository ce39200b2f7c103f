//! The values of one call of a function.
//!
//! Every LLVM value is one IR value and a [`Meaning`] that is known while translating. So a pointer or a handle
//! passes through phis and out of loops as its index does.

use std::rc::Rc;

use prismc_base::Result;
use prismc_graph_in::{Block, Contents, Graph, Locals, Plan, Terminator, graphviz};
use prismc_ir::{Builder, Label, Module, Type, Value, VariableId};

use super::Pointer;
use crate::error::{invalid, require, unsupported};
use crate::interface::{Precision, Properties};
use crate::llvm::{self, Body, FunctionId, Numeric, Opcode, ValueId, ValueKind};
use crate::operations;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Meaning {
    /// `undef`, which may pass for anything at a phi.
    Undefined,
    Number,
    /// The value counts elements. See [`Memory`](super::Memory).
    Pointer(Pointer),
    /// The value is the index in an array of resources or in a heap.
    Handle {
        handle: Handle,
        non_uniform: bool,
    },
    /// An `i32` that names a ray query. The value is the flags of its type.
    Query(VariableId),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Handle {
    Declared(VariableId),
    /// It has properties once it is annotated.
    Heap(Option<Properties>),
}

impl Meaning {
    /// The meaning of a choice between two values at run time.
    pub(super) fn merge(self, other: Meaning) -> Result<Meaning> {
        match (self, other) {
            (Meaning::Handle { handle, .. }, Meaning::Handle { handle: second, .. }) if handle == second => {
                Ok(Meaning::Handle { handle, non_uniform: true })
            }
            (Meaning::Undefined, defined) | (defined, Meaning::Undefined) => Ok(defined),
            _ if self == other => Ok(self),
            _ => Err(unsupported("choices at run time between variables, resources or ray queries")),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Lifted {
    pub(crate) value: Value,
    pub(crate) meaning: Meaning,
}

#[derive(Clone, Copy)]
struct Slot {
    /// Absent until its definition is lifted.
    value: Value,
    meaning: Meaning,
    ty: Type,
    /// Where it is kept for blocks that can't see it.
    escape: Option<u32>,
    /// Where a phi's inputs arrive.
    arrival: Option<u32>,
}

pub(super) struct Frame<'a> {
    pub(super) body: &'a Body,
    /// The block that operands are fetched for.
    pub(super) block: Block,
    /// What an inlined function's returns leave, and where they put its result.
    pub(super) exit: Option<(Label, Option<(VariableId, Numeric)>)>,
    plan: Rc<Plan>,
    pub(super) locals: Locals,
    slots: Vec<Slot>,
}

impl<'a> Frame<'a> {
    pub(super) fn new(
        source: &'a llvm::Module,
        id: FunctionId,
        precision: Precision,
        module: &mut Module,
    ) -> Result<Self> {
        let body = source.functions[id].body.as_ref().ok_or_else(|| invalid("an entry point has no body"))?;
        let mut plan = Plan::new(&graph(source, body))?;
        let slot = |id| {
            let ty = precision.value_carrier(source.values[ValueId(id)].ty);
            Slot { value: Value::NONE, meaning: Meaning::Undefined, ty, escape: None, arrival: None }
        };
        let mut slots: Vec<Slot> = body.values.clone().map(slot).collect();

        let mut note_use = |value: ValueId, used: Block| {
            if let ValueKind::Computed(defined) = source.values[value].kind
                && defined != used
                && plan.note_use(defined, used)
            {
                let slot = &mut slots[(value.0 - body.values.start) as usize];
                slot.escape.get_or_insert_with(|| plan.escape_local(defined, slot.ty));
            }
        };
        for block in body.blocks.ids().skip(1) {
            let operands =
                body.code(block).iter().flat_map(|instruction| instruction.operands.of(&source.operands));
            operands.for_each(|&operand| note_use(operand, block));
        }
        body.inputs.items().iter().for_each(|input| note_use(input.value, input.from));
        for (block, basic) in body.blocks.iter() {
            for phi in basic.phis.clone() {
                let slot = &mut slots[(phi - body.values.start) as usize];
                slot.arrival = Some(plan.phi_local(block, slot.ty));
            }
        }
        Ok(Self {
            body,
            block: Block(0),
            exit: None,
            locals: plan.add_locals(module),
            plan: Rc::new(plan),
            slots,
        })
    }

    pub(super) fn plan(&self) -> Rc<Plan> {
        Rc::clone(&self.plan)
    }

    /// A measure of the work that making the frame took.
    pub(super) fn size(&self) -> usize {
        self.slots.len() + self.body.inputs.items().len() + self.body.instructions.len()
    }

    /// Starts a block's code by loading its phis.
    pub(super) fn enter(&mut self, builder: &mut Builder<'_>, block: Block) {
        self.block = block;
        for phi in self.body.blocks[block].phis.clone().map(ValueId) {
            let Slot { ty, meaning, arrival, .. } = *self.slot(phi);
            let value = builder.load(ty, self.locals.get(arrival.expect("a phi has a local")), &[]);
            // A later trip may bring another index.
            let meaning = meaning.merge(meaning).expect("a meaning agrees with itself");
            self.define(builder, phi, Lifted { value, meaning });
        }
    }

    /// Stores one input of a phi.
    pub(super) fn arrive(&mut self, builder: &mut Builder<'_>, phi: ValueId, input: Lifted) -> Result<()> {
        let slot = self.slot(phi);
        slot.meaning = slot.meaning.merge(input.meaning)?;
        let arrival = slot.arrival.ok_or_else(|| invalid("the phis of a block don't stand together"))?;
        builder.store(self.locals.get(arrival), &[], input.value);
        Ok(())
    }

    #[inline]
    pub(super) fn define(&mut self, builder: &mut Builder<'_>, id: ValueId, lifted: Lifted) {
        let slot = self.slot(id);
        (slot.value, slot.meaning) = (lifted.value, lifted.meaning);
        if let Some(local) = slot.escape {
            builder.store(self.locals.get(local), &[], lifted.value);
        }
    }

    /// A value of the block `defined`, as the current block can use it.
    #[inline]
    pub(super) fn fetch(&mut self, builder: &mut Builder<'_>, id: ValueId, defined: Block) -> Result<Lifted> {
        let Slot { mut value, meaning, ty, escape, .. } = *self.slot(id);
        if defined != self.block && !value.is_constant() && !self.plan.is_visible(defined, self.block) {
            value = escape.map_or(Value::NONE, |local| builder.load(ty, self.locals.get(local), &[]));
        }
        require(value.is_present(), "a value is used where it isn't defined")?;
        Ok(Lifted { value, meaning })
    }

    #[inline]
    fn slot(&mut self, id: ValueId) -> &mut Slot {
        &mut self.slots[(id.0 - self.body.values.start) as usize]
    }
}

fn graph(source: &llvm::Module, body: &Body) -> Graph {
    let mut graph = Graph::default();
    for block in body.blocks.ids() {
        let terminator = match body.terminator(block).opcode {
            Opcode::Branch(targets) => match *targets.of(&source.targets) {
                [then, otherwise] => Terminator::Branch(then, otherwise),
                ref targets => Terminator::Jump(targets[0]),
            },
            Opcode::Switch(targets) => Terminator::Switch(targets.of(&source.targets)),
            _ => Terminator::Leave,
        };
        // A lone block has no place to choose.
        let code = if body.blocks.len() > 1 { body.code(block) } else { &[] };
        let contents = code.iter().map(|instruction| contents(source, instruction)).max();
        graph.push(terminator, contents.unwrap_or_default(), None);
    }
    graph
}

fn contents(source: &llvm::Module, instruction: &llvm::Instruction) -> Contents {
    let Opcode::Call(callee) = instruction.opcode else { return Contents::Plain };
    match instruction.operands.of(&source.operands).first().and_then(|&first| source.bits(first)) {
        _ if source.functions[callee].body.is_some() => Contents::Call,
        Some(opcode) if operations::is_convergent(opcode) => Contents::Convergent,
        _ => Contents::Plain,
    }
}

/// Prints each function's graph. A block is known by its offset in the file.
pub(super) fn draw(source: &llvm::Module, out: &mut String) -> Result<()> {
    for function in source.functions.values() {
        if let Some(body) = &function.body {
            let name = |block| format!("{:#x}", source.place(body.code(block)[0].offset).offset);
            out.push_str(&graphviz(&graph(source, body), &source.name(function.name), &name)?);
        }
    }
    Ok(())
}
