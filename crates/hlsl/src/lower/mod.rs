//! The checked tree to IR. Only what the entry point reaches is lowered.
//!
//! A value of any type is a flat list of *leaves*: scalars, vectors and handles. A matrix is its rows.
//! Whatever can be read or written is a [`Place`]. Variables that are written live in IR locals, and
//! the passes turn those into SSA.
//!
//! | Module | Its part |
//! |---|---|
//! | `anatomy`, `layout` | How types split into leaves; where those lie in a buffer |
//! | `places`, `access` | Naming a part of something; reading and writing it |
//! | `expressions`, `operators`, `conversions`, `intrinsics` | Computing values |
//! | `statements`, `calls`, `functions`, `order` | Control flow; which operand comes first |
//! | `survey`, `variables`, `uniforms`, `statics` | What is written anywhere; where each variable lives; which is set first |
//! | `entry` | The stage's inputs and outputs |

mod access;
mod anatomy;
mod calls;
mod conversions;
mod entry;
mod expressions;
mod functions;
mod intrinsics;
mod layout;
mod operators;
mod order;
mod places;
mod statements;
mod statics;
mod survey;
mod uniforms;
mod variables;
mod whole_floats;

use prismc_base::{Budget, Diagnostic, Diagnostics, Error, Interner, Limit, Model, Result, Span, Symbol};
use prismc_ir::{Builder, Flags, Module};

use crate::Dialect;
use crate::tree::{Entry, Program};
use anatomy::Anatomy;
use entry::Interface;
use functions::Functions;
pub use layout::BufferLayout;
use layout::Layouts;
use statements::Jumps;
use survey::Survey;
use uniforms::Uniforms;
use variables::Variables;

const LEAVES: Limit = Limit::new("scalars and vectors computed or copied", 1 << 23);

/// The choices that bear on the interface and the arithmetic, but not on the language.
#[derive(Clone, Copy, Debug, Default)]
pub struct LowerOptions {
    pub layout: BufferLayout,
    /// Give each varying a location of its own, in the order of declaration, as DXC does.
    pub sequential_locations: bool,
    /// Do as `dxc -spirv` does where it differs from DXC for Direct3D: declare `$Globals` at its first
    /// member, lay push constants out as a structured buffer, give minimum precision types 32 bits, and
    /// skip the checks of DXIL's validator.
    pub as_dxc_spirv: bool,
    /// The set of a `[[vk::binding]]` that names none.
    pub default_set: u32,
    /// A matrix in a raw buffer lies row by row, whatever its type says.
    pub row_major_raw_matrices: bool,
    /// Whether an interface may be left to the application, as a specialization constant.
    pub class_linkage: bool,
    /// `-Gis`: everything is `precise`.
    pub ieee_strict: bool,
}

/// Lowers the entry point and all that it reaches. Warnings go to `diagnostics`.
pub fn lower(
    program: &Program,
    entry: &Entry,
    interner: &Interner,
    dialect: &Dialect,
    options: LowerOptions,
    diagnostics: &mut Diagnostics,
) -> Result<Module> {
    let mut module = Module::new(dialect.profile);
    let survey = Survey::new(program, entry);
    let mut lowering = Lowering {
        program,
        interner,
        dialect,
        options,
        diagnostics,
        builder: Builder::new(&mut module, ""),
        anatomy: Anatomy::new(&program.types, &survey.classes),
        survey: &survey,
        layouts: Layouts::default(),
        uniforms: Uniforms::default(),
        variables: Variables::default(),
        functions: Functions::default(),
        interface: Interface::default(),
        jumps: Jumps::default(),
        previous: Default::default(),
        depth: 0,
        budget: Budget::new(LEAVES),
    };
    lowering.builder.flags = lowering.plain_flags();
    lowering.declare_uniforms(entry)?;
    lowering.entry_points(entry)?;
    lowering.pending_functions()?;
    Ok(module)
}

struct Lowering<'a> {
    program: &'a Program,
    interner: &'a Interner,
    dialect: &'a Dialect,
    options: LowerOptions,
    diagnostics: &'a mut Diagnostics,
    builder: Builder<'a>,
    survey: &'a Survey,
    anatomy: Anatomy<'a>,
    layouts: Layouts,
    uniforms: Uniforms,
    variables: Variables,
    functions: Functions,
    interface: Interface,
    jumps: Jumps,
    /// The value of `ExpressionKind::Previous`.
    previous: prismc_ir::Values,
    /// How many expressions and blocks are being lowered, one inside the other.
    depth: usize,
    budget: Budget,
}

impl<'a> Lowering<'a> {
    fn text(&self, symbol: Symbol) -> &'a str {
        self.interner.text(symbol)
    }

    /// Whether FXC compiles this profile, so that its results count whatever the language version.
    fn follows_fxc(&self) -> bool {
        self.dialect.profile.model < Model(6, 0)
    }

    /// Whether DXC's rules for Direct3D 12 apply.
    fn follows_dxil(&self) -> bool {
        !self.follows_fxc() && !self.options.as_dxc_spirv
    }

    /// Whether to refuse what has a clear meaning, but doesn't compile for Direct3D.
    fn is_strict(&self) -> bool {
        self.dialect.fxc_limits || self.follows_dxil()
    }

    /// The flags that every instruction has.
    fn plain_flags(&self) -> Flags {
        if self.options.ieee_strict { Flags::PRECISE } else { Flags::empty() }
    }
}

fn error(code: u16, span: impl Into<Span>, message: impl Into<String>) -> Error {
    Diagnostic::error(span, message).with_code(code)
}
