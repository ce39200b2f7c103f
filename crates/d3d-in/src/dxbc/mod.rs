//! Shader models 4.0 to 5.1.
//!
//! The declarations become the module's variables and settings. Then each routine (the main
//! program, a subroutine, a hull shader's phase) becomes a function, an instruction at a time.
//!
//! | Module | Its part |
//! |---|---|
//! | `settings`, `signatures`, `resources`, `arrays` | Declarations |
//! | `routines`, `flow` | Functions; constructs and jumps |
//! | `lanes`, `temps` | Types for registers that have none |
//! | `operands`, `varyings` | Reading and writing registers |
//! | `arithmetic`, `doubles`, `images`, `memory` | The instructions |

mod arithmetic;
mod arrays;
mod doubles;
mod flow;
mod images;
mod lanes;
mod memory;
mod operands;
mod resources;
mod routines;
mod settings;
mod signatures;
mod temps;
mod varyings;

use prismc_base::{Profile, Result, Stage};
use prismc_d3d::code::{Class, Control, GlobalFlags, Instruction, Opcode, Precise, Program};
use prismc_d3d::{Container, Keyword, Place, Shader, Tag};
use prismc_ir::{Builder, Flags, Module};

use crate::{invalid, unsupported};
use arrays::Arrays;
use resources::Resources;
use signatures::Signatures;
use temps::Temps;

/// Translates a container. The module's entry point is `main`.
pub fn lift(bytes: &[u8]) -> Result<Module> {
    let container = Container::read(bytes)?;
    let shader = Shader::read(&container)?;
    let (program, code) = (&shader.program, container.code()?);
    if matches!(program.stage, Stage::Hull | Stage::Domain) && program.model.0 < 5 {
        return Err(code.place(0).error(format!("model 4 has no {} shaders", program.stage.name())));
    }
    let refactors = program.global_flags().contains(GlobalFlags::REFACTORING_ALLOWED);
    let code = Code { program, refactors, tag: code.tag, start: code.place(0) };

    let mut module = Module::new(Profile::new(program.stage, program.model));
    module.settings = settings::read(code)?;
    let mut registers = Registers {
        signatures: Signatures::declare(&mut module, &container, &shader, code)?,
        resources: Resources::declare(&mut module, shader.reflection.as_ref(), code)?,
        arrays: Arrays::default(),
        temps: Temps::default(),
    };
    routines::lift(&mut module, &mut registers, code)?;
    Ok(module)
}

/// The program, and what an error needs to name a place in it.
#[derive(Clone, Copy)]
struct Code<'a> {
    program: &'a Program,
    /// Whether it lets its arithmetic be rearranged.
    refactors: bool,
    tag: Tag,
    start: Place,
}

impl<'a> Code<'a> {
    fn place(self, instruction: &Instruction) -> Place {
        Place { chunk: self.tag, offset: instruction.offset as usize }
    }

    /// Visits the declarations, and gives an error the place of the one that caused it.
    fn declarations(self, mut visit: impl FnMut(&'a Instruction) -> Result<()>) -> Result<()> {
        let all = self.program.instructions.iter();
        all.filter(|each| each.opcode.row().class == Class::Declaration)
            .try_for_each(|each| visit(each).map_err(|error| self.place(each).locate(error)))
    }
}

/// What the register files stand for. All routines share it.
struct Registers<'a> {
    signatures: Signatures,
    resources: Resources,
    arrays: Arrays<'a>,
    temps: Temps,
}

/// Builds one function.
struct Lifter<'a, 'm> {
    builder: Builder<'m>,
    registers: &'m mut Registers<'a>,
    context: routines::Context<'m>,
    open: Vec<flow::Open>,
    pending: varyings::Pending,
    /// Whether the shader lets its arithmetic be rearranged.
    refactors: bool,
}

impl<'a> Lifter<'a, '_> {
    /// `rest` is what follows the instruction in its routine.
    fn instruction(&mut self, instruction: &'a Instruction, rest: &[Instruction]) -> Result<()> {
        use Opcode::*;
        self.builder.flags = self.flags(instruction);
        match instruction.opcode {
            CustomData | DclIndexableTemp => self.registers.arrays.declare(instruction),
            DclFunctionBody | DclFunctionTable | DclInterface | InterfaceCall => {
                Err(unsupported("class linkage is not supported"))
            }
            Abort => Err(unsupported("`abort`, which only Direct3D's debug layer runs, is not supported")),
            Nop | DebugBreak => Ok(()),
            opcode if opcode.row().class == Class::Declaration => Ok(()),

            If | Else | EndIf | Loop | EndLoop | Switch | Case | Default | EndSwitch => {
                self.construct(instruction, rest)
            }
            Break | BreakC | Continue | ContinueC | Ret | RetC | Call | CallC => self.jump(instruction),
            Discard => self.discard(instruction),
            Emit | Cut | EmitThenCut | EmitStream | CutStream | EmitThenCutStream => self.emit(instruction),
            EvalCentroid | EvalSampleIndex | EvalSnapped => self.evaluate(instruction),

            ResInfo | SampleInfo | SamplePos | BufInfo | Lod => self.query(instruction),
            Ld | LdMs | LdUavTyped | LdFeedback | LdMsFeedback | LdUavTypedFeedback => {
                self.load_texel(instruction)
            }
            StoreUavTyped => self.store_texel(instruction),
            LdRaw | LdStructured | LdRawFeedback | LdStructuredFeedback => self.load_words(instruction),
            StoreRaw | StoreStructured => self.store_words(instruction),
            ImmAtomicAlloc | ImmAtomicConsume => self.step_counter(instruction),
            Sync => self.barrier(instruction),
            opcode if opcode.row().class == Class::Atomic => self.atomic(instruction),
            opcode => match images::sampling(opcode) {
                Some(sampling) => self.sample(instruction, sampling),
                None if doubles::has_doubles(opcode) => self.double_arithmetic(instruction),
                None => self.arithmetic(instruction),
            },
        }
    }

    /// `mad` may be fused even where nothing else may change.
    fn flags(&self, instruction: &Instruction) -> Flags {
        let is_marked = instruction.get().is_some_and(|Precise(lanes)| lanes != 0);
        let is_precise = is_marked || !self.refactors && instruction.opcode != Opcode::Mad;
        let computes = matches!(instruction.opcode.row().class, Class::Float | Class::Arithmetic);
        if is_precise && computes { Flags::PRECISE } else { Flags::empty() }
    }

    fn stage(&self) -> Stage {
        self.builder.module.profile.stage
    }

    fn require_stage(&self, stage: Stage, instruction: &Instruction) -> Result<()> {
        if self.stage() == stage {
            return Ok(());
        }
        Err(invalid(format!("only a {} shader can use `{}`", stage.name(), instruction.opcode.name())))
    }
}

/// A field of the opcode token, which must have one of its values.
fn control<C: Control>(instruction: &Instruction) -> Result<C> {
    instruction.get().ok_or_else(|| invalid(format!("`{}` has an unknown mode", instruction.opcode.name())))
}
