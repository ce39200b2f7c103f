//! Names and decorations.

use prismc_base::{Budget, Result, Span};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::{Decoration, FunctionParameterAttribute, Op};

use crate::binary::{Id, Instruction, Operands};
use crate::error::unsupported;
use crate::limits;

/// An id, or a member of the struct with that id.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Target(pub(crate) Id, pub(crate) Option<u32>);

impl From<Id> for Target {
    fn from(id: Id) -> Target {
        Target(id, None)
    }
}

/// Each with its first operand, or zero.
type Decorations = SmallVec<[(Decoration, u32); 2]>;

pub(crate) struct Annotations {
    names: FxHashMap<Target, String>,
    decorations: FxHashMap<Target, Decorations>,
    /// Whether any member of a struct is `Volatile` or `Coherent`.
    pub(crate) has_volatile_members: bool,
    budget: Budget,
}

impl Annotations {
    pub(crate) fn new() -> Self {
        let budget = Budget::new(limits::DECORATIONS);
        Self {
            names: FxHashMap::default(),
            decorations: FxHashMap::default(),
            has_volatile_members: false,
            budget,
        }
    }

    pub(crate) fn read(&mut self, Instruction { op, mut operands, .. }: Instruction<'_>) -> Result<()> {
        let is_for_members = matches!(
            op,
            Op::MemberName | Op::MemberDecorate | Op::MemberDecorateString | Op::GroupMemberDecorate
        );
        let target = |operands: &mut Operands<'_>| -> Result<Target> {
            Ok(Target(operands.word()?, is_for_members.then(|| operands.word()).transpose()?))
        };
        match op {
            Op::DecorationGroup => {}
            Op::Name | Op::MemberName => _ = self.names.insert(target(&mut operands)?, operands.string()?),
            Op::GroupDecorate | Op::GroupMemberDecorate => {
                let group = Decorations::from_slice(self.all(operands.word()?));
                while !operands.is_empty() {
                    let target = target(&mut operands)?;
                    group
                        .iter()
                        .try_for_each(|&(decoration, operand)| self.add(target, decoration, operand))?;
                }
            }
            _ => {
                let (target, decoration) =
                    (target(&mut operands)?, operands.named("decoration", Decoration::from_u32)?);
                self.add(target, decoration, operands.optional().unwrap_or(0))?;
            }
        }
        Ok(())
    }

    fn add(&mut self, target: Target, decoration: Decoration, operand: u32) -> Result<()> {
        // Of a parameter's attributes, only this one is more than a promise.
        let is_promise =
            decoration == Decoration::FuncParamAttr && operand != FunctionParameterAttribute::ByVal as u32;
        if matters(decoration)? && !is_promise && !self.has(target, decoration) {
            self.decorations.entry(target).or_default().push((decoration, operand));
        }
        self.has_volatile_members |=
            target.1.is_some() && matches!(decoration, Decoration::Volatile | Decoration::Coherent);
        self.budget.spend(1, Span::NONE)
    }

    /// SPIR-V may say that a resource differs between lanes as late as at its use. The IR says so at its index.
    pub(crate) fn spread_non_uniform(&mut self, code: &[Instruction<'_>]) -> Result<()> {
        if !self.decorations.values().flatten().any(|entry| entry.0 == Decoration::NonUniform) {
            return Ok(());
        }
        for instruction in code.iter().rev() {
            if let (
                Op::CopyObject | Op::SampledImage | Op::Image | Op::ImageTexelPointer,
                &[_, id, ref sources @ ..],
            ) = (instruction.op, instruction.operands.0)
                && self.has(id, Decoration::NonUniform)
            {
                sources.iter().try_for_each(|&source| self.add(source.into(), Decoration::NonUniform, 0))?;
            }
        }
        Ok(())
    }

    /// Empty if it has none.
    pub(crate) fn name(&self, target: impl Into<Target>) -> &str {
        self.names.get(&target.into()).map_or("", String::as_str)
    }

    #[inline]
    pub(crate) fn all(&self, target: impl Into<Target>) -> &[(Decoration, u32)] {
        self.decorations.get(&target.into()).map_or(&[], |decorations| decorations)
    }

    pub(crate) fn get(&self, target: impl Into<Target>, decoration: Decoration) -> Option<u32> {
        self.all(target).iter().find(|entry| entry.0 == decoration).map(|entry| entry.1)
    }

    pub(crate) fn has(&self, target: impl Into<Target>, decoration: Decoration) -> bool {
        self.get(target, decoration).is_some()
    }
}

/// Whether the reader acts on a decoration. One that it doesn't know might change what the shader does.
fn matters(decoration: Decoration) -> Result<bool> {
    use Decoration::*;
    match decoration {
        RelaxedPrecision | NoContraction | NonUniform | SpecId | BuiltIn => Ok(true),
        Block | BufferBlock | RowMajor | ArrayStride | MatrixStride | Offset => Ok(true),
        Location | Component | Index | Stream | Invariant | Patch | PerPrimitiveNV => Ok(true),
        NoPerspective | Flat | Centroid | Sample => Ok(true),
        Binding | DescriptorSet | InputAttachmentIndex | Aliased | Volatile | Coherent | NonWritable => {
            Ok(true)
        }
        ColMajor | GLSLShared | GLSLPacked | Restrict | NonReadable | Uniform | UniformId => Ok(false),
        CPacked | Alignment | FuncParamAttr | SaturatedConversion | FPRoundingMode => Ok(true),
        NoSignedWrap | NoUnsignedWrap | FPFastMathMode | RestrictPointer | AliasedPointer => Ok(false),
        Constant | MaxByteOffset | AlignmentId | MaxByteOffsetId => Ok(false),
        CounterBuffer | UserSemantic | UserTypeGOOGLE | XfbBuffer | XfbStride | LinkageAttributes => {
            Ok(false)
        }
        _ => Err(unsupported(format_args!("the decoration {decoration:?}"))),
    }
}
