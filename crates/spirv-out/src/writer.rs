//! What all parts of the back end share.

use prismc_base::{Diagnostic, Error, Model, Position, Result, SourceLines};
use prismc_ir::{Function, Module, Value};

use crate::Options;
use crate::binary::{Assembler, Id, Ids};
use crate::debug::Lines;
use crate::interface::Interface;

pub(crate) struct Writer<'a> {
    pub(crate) module: &'a Module,
    pub(crate) options: &'a Options,
    pub(crate) out: Assembler,
    pub(crate) interface: Interface,
    pub(crate) function: &'a Function,
    /// Of the instruction that is being written.
    position: Position,
    /// The id of each instruction of `function`.
    pub(crate) values: Vec<Id>,
    constants: Vec<Id>,
    lines: Option<Lines<'a>>,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(
        module: &'a Module,
        options: &'a Options,
        source: Option<&'a dyn SourceLines>,
    ) -> Result<Self> {
        let function = &module.functions[module.entry];
        let mut out = Assembler::new(options.version, function.instructions.len());
        let Model(major, minor) = module.profile.model;
        let version = 100 * u32::from(major) + 10 * u32::from(minor);
        Ok(Writer {
            lines: source.map(|source| Lines::new(source, version, &mut out)),
            module,
            options,
            out,
            interface: Interface::new(module, options)?,
            function,
            position: Position::default(),
            values: Vec::new(),
            constants: vec![0; module.constants.count()],
        })
    }

    /// Starts an instruction, in a block that is open.
    #[inline]
    pub(crate) fn move_to(&mut self, position: Position) {
        self.position = position;
        if let Some(lines) = &mut self.lines {
            lines.mark(position, &mut self.out);
        }
    }

    /// The id of a constant, or of an instruction that has been written.
    #[inline]
    pub(crate) fn id(&mut self, value: Value) -> Id {
        match value.instruction() {
            Some(index) => self.values[index],
            None => self.constant(value),
        }
    }

    fn constant(&mut self, value: Value) -> Id {
        let constants = &self.module.constants;
        let (index, constant) = constants.index(value).zip(constants.get(value)).expect("it is no handle");
        if self.constants[index] == 0 {
            self.constants[index] = self.out.constant(constant);
        }
        self.constants[index]
    }

    #[inline]
    pub(crate) fn ids(&mut self, values: &[Value]) -> Ids {
        values.iter().map(|&value| self.id(value)).collect()
    }

    /// The bits of a scalar constant, or of a vector whose lanes agree.
    #[inline]
    pub(crate) fn known(&self, value: Value) -> Option<u64> {
        self.module.constants.splat(value)
    }

    /// Refuses the instruction that is being written.
    pub(crate) fn unsupported(&self, what: &str) -> Error {
        Diagnostic::unsupported(self.position, format!("{what} is not supported on Vulkan"))
    }
}
