//! A Direct3D 9 sampler is a texture too. So each pair of a sampler and a texture that the code uses
//! becomes one new sampler and one new image, which share the number of an `s` register.
//!
//! FXC calls the pair `sampler+texture`, and takes its `register(s#)` from the texture. Registers are
//! then given as for constants, but those pairs come before the samplers of `tex2D` and its kin.

use std::cmp::Reverse;

use prismc_base::{Diagnostic, Position, Result, sort_by_key};
use prismc_ir::{
    Dimension, Function, Instruction, Module, Op, Register, Resource, ResourceKind, SourceType, Storage,
    Value, Values, Variable, VariableId,
};

use super::{Rules, resource};
use crate::copier::edit_entry;
use crate::registers::Taken;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pair {
    /// Whether the image was made for the sampler, and has an element for each of its.
    is_legacy: bool,
    pub(super) sampler: VariableId,
    pub(super) element: u32,
    pub(super) image: VariableId,
}

impl Pair {
    /// FXC's order among pairs of one length: by sampler and then by texture, those with a `register` first.
    pub(super) fn rank(self, module: &Module) -> impl Ord + use<> {
        let rank = |id| (!resource(module, id).register.explicit, id);
        (self.is_legacy, rank(self.sampler), self.element, rank(self.image))
    }

    /// The elements of an array of samplers may have different dimensions, and still have one run of registers.
    fn owner(self) -> Pair {
        if self.is_legacy { Pair { image: self.sampler, ..self } } else { self }
    }
}

/// A pair that the code uses.
pub(super) struct Used {
    pub(super) pair: Pair,
    /// The elements of its image that are sampled, in rising order.
    pub(super) elements: Vec<u32>,
}

impl Used {
    pub(super) fn reach(&self) -> u32 {
        self.elements.last().map_or(0, |last| last + 1)
    }
}

/// One instruction that samples.
#[derive(Clone, Copy)]
struct Sample {
    pair: Pair,
    element: u32,
    position: Position,
}

/// The pair that an instruction samples, and the index into its image.
fn sampled(module: &Module, function: &Function, instruction: &Instruction) -> Option<(Pair, Option<Value>)> {
    if !matches!(instruction.op, Op::Sample | Op::SampleLevel | Op::SampleGradient) {
        return None;
    }
    let [image, sampler] = [0, 1].map(|operand| function.resource(function.operands(instruction)[operand]));
    let (image, sampler) = image.zip(sampler)?;
    let is_legacy = resource(module, image.variable).paired_sampler == Some(sampler.variable);
    let element = sampler.index.filter(|_| !is_legacy).map_or(Some(0), |index| module.constants.splat(index));
    let element = element.map_or(u32::MAX, |element| element as u32);
    Some((Pair { is_legacy, sampler: sampler.variable, element, image: image.variable }, image.index))
}

/// In the order of the pairs.
pub(super) fn find(module: &Module, rules: Rules) -> Result<Vec<Used>> {
    let (function, mut samples) = (&module.functions[module.entry], Vec::new());
    for instruction in &function.instructions {
        let Some((pair, index)) = sampled(module, function, instruction) else { continue };
        if pair.element == u32::MAX || pair.element > 0 && rules.fxc_limits {
            let message = format!("{} can't pair a texture with an array of samplers", module.profile);
            return Err(Diagnostic::error(instruction.position, message).with_code(4581));
        }
        let length = resource(module, pair.image).count.unwrap_or(1);
        let element = match index.map_or(Some(0), |index| module.constants.splat(index)) {
            Some(element) if element < length.into() => element as u32,
            None if length > 0 => length - 1,
            _ => return Err(crate::check::out_of_bounds(instruction.position)),
        };
        samples.push(Sample { pair, element, position: instruction.position });
    }
    let sampler = |sample: &Sample| (sample.pair.owner(), sample.element);
    let mut by_sampler = samples.clone();
    sort_by_key(&mut by_sampler, sampler);
    for [first, second] in by_sampler.array_windows() {
        if sampler(first) == sampler(second) && first.pair.image != second.pair.image {
            return Err(crate::trace::mixed_dimensions(
                &module.variables[second.pair.sampler],
                second.position,
            ));
        }
    }
    let used = |samples: &[Sample]| {
        let mut elements: Vec<_> = samples.iter().map(|sample| sample.element).collect();
        elements.dedup();
        Used { pair: samples[0].pair, elements }
    };
    sort_by_key(&mut samples, |sample| (sample.pair, sample.element));
    Ok(samples.chunk_by(|left, right| left.pair == right.pair).map(used).collect())
}

pub(super) fn bind(module: &mut Module, rules: Rules) -> Result<()> {
    let (pairs, mut taken) = (find(module, rules)?, Taken::default());
    for resource in module.variables.values().filter_map(Variable::resource) {
        if let (ResourceKind::Sampler | ResourceKind::Image, Some(first)) =
            (resource.kind, resource.register.index)
        {
            taken.take(first.into(), u64::from(first) + u64::from(resource.count.unwrap_or(1)));
        }
    }
    let (mut registers, mut numbers) = (vec![None; pairs.len()], Vec::from_iter(0..pairs.len()));
    sort_by_key(&mut numbers, |&number| (Reverse(pairs[number].reach()), pairs[number].pair.rank(module)));
    for number in numbers {
        let (pair, count) = (pairs[number].pair, pairs[number].reach());
        if registers[number].is_some() {
            continue;
        }
        let mut register = resource(module, if pair.is_legacy { pair.sampler } else { pair.image }).register;
        if register.index.is_none() {
            let first = taken.first_gap(count.into());
            taken.take(first, first + u64::from(count));
            register.index = Some(first as u32);
        }
        // Pairs that have one owner lie side by side.
        let start = pairs.partition_point(|used| used.pair.owner() < pair.owner());
        let end = pairs.partition_point(|used| used.pair.owner() <= pair.owner());
        registers[start..end].fill(Some(register));
    }
    combine(module, &pairs, &Vec::from_iter(registers.into_iter().flatten()))
}

/// Makes the code use a new sampler and a new image for each pair, at its place in `registers`.
pub(super) fn combine(module: &mut Module, pairs: &[Used], registers: &[Register]) -> Result<()> {
    if pairs.is_empty() {
        return Ok(());
    }
    let combined: Vec<_> = pairs
        .iter()
        .zip(registers)
        .map(|(used, &register)| declare(module, used.pair, used.reach(), register))
        .collect();
    edit_entry(module, |copier, index, operands| {
        let Some((pair, element)) =
            sampled(copier.builder.module, copier.source, &copier.source.instructions[index])
        else {
            return Ok(false);
        };
        let (element, mut operands) =
            (element.map(|element| copier.value(element)), Values::from_slice(operands));
        for (operand, variable) in
            operands.iter_mut().zip(combined[pairs.partition_point(|used| used.pair < pair)])
        {
            *operand = element.map_or(variable.into(), |element| {
                copier.builder.binary(Op::Element, variable.into(), element)
            });
        }
        copier.copy(index, &operands);
        Ok(true)
    })
}

/// Returns the image and the sampler. The sampler's `element` is the type that a constant table gives it.
fn declare(module: &mut Module, pair: Pair, count: u32, register: Register) -> [VariableId; 2] {
    let (mut image, mut sampler) =
        (module.variables[pair.image].clone(), module.variables[pair.sampler].clone());
    let (texture, declared) = (resource(module, pair.image).clone(), resource(module, pair.sampler).clone());
    if !pair.is_legacy {
        let element = declared.count.map_or(String::new(), |_| format!("[{}]", pair.element));
        sampler.name = format!("{}{element}+{}", sampler.name, image.name);
    }
    let is_line = pair.is_legacy && declared.image.dimension == Dimension::One;
    let shape = match (texture.image.dimension, pair.is_legacy) {
        (Dimension::Cube, true) => "CUBE",
        (Dimension::Cube, false) => "Cube",
        (Dimension::Three, _) => "3D",
        (dimension, _) if is_line || dimension == Dimension::One => "1D",
        _ => "2D",
    };
    let ty = SourceType {
        name: [if pair.is_legacy { "sampler" } else { "Texture" }, shape].concat(),
        columns: if pair.is_legacy { 1 } else { texture.image.lanes },
        lengths: texture.count.into_iter().collect(),
        ..SourceType::default()
    };
    let count = texture.count.map(|_| count);
    sampler.storage =
        Storage::Resource(Box::new(Resource { count, register, element: Some(ty), ..declared }));
    let sampler = module.variables.push(sampler);
    image.storage =
        Storage::Resource(Box::new(Resource { count, register, paired_sampler: Some(sampler), ..texture }));
    [module.variables.push(image), sampler]
}
