//! Function bodies. Each is built once, after the code that first calls it.
//!
//! A function takes the leaves of all its parameters. It returns the leaves of its value, and then
//! those of the parameters that are copied out.

use prismc_base::{Diagnostic, Result};
use prismc_ir::{self as ir, Hint, Label, Value, Values};
use rustc_hash::FxHashMap;

use super::entry::Outputs;
use super::places::Place;
use super::statics::{self, Initializer};
use super::{Lowering, error};
use crate::tree::{Direction, ExpressionId, FunctionId, Modifiers, Type, TypeId, VariableId};

#[derive(Clone, Copy)]
enum Job {
    Function(FunctionId),
    Initializer(VariableId),
}

#[derive(Default)]
pub(super) struct Functions {
    ids: FxHashMap<FunctionId, ir::FunctionId>,
    pending: Vec<(Job, ir::FunctionId)>,
    initializers: Vec<Initializer>,
    /// Runs the initializers. Each entry point calls it first.
    prologue: Option<ir::FunctionId>,
    /// The functions whose bodies are being lowered, one inside the other.
    pub(super) active: Vec<(FunctionId, Ending)>,
}

/// What a `return` does.
pub(super) enum Ending {
    /// Also returns what these places hold.
    Return(Vec<Place>),
    /// Leaves the block of an inlined call.
    Exit(Label),
    Entry(Box<Outputs>),
}

impl Lowering<'_> {
    pub(super) fn request_function(&mut self, id: FunctionId) -> Result<ir::FunctionId> {
        if let Some(&known) = self.functions.ids.get(&id) {
            return Ok(known);
        }
        let function = &self.program[id];
        if function.body.is_none() && !self.is_abstract(id) {
            let message = format!("`{}` is called, but never defined", self.text(function.name));
            return Err(
                error(3510, self.builder.position, message).with_label(function.span, "declared here")
            );
        }
        let reserved = self.request(Job::Function(id));
        self.functions.ids.insert(id, reserved);
        Ok(reserved)
    }

    pub(super) fn request_initializer(&mut self, variable: VariableId, memory: ir::VariableId) {
        let function = self.request(Job::Initializer(variable));
        self.functions.initializers.push(Initializer { variable, memory, function });
    }

    fn request(&mut self, job: Job) -> ir::FunctionId {
        let reserved = self.builder.module.functions.push(ir::Function::default());
        self.functions.pending.push((job, reserved));
        reserved
    }

    pub(super) fn call_prologue(&mut self) {
        let functions = &mut self.builder.module.functions;
        let prologue =
            *self.functions.prologue.get_or_insert_with(|| functions.push(ir::Function::default()));
        self.builder.call(prologue, &[]);
    }

    /// Stores what has been built as the function `id`.
    pub(super) fn finish_function(&mut self, id: ir::FunctionId, name: &str) {
        self.builder.module.functions[id] = self.builder.take(name);
        self.variables.locals.clear();
    }

    pub(super) fn pending_functions(&mut self) -> Result<()> {
        while let Some((job, id)) = self.functions.pending.pop() {
            let name = match job {
                Job::Function(function) => self.define(function).map(|()| self.program[function].name)?,
                Job::Initializer(variable) => {
                    self.builder.position = self.program[variable].span.start;
                    let place = self.variable(variable)?;
                    self.initialize(variable, &place).map(|()| self.program[variable].name)?
                }
            };
            self.finish_function(id, self.text(name));
        }
        for initializer in statics::order(self.program, self.builder.module, &self.functions.initializers) {
            self.builder.call(initializer, &[]);
        }
        self.finish_function(self.functions.prologue.expect("the entry point calls it"), "$statics");
        Ok(())
    }

    fn define(&mut self, id: FunctionId) -> Result<()> {
        self.builder.position = self.program[id].span.start;
        let parameters = &self.program[self.program[id].parameters];
        let mut arguments = Vec::with_capacity(parameters.len());
        for &parameter in parameters {
            let leaves = self.leaves(self.program[parameter].ty)?;
            arguments.push(leaves.iter().map(|leaf| self.builder.parameter(leaf.ty(), None)).collect());
        }
        if self.is_abstract(id) {
            return self.dispatch(id, &arguments);
        }
        let is_unset = |&&parameter: &&VariableId| {
            self.program[parameter].direction() == Direction::Out && !self.survey.is_written(parameter)
        };
        if let Some(&unset) = parameters.iter().find(is_unset).filter(|_| self.dialect.refuses_as_fxc()) {
            let message = format!(
                "nothing is assigned to the `out` parameter `{}`",
                self.text(self.program[unset].name)
            );
            return Err(error(3508, self.program[unset].span, message));
        }
        let mut outputs = Vec::new();
        for (&parameter, leaves) in parameters.iter().zip(arguments) {
            let place = self.bind(parameter, leaves)?;
            outputs.extend((self.program[parameter].direction() != Direction::In).then_some(place));
        }
        self.body(id, Ending::Return(outputs))
    }

    /// Lowers a function's statements here. Its parameters have their places.
    pub(super) fn body(&mut self, id: FunctionId, ending: Ending) -> Result<()> {
        let jumps = std::mem::take(&mut self.jumps);
        self.functions.active.push((id, ending));
        self.block(self.program[id].body.unwrap_or_default())?;
        self.return_value(None)?;
        self.functions.active.pop();
        self.jumps = jumps;
        Ok(())
    }

    pub(super) fn return_value(&mut self, value: Option<ExpressionId>) -> Result<()> {
        if !self.builder.is_reachable() {
            return Ok(());
        }
        let function = &self.program[self.functions.active.last().expect("a function is active").0];
        let mut leaves = match value {
            Some(value) => self.evaluate(value)?,
            None => self.undefined(function.return_type)?,
        };
        if function.modifiers.contains(Modifiers::PRECISE) {
            leaves = self.make_precise(&leaves);
        }
        let active = self.functions.active.pop().expect("a function is active");
        match &active.1 {
            Ending::Return(outputs) => {
                for output in outputs {
                    leaves.extend(self.read(output)?);
                }
                self.builder.return_values(&leaves);
            }
            Ending::Exit(label) => self.builder.exit(*label, &leaves),
            Ending::Entry(outputs) => {
                self.store_outputs(outputs, &leaves)?;
                self.builder.return_values(&[]);
            }
        }
        self.functions.active.push(active);
        Ok(())
    }

    /// Whether it is an interface's method.
    fn is_abstract(&self, id: FunctionId) -> bool {
        let function = &self.program[id];
        let this = self.program[function.parameters].first().filter(|_| function.has_this);
        this.is_some_and(|&this| matches!(self.program.types.get(self.program[this].ty), Type::Interface(_)))
    }

    /// The body of an interface's method: a `switch` on the class.
    fn dispatch(&mut self, method: FunctionId, arguments: &[Values]) -> Result<()> {
        let (program, function) = (self.program, &self.program[method]);
        let implementation = |&class: &TypeId| {
            let Type::Struct(id) = program.types.get(class) else { return None };
            program.types[id].implementations.iter().find(|pair| pair.0 == method).map(|pair| (class, pair.1))
        };
        let choices: Vec<_> = self.survey.classes.iter().filter_map(implementation).collect();
        if choices.is_empty() {
            let message = "no class that implements this method is ever used through its interface";
            return Err(Diagnostic::unsupported(function.span, message));
        }
        self.builder.begin_switch(arguments[0][0], Hint::None);
        for (index, &(class, chosen)) in choices.iter().enumerate() {
            let (number, first) = self.class(class)?;
            let label = self.builder.u32(number);
            self.builder.begin_case(if index + 1 < choices.len() {
                std::slice::from_ref(&label)
            } else {
                &[]
            });
            // The implementation may be a base's, whose leaves come first.
            let this = program[program[chosen].parameters][0];
            if program[this].direction() != Direction::In {
                let message = "a method that stores to its object can't be called through an interface";
                return Err(Diagnostic::unsupported(program[chosen].span, message));
            }
            let object = &arguments[0][first..][..self.anatomy.extent(program[this].ty).leaves as usize];
            let passed: Vec<Value> = object.iter().chain(arguments[1..].iter().flatten()).copied().collect();
            let callee = self.request_function(chosen)?;
            self.builder.call(callee, &passed);
            let mut results = self.results(function.return_type)?;
            for &parameter in &program[function.parameters] {
                if program[parameter].direction() != Direction::In {
                    results.extend(self.results(program[parameter].ty)?);
                }
            }
            self.builder.return_values(&results);
        }
        self.builder.end();
        Ok(())
    }
}
