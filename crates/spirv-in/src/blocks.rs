//! A first look at a function: its blocks, its graph, and the locals that its phis and escaping values need.

use std::ops::Range;
use std::rc::Rc;

use prismc_base::{Arena, Result};
use prismc_graph_in::{Block, Graph, Lists, Merge, Plan, Terminator};
use prismc_ir::{Hint, Type};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{LoopControl, Op, SelectionControl};

use crate::binary::{Id, Instruction};
use crate::context::Context;
use crate::error::{invalid, require};
use crate::lift;
use crate::types::LeafTypes;

/// A texel pointer adds three coordinates and a sample to its image's path.
const TEXEL_STEPS: u32 = 4;

pub(crate) struct Body<'a> {
    pub(crate) id: Id,
    pub(crate) result: Id,
    /// The type and id of each.
    pub(crate) parameters: Vec<(Id, Id)>,
    pub(crate) blocks: Arena<Block, BasicBlock<'a>>,
    pub(crate) graph: Graph,
    pub(crate) plan: Rc<Plan>,
    pub(crate) phis: Vec<Phi<'a>>,
    /// Those that come from each block, in the order of their phis.
    inputs: Lists<PhiInput>,
}

pub(crate) struct BasicBlock<'a> {
    pub(crate) label: Id,
    /// All between the label and the merge instruction or terminator.
    pub(crate) code: &'a [Instruction<'a>],
    merge: Option<Instruction<'a>>,
    pub(crate) terminator: Instruction<'a>,
    /// Its stretch of the body's phis.
    pub(crate) phis: Range<usize>,
    /// The constant of each case of its switch.
    pub(crate) cases: Vec<u64>,
}

pub(crate) struct Phi<'a> {
    pub(crate) instruction: Instruction<'a>,
    pub(crate) ty: Id,
    pub(crate) id: Id,
    pub(crate) locals: Range<u32>,
}

#[derive(Clone, Copy)]
pub(crate) struct PhiInput {
    pub(crate) phi: usize,
    /// Where the value's id stands among the phi's operands.
    pub(crate) operand: usize,
}

type Labels = FxHashMap<Id, Block>;

impl<'a> Body<'a> {
    pub(crate) fn new(context: &mut Context<'a, '_>, id: Id) -> Result<Self> {
        let function = *context
            .sections
            .functions
            .get(&id)
            .ok_or_else(|| invalid(format!("%{id} is not a function")))?;
        let first_label = function.iter().position(|instruction| instruction.op == Op::Label);
        let (header, code) = function.split_at(first_label.ok_or_else(|| {
            invalid(format!("the function `{}` is not defined in this module", context.annotations.name(id)))
        })?);
        let mut parameters = Vec::new();
        for &instruction in header[1..].iter().filter(|instruction| instruction.op != Op::ExtInst) {
            context.begin(instruction)?;
            require(
                instruction.op == Op::FunctionParameter,
                "the instruction stands before the first block",
            )?;
            let [ty, id] = context.operands.words()?;
            context.values.announce(id, ty, None, 0)?;
            parameters.push((ty, id));
        }
        let (mut blocks, labels) = split(context, code)?;
        for (block, basic_block) in blocks.iter() {
            basic_block
                .code
                .iter()
                .try_for_each(|&instruction| announce(context, instruction, (id, block)))?;
        }
        let mut graph = Graph::default();
        blocks.values_mut().try_for_each(|block| add_to_graph(context, &mut graph, block, &labels))?;

        let mut planner =
            Planner { function: id, plan: Plan::new(&graph)?, phis: Vec::new(), inputs: Vec::new() };
        for block in blocks.ids() {
            if planner.plan.is_reachable(block) {
                blocks[block].phis = planner.plan_block(context, block, &blocks[block], &labels)?;
            }
        }
        let Planner { plan, phis, mut inputs, .. } = planner;
        // A phi may name a block once for each way in which that jumps to it.
        let mut latest = Arena::filled(None, if inputs.is_empty() { 0 } else { blocks.len() });
        inputs.retain(|&(from, input)| latest[from].replace(input.phi) != Some(input.phi));
        let inputs = Lists::group(blocks.len(), inputs);
        Ok(Body {
            id,
            result: header[0].operands.0[0],
            parameters,
            blocks,
            graph,
            plan: Rc::new(plan),
            phis,
            inputs,
        })
    }

    pub(crate) fn inputs(&self, from: Block, to: Block) -> &[PhiInput] {
        let (inputs, phis) = (&self.inputs[from], &self.blocks[to].phis);
        let [start, end] = [phis.start, phis.end].map(|phi| inputs.partition_point(|input| input.phi < phi));
        &inputs[start..end]
    }
}

impl BasicBlock<'_> {
    /// The hint of its merge instruction, if that is a `merge`.
    pub(crate) fn hint(&self, merge: Op) -> Hint {
        match self.merge.filter(|found| found.op == merge).map(|found| found.operands.0) {
            Some(&[_, _, control, ..]) if control & LoopControl::DONT_UNROLL.bits() != 0 => Hint::Keep,
            Some(&[_, _, control, ..]) if control & LoopControl::UNROLL.bits() != 0 => Hint::Unroll,
            Some(&[_, control]) if control & SelectionControl::DONT_FLATTEN.bits() != 0 => Hint::Keep,
            Some(&[_, control]) if control & SelectionControl::FLATTEN.bits() != 0 => Hint::Flatten,
            _ => Hint::None,
        }
    }
}

fn split<'a>(
    context: &mut Context<'a, '_>,
    code: &'a [Instruction<'a>],
) -> Result<(Arena<Block, BasicBlock<'a>>, Labels)> {
    let (mut blocks, mut labels) = (Arena::default(), Labels::default());
    for block in code.chunk_by(|_, next| next.op != Op::Label) {
        context.begin(block[0])?;
        let label = context.operands.word()?;
        let (&terminator, code) =
            block[1..].split_last().ok_or_else(|| invalid("the block has no terminator"))?;
        let (merge, code) = match code.split_last() {
            Some((&merge, code)) if matches!(merge.op, Op::SelectionMerge | Op::LoopMerge) => {
                (Some(merge), code)
            }
            _ => (None, code),
        };
        let block = blocks.push(BasicBlock { label, code, merge, terminator, phis: 0..0, cases: Vec::new() });
        require(labels.insert(label, block).is_none(), "the label is defined twice")?;
    }
    Ok((blocks, labels))
}

/// In a function, exactly the instructions that have a result start with a type.
fn announce<'a>(
    context: &mut Context<'a, '_>,
    instruction: Instruction<'a>,
    home: (Id, Block),
) -> Result<()> {
    let &[ty, id, ref rest @ ..] = instruction.operands.0 else { return Ok(()) };
    if !context.types.knows(ty) {
        return Ok(());
    }
    context.instruction = instruction;
    require(
        instruction.op != Op::Variable || home.1 == Block(0),
        "a variable is declared after the first block",
    )?;
    let base =
        rest.first().filter(|_| context.types.is_logical_pointer(ty) && instruction.op != Op::Variable);
    let steps = base.and_then(|&base| context.values.announced(base)).map_or(0, |base| {
        let added = if instruction.op == Op::ImageTexelPointer { TEXEL_STEPS } else { rest.len() as u32 - 1 };
        base.steps.saturating_add(added)
    });
    context.values.announce(id, ty, Some(home), steps)
}

fn add_to_graph<'a>(
    context: &mut Context<'a, '_>,
    graph: &mut Graph,
    block: &mut BasicBlock<'a>,
    labels: &Labels,
) -> Result<()> {
    let target = |context: &mut Context<'_, '_>| match labels.get(&context.operands.word()?) {
        Some(&block) if block != Block(0) => Ok(block),
        _ => Err(invalid("a target is not a later block of this function")),
    };
    let mut merge = None;
    if let Some(instruction) = block.merge {
        context.begin(instruction)?;
        merge = Some(match instruction.op {
            Op::LoopMerge => Merge::Loop { merge: target(context)?, continuing: target(context)? },
            _ => Merge::Selection { merge: target(context)? },
        });
    }
    context.begin(block.terminator)?;
    let mut targets = Vec::new();
    let terminator = match block.terminator.op {
        Op::Branch => Terminator::Jump(target(context)?),
        Op::BranchConditional => {
            context.operands.word()?;
            Terminator::Branch(target(context)?, target(context)?)
        }
        Op::Switch => {
            let selector =
                context.values.announced(context.operands.word()?).map_or(0, |selector| selector.ty);
            let bits = context.types.leaf(selector)?.scalar.bits();
            targets.push(target(context)?);
            while !context.operands.is_empty() {
                block.cases.push(context.operands.literal(bits)?);
                targets.push(target(context)?);
            }
            let distinct: FxHashSet<u64> = block.cases.iter().copied().collect();
            require(distinct.len() == block.cases.len(), "two cases have the same constant")?;
            Terminator::Switch(&targets)
        }
        _ => Terminator::Leave,
    };
    let contents = block.code.iter().map(|instruction| lift::contents(instruction.op)).max();
    graph.push(terminator, contents.unwrap_or_default(), merge);
    Ok(())
}

struct Planner<'a> {
    function: Id,
    plan: Plan,
    phis: Vec<Phi<'a>>,
    /// Each with the block that it comes from.
    inputs: Vec<(Block, PhiInput)>,
}

impl<'a> Planner<'a> {
    /// Returns the block's stretch of the phis.
    fn plan_block(
        &mut self,
        context: &mut Context<'a, '_>,
        block: Block,
        code: &BasicBlock<'a>,
        labels: &Labels,
    ) -> Result<Range<usize>> {
        let first_phi = self.phis.len();
        for &instruction in code.code.iter().chain([&code.terminator]) {
            context.instruction = instruction;
            if instruction.op == Op::Phi {
                self.plan_phi(context, block, labels)?;
            } else {
                // A literal that is mistaken for an id costs only a local that nothing reads.
                instruction.operands.0.iter().try_for_each(|&word| self.note_use(context, word, block))?;
            }
        }
        Ok(first_phi..self.phis.len())
    }

    fn plan_phi(&mut self, context: &mut Context<'a, '_>, block: Block, labels: &Labels) -> Result<()> {
        let instruction = context.instruction;
        context.begin(instruction)?;
        require(block != Block(0), "the first block has a phi")?;
        let [ty, id] = context.operands.words()?;
        while !context.operands.is_empty() {
            let operand = instruction.operands.0.len() - context.operands.0.len();
            let [value, label] = context.operands.words()?;
            let from = *labels
                .get(&label)
                .ok_or_else(|| invalid(format!("%{label} is not a block of this function")))?;
            self.note_use(context, value, from)?;
            self.inputs.push((from, PhiInput { phi: self.phis.len(), operand }));
        }
        let types = context.leaf_types(ty)?;
        let locals = number_locals(types, |ty| self.plan.phi_local(block, ty));
        self.phis.push(Phi { instruction, ty, id, locals });
        Ok(())
    }

    fn note_use(&mut self, context: &mut Context<'_, '_>, id: Id, block: Block) -> Result<()> {
        let Some(definition) = context.values.announced(id) else { return Ok(()) };
        let Some((_, home)) =
            definition.home.filter(|&(function, home)| function == self.function && home != block)
        else {
            return Ok(());
        };
        if !self.plan.note_use(home, block) || !definition.locals.is_empty() {
            return Ok(());
        }
        let (ty, steps) = (definition.ty, definition.steps as usize);
        let types = if context.types.is_logical_pointer(ty) {
            context.spend(steps)?;
            LeafTypes::from_elem(Type::I32, steps)
        } else {
            context.leaf_types(ty)?
        };
        let locals = number_locals(types, |ty| self.plan.escape_local(home, ty));
        context.values.carry_in(id, locals)
    }
}

/// The numbers that `add` gives, one for each type.
fn number_locals(types: LeafTypes, add: impl FnMut(Type) -> u32) -> Range<u32> {
    let count = types.len() as u32;
    let end = types.into_iter().map(add).fold(0, |_, number| number + 1);
    end - count..end
}
