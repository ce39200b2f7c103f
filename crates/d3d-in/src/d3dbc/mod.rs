//! Shader models 1 to 3.
//!
//! Each register is a private vector, and the passes build SSA. The entry point fills the input
//! registers, calls the program, and copies the output registers out.
//!
//! Arithmetic is Direct3D 9's: zero times anything is zero, even times the infinity that `rcp`,
//! `rsq` and `log` give for zero. Shaders rely on it to normalize vectors that may be zero.

mod arithmetic;
mod constants;
mod flow;
mod registers;
mod textures;
mod varyings;

use prismc_base::{Model, Result};
use prismc_d3d::Keyword;
use prismc_d3d::d3dbc::{Destination, Instruction, Opcode, Program, Version};
use prismc_ir::{Builder, Dimension, Function, FunctionId, Module, Scalar, Type, Value};

use crate::{invalid, require};
use constants::Constants;
use registers::Registers;
use textures::Samplers;
use varyings::Varyings;

const VECTOR: Type = Type::new(Scalar::F32, 4);

/// Translates a program. The module's entry point is `main`.
///
/// `dimensions` tell what is bound to each sampler of a `ps_1_x` shader, which doesn't declare them.
pub fn lift(bytes: &[u8], dimensions: [Dimension; textures::STAGES as usize]) -> Result<Module> {
    let program = Program::read(bytes)?;
    let (version, table) = (program.version, program.constant_table()?);
    let mut module = Module::new(version.profile());
    let mut state = State {
        version,
        constants: Constants::declare(&mut module, &program, table.as_ref())?,
        samplers: Samplers::declare(&mut module, &program, table.as_ref(), &dimensions)?,
        varyings: Varyings::declare(&mut module, &program)?,
        registers: Registers::default(),
        labels: Vec::new(),
    };

    let is_label = |instruction: &Instruction| instruction.opcode == Opcode::Label;
    let mut routines = vec![module.functions.push(Function::default())];
    for label in program.instructions.iter().filter(|each| is_label(each)) {
        let id = *routines.push_mut(module.functions.push(Function::default()));
        let number = usize::from(label.sources[0].register.index);
        state.labels.resize(state.labels.len().max(number + 1), None);
        let is_new = state.labels[number].replace(id).is_none();
        located(label, require(is_new, "the label is defined twice"))?;
    }
    for (&id, body) in routines.iter().zip(program.instructions.split(is_label)) {
        module.functions[id] = Lifter::new(&mut module, &mut state, "routine").routine(body)?;
    }
    let main = Lifter::new(&mut module, &mut state, "main").entry_point(routines[0]);
    module.functions[module.entry] = main;
    Ok(module)
}

fn located<T>(instruction: &Instruction, result: Result<T>) -> Result<T> {
    result.map_err(|error| Program::place(instruction.offset).locate(error))
}

/// Visits the instructions of one opcode, which has a destination.
fn each_declaration(
    program: &Program,
    opcodes: &[Opcode],
    mut visit: impl FnMut(&Instruction, Destination) -> Result<()>,
) -> Result<()> {
    let mut declarations = program.instructions.iter().filter(|each| opcodes.contains(&each.opcode));
    declarations.try_for_each(|each| located(each, visit(each, each.destination.expect("its row has one"))))
}

/// What all routines share.
struct State {
    version: Version,
    constants: Constants,
    samplers: Samplers,
    varyings: Varyings,
    registers: Registers,
    /// The subroutine of each label.
    labels: Vec<Option<FunctionId>>,
}

/// Builds one function.
struct Lifter<'m> {
    builder: Builder<'m>,
    state: &'m mut State,
    open: Vec<flow::Open>,
}

impl<'m> Lifter<'m> {
    fn new(module: &'m mut Module, state: &'m mut State, name: &str) -> Self {
        Self { builder: Builder::new(module, name), state, open: Vec::new() }
    }

    fn entry_point(mut self, program: FunctionId) -> Function {
        self.clear_registers();
        self.load_inputs();
        self.builder.call(program, &[]);
        self.store_outputs();
        self.builder.finish()
    }

    fn routine(mut self, body: &[Instruction]) -> Result<Function> {
        // Co-issued instructions all read before any writes.
        for group in body.chunk_by(|_, next| next.is_co_issued && next.destination.is_some()) {
            let mut results = Vec::new();
            for instruction in group {
                results.extend(
                    located(instruction, self.instruction(instruction))?.map(|value| (instruction, value)),
                );
            }
            results
                .into_iter()
                .try_for_each(|(instruction, value)| located(instruction, self.write(instruction, value)))?;
        }
        if let (Some(last), false) = (body.last(), self.open.is_empty()) {
            return located(last, Err(invalid("the code ends inside an `if`, a `loop` or a `rep`")));
        }
        Ok(self.builder.finish())
    }

    /// Gives what the destination is to get: a scalar for all lanes, or four lanes.
    fn instruction(&mut self, instruction: &Instruction) -> Result<Option<Value>> {
        use Opcode::*;
        let opcode = instruction.opcode;
        if !self.has(opcode) {
            return Err(invalid(format!("{} has no `{}`", self.state.version, opcode.name())));
        }
        match (opcode, instruction.destination) {
            (Nop | Comment | Phase | Dcl | Def | DefI | DefB, _) => Ok(None),
            (_, None) => self.flow(instruction).map(|()| None),
            (TexKill, Some(operand)) => self.kill(instruction, operand).map(|()| None),
            (Tex | TexLdl | TexLdd, _) if self.state.version.model.0 >= 2 => {
                self.lookup(instruction).map(Some)
            }
            (_, Some(destination)) if textures::is_addressing(opcode) => {
                self.address_texture(instruction, destination)
            }
            _ => self.arithmetic(instruction).map(Some),
        }
    }

    /// Only what has no meaning is refused. Direct3D is stricter.
    fn has(&self, opcode: Opcode) -> bool {
        let (is_pixel, model) = (self.state.version.is_pixel(), self.state.version.model);
        match opcode {
            Opcode::Tex | Opcode::TexKill | Opcode::Dsx | Opcode::Dsy => is_pixel,
            Opcode::TexLdl | Opcode::TexLdd => model >= Model(2, 0),
            Opcode::MovA => !is_pixel,
            _ => !textures::is_addressing(opcode) || is_pixel && model.0 == 1,
        }
    }

    /// Whether `t#` is what a texture instruction gave, and not a coordinate.
    fn has_texture_results(&self) -> bool {
        self.state.version.is_pixel() && self.state.version.model < Model(1, 4)
    }
}
