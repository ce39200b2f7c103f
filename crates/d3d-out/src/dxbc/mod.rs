//! Shader models 4.0 to 5.1, in a DXBC container.
//!
//! Each entry point becomes a [`Phase`]: `select` turns its IR into machine code, the machine's passes
//! tighten that and choose registers, and `encode` spells it as instructions. On the way, the
//! [`Interface`] learns what the code touches. The declarations and all reflection follow from that.

mod adopt;
mod bindings;
mod encode;
mod limits;
mod operator;
mod reflection;
mod select;
mod stages;
mod storage;
mod varyings;

pub use adopt::adopt;
use bindings::Bindings;
use prismc_base::{Model, Result};
use prismc_d3d::code::{GlobalFlags, Instruction, Program};
use prismc_d3d::{Container, Features, Shader};
use prismc_ir::{Flattening, Function, Module, Op, Scalar, Target, Type};
use storage::{LocalArrays, Storage};
use varyings::{Signature, Touched, Varyings};

use crate::machine::allocate;

/// What the container records of how it was compiled.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The `D3DCOMPILE_*` flags.
    pub compile_flags: u32,
    pub all_resources_bound: bool,
    /// Forbids the driver to rearrange arithmetic.
    pub ieee_strict: bool,
}

/// What the passes have to make of a module of this model.
pub fn target(model: Model) -> Target {
    let is_model_4 = model < Model(5, 0);
    Target {
        expands: if is_model_4 { model_4_lacks } else { model_5_lacks },
        spell_out_corner_cases: false,
        returns: true,
        fallthrough: false,
        flattening: Flattening::Small,
        nesting: limits::NESTING,
    }
}

fn model_5_lacks(op: Op, ty: Type) -> bool {
    use Op::*;
    matches!(op, Exp | Log | Tan | Asin | Acos | Atan | Atan2 | Sinh | Cosh | Tanh | Pow | FRem | FMulLegacy)
        || matches!(op, Step | FClamp | Lerp | SmoothStep | Length | Normalize | Cross | Reflect)
        || matches!(op, IsNan | IsInf | SDiv | SRem | Extract | Insert)
        || ty.scalar == Scalar::F64 && matches!(op, Mad | Dot | FSign)
}

fn model_4_lacks(op: Op, ty: Type) -> bool {
    use Op::*;
    matches!(op, Rcp | UBitExtract | SBitExtract | BitInsert) || model_5_lacks(op, ty)
}

/// Writes a module that the passes have prepared for [`target`].
pub fn write(module: &Module, options: Options) -> Result<Container<'static>> {
    limits::check_stage(module)?;
    let mut interface = Interface {
        module,
        bindings: Bindings::new(module)?,
        varyings: Varyings::new(module)?,
        storage: Storage::new(module),
        flags: GlobalFlags::empty(),
        features: Features::empty(),
        has_precise: false,
    };
    let main = interface.compile(&module.functions[module.entry])?;
    let patch = module.patch_constants.map(|id| interface.compile(&module.functions[id])).transpose()?;
    let instructions = stages::arrange(&mut interface, options, main, patch)?;
    interface.features.set(Features::ARRAY_INDEX_FROM_ANY_STAGE, interface.varyings.has_early_array_index());
    let shader = Shader {
        program: Program { stage: module.profile.stage, model: module.profile.model, instructions },
        inputs: interface.varyings.elements(Signature::Input),
        outputs: interface.varyings.elements(Signature::Output),
        patch_constants: interface.varyings.elements(Signature::Patch),
        reflection: Some(reflection::reflect(module, &interface.bindings, options.compile_flags)),
        features: interface.features,
    };
    Ok(shader.to_container())
}

/// What the phases of a shader share.
struct Interface<'m> {
    module: &'m Module,
    bindings: Bindings<'m>,
    varyings: Varyings<'m>,
    storage: Storage<'m>,
    /// What the code so far needs.
    flags: GlobalFlags,
    features: Features,
    has_precise: bool,
}

/// The code of one entry point, and what it has to declare.
struct Phase {
    instructions: Vec<Instruction>,
    temporaries: u32,
    arrays: LocalArrays,
    touched: Touched,
}

impl Interface<'_> {
    fn compile(&mut self, function: &Function) -> Result<Phase> {
        let (mut code, arrays) = select::select(self, function)?;
        code.optimize();
        let allocation = allocate(&mut code);
        self.flags |= limits::check_code(self.module.profile, &code, &allocation, &arrays)?;
        let touched = Touched::by(&code);
        let instructions = encode::encode(self, &code, &allocation);
        Ok(Phase { instructions, temporaries: allocation.registers, arrays, touched })
    }
}
