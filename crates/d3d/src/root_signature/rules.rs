//! What Direct3D 12 asks of a root signature, alone and together with a shader.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use prismc_base::{Diagnostic, Result, Span, Stage};

use super::words::{DATA, DATA_STATIC, DESCRIPTORS_VOLATILE, KEEPING_BOUNDS_CHECKS};
use super::{Class, Contents, Range, RootSignature, Visibility};
use crate::code::{Instruction, Opcode};
use crate::{Container, Keyword, Shader, Tag};

const FIRST_RESERVED_SPACE: u32 = 0xffff_fff0;
const MOST_ANISOTROPY: u32 = 16;
const LEVEL_BIASES: RangeInclusive<f32> = -16.0..=15.99;

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(Diagnostic::error(Span::NONE, otherwise())) }
}

/// The registers of one class and space that one stage sees.
type File = (Class, u32, Visibility);

/// The runs of registers that a signature binds: by first register, the last, and whether it is a
/// root descriptor.
#[derive(Default)]
struct Bound(BTreeMap<(File, u32), (u32, bool)>);

impl Bound {
    /// The run that starts last at or before `register`.
    fn below(&self, file: File, register: u32) -> Option<(u32, bool)> {
        self.0.range((file, 0)..=(file, register)).next_back().map(|(_, &run)| run)
    }

    fn add(&mut self, (class, space, visibility): File, first: u32, count: u32, is_root: bool) -> Result<()> {
        let name = || format!("`{}{first}` of space {space}", class.letter());
        require(space < FIRST_RESERVED_SPACE, || format!("space {space} is reserved for the system"))?;
        let last = if count == Range::UNBOUNDED { Some(u32::MAX) } else { first.checked_add(count - 1) };
        require(last.is_some(), || format!("the range at {} runs past the last register", name()))?;
        let last = last.unwrap_or(first);
        let meets =
            |other: &&Visibility| [visibility, **other].contains(&Visibility::All) || **other == visibility;
        let mut others = Visibility::ALL.iter().filter(meets);
        let is_free =
            others.all(|&other| self.below((class, space, other), last).is_none_or(|run| run.0 < first));
        require(is_free, || format!("the range at {} overlaps another that the same stage sees", name()))?;
        self.0.insert(((class, space, visibility), first), (last, is_root));
        Ok(())
    }
}

impl RootSignature {
    pub(super) fn check(&self) -> Result<()> {
        self.bound().map(drop)
    }

    fn bound(&self) -> Result<Bound> {
        let mut bound = Bound::default();
        for parameter in &self.parameters {
            let visibility = parameter.visibility;
            match parameter.contents {
                Contents::Constants { register, space, .. } => {
                    bound.add((Class::ConstantBuffer, space, visibility), register, 1, false)?;
                }
                Contents::Descriptor { class, register, space, flags } => {
                    check_flags(class, flags)?;
                    bound.add((class, space, visibility), register, 1, true)?;
                }
                Contents::Table(ref ranges) => {
                    check_table(ranges)?;
                    for range in ranges {
                        bound.add(
                            (range.class, range.space, visibility),
                            range.register,
                            range.count,
                            false,
                        )?;
                    }
                }
            }
        }
        for sampler in &self.samplers {
            require(sampler.anisotropy <= MOST_ANISOTROPY, || "`maxAnisotropy` is at most 16".into())?;
            require(LEVEL_BIASES.contains(&sampler.level_bias), || {
                "`mipLODBias` is from -16 to 15.99".into()
            })?;
            bound.add((Class::Sampler, sampler.space, sampler.visibility), sampler.register, 1, false)?;
        }
        Ok(bound)
    }
}

fn check_table(ranges: &[Range]) -> Result<()> {
    let samplers = ranges.iter().filter(|range| range.class == Class::Sampler).count();
    require(samplers == 0 || samplers == ranges.len(), || {
        "a table mixes samplers with other descriptors".into()
    })?;
    // Where an appended range would start.
    let mut next = Some(0);
    for range in ranges {
        require(range.count > 0, || "`numDescriptors` is zero".into())?;
        check_flags(range.class, range.flags)?;
        let start = if range.offset == Range::APPEND { next } else { Some(u64::from(range.offset)) };
        require(start.is_some(), || "a range after an unbounded one needs an `offset`".into())?;
        next = start.filter(|_| range.count != Range::UNBOUNDED).map(|start| start + u64::from(range.count));
        require(next <= Some(1 << 32), || "a table's offsets don't fit in 32 bits".into())?;
    }
    Ok(())
}

fn check_flags(class: Class, flags: u32) -> Result<()> {
    require(class != Class::Sampler || flags & DATA == 0, || "a sampler takes no `DATA_` flag".into())?;
    let is_volatile = flags & DESCRIPTORS_VOLATILE != 0;
    let contradicts =
        (flags & DATA).count_ones() > 1 || is_volatile && flags & (DATA_STATIC | KEEPING_BOUNDS_CHECKS) != 0;
    require(!contradicts, || "flags contradict each other".into())
}

/// Checks that a container's root signature, if it has one, binds all that its code declares.
pub fn verify(container: &Container<'_>) -> Result<()> {
    let Some(chunk) = container.find(Tag::RTS0) else { return Ok(()) };
    let (signature, shader) = (RootSignature::read(chunk)?, Shader::read(container)?);
    let bound = signature.bound().map_err(|error| chunk.place(0).locate(error))?;
    let visibility = match shader.program.stage {
        Stage::Vertex => Visibility::Vertex,
        Stage::Hull => Visibility::Hull,
        Stage::Domain => Visibility::Domain,
        Stage::Geometry => Visibility::Geometry,
        Stage::Pixel => Visibility::Pixel,
        _ => Visibility::All,
    };
    // The flag that denies a stage has the number of its visibility.
    let is_denied = visibility != Visibility::All && signature.flags >> visibility.code() & 1 == 1;
    let instructions = &shader.program.instructions;
    let steps = instructions
        .iter()
        .filter(|each| matches!(each.opcode, Opcode::ImmAtomicAlloc | Opcode::ImmAtomicConsume));
    let counted: Vec<u32> = steps.map(|step| step.operands[1].values[0]).collect();

    for declaration in instructions.iter().filter(|each| each.opcode.declares_binding()) {
        let operand = &declaration.operands[0];
        let Some(&class) = Class::ALL.iter().find(|&&class| Class::FILES[class as usize].0 == operand.file)
        else {
            continue;
        };
        let (first, last, space) = registers(declaration, shader.program.has_spaces());
        let name = || {
            let mut bindings = shader.reflection.iter().flat_map(|reflection| &reflection.bindings);
            let binding = bindings
                .find(|each| (each.kind.file(), each.register, each.space) == (operand.file, first, space));
            let register = format!("`{}{first}` of space {space}", class.letter());
            binding.map_or(register.clone(), |binding| format!("`{}`, at {register},", binding.name))
        };
        let mut runs = [Visibility::All, visibility]
            .into_iter()
            .filter_map(|seen| bound.below((class, space, seen), first));
        let run = runs.find(|run| run.0 >= last);
        require(run.is_some(), || format!("{} is not bound by the root signature", name()))?;
        require(!is_denied, || {
            format!("{} is used by a stage that the root signature denies access", name())
        })?;
        let is_typed = matches!(declaration.opcode, Opcode::DclResource | Opcode::DclUavTyped);
        let needs_table = is_typed || class == Class::UnorderedAccess && counted.contains(&operand.values[0]);
        require(!(needs_table && run.is_some_and(|run| run.1)), || {
            format!("{} is typed or has a counter, so the root signature must bind it in a table", name())
        })?;
    }
    Ok(())
}

/// The first and the last register that must be bound, and their space. An array without a bound
/// needs only its first.
fn registers(declaration: &Instruction, has_spaces: bool) -> (u32, u32, u32) {
    match (declaration.operands[0].values, declaration.words.last()) {
        ([_, first, u32::MAX, _], Some(&space)) if has_spaces => (first, first, space),
        ([_, first, last, _], Some(&space)) if has_spaces => (first, last, space),
        ([register, ..], _) => (register, register, 0),
    }
}
