//! The module block: globals, functions and their names.

use prismc_base::{Id, Result, Span};
use prismc_d3d::Place;

use super::{Function, FunctionId, Global, List, Module, Type, TypeId, Value, ValueId, ValueKind};
use crate::bitstream::{Entry, Header, Stream};
use crate::error::{invalid, require, unsupported};
use crate::limits;

const MODULE_BLOCK: u64 = 8;
pub(super) const CONSTANTS_BLOCK: u64 = 11;
const FUNCTION_BLOCK: u64 = 12;
const SYMBOLS_BLOCK: u64 = 14;
const METADATA_BLOCK: u64 = 15;
pub(super) const ATTACHMENTS_BLOCK: u64 = 16;
const TYPES_BLOCK: u64 = 17;

const VERSION: u64 = 1;
const GLOBAL: u64 = 7;
const FUNCTION: u64 = 8;
const OLD_ALIAS: u64 = 9;
const ALIAS: u64 = 14;
const SYMBOL: u64 = 1;

/// A global's flags. Its address space follows them.
const IS_CONSTANT: u64 = 1;
const STATES_TYPE: u64 = 2;
const SHARED_ADDRESS_SPACE: u64 = 3;

/// Reads the bitcode that begins at `start`.
pub(crate) fn read(bitcode: &[u8], start: Place) -> Result<Module> {
    let module = Module {
        start,
        types: Default::default(),
        values: Vec::with_capacity(bitcode.len() / 6).into(),
        globals: Vec::new(),
        functions: Default::default(),
        operands: Vec::with_capacity(bitcode.len() / 3),
        targets: Vec::new(),
        elements: Vec::new(),
        text: Vec::with_capacity(1024),
        metadata: Default::default(),
        casts_pointers: false,
    };
    let mut reader =
        Reader { stream: Stream::new(bitcode), module, defined: Vec::new(), bodies: 0, globals: None };
    match limits::BITCODE_BYTES.check(bitcode.len(), Span::NONE).and_then(|()| reader.read_module()) {
        Ok(()) => Ok(reader.module),
        Err(error) => Err(reader.module.place(reader.stream.offset()).locate(error)),
    }
}

pub(super) struct Reader<'a> {
    pub(super) stream: Stream<'a>,
    pub(super) module: Module,
    /// The functions that have bodies, in the order of those.
    defined: Vec<FunctionId>,
    bodies: usize,
    /// How many values all functions see. It is settled at the first body.
    globals: Option<u32>,
}

/// What is left of a record.
pub(super) struct Fields<'a>(std::slice::Iter<'a, u64>);

impl<'a> Fields<'a> {
    pub(super) fn new(fields: &'a [u64]) -> Self {
        Self(fields.iter())
    }

    #[inline]
    pub(super) fn take(&mut self) -> Result<u64> {
        self.0.next().copied().ok_or_else(|| invalid("a record is too short"))
    }

    pub(super) fn rest(&self) -> &'a [u64] {
        self.0.as_slice()
    }
}

/// A number that has its sign in the lowest bit. Minus zero is the most negative number.
pub(super) fn signed(field: u64) -> u64 {
    match field {
        1 => 1 << 63,
        _ if field & 1 == 1 => (field >> 1).wrapping_neg(),
        _ => field >> 1,
    }
}

impl Reader<'_> {
    fn read_module(&mut self) -> Result<()> {
        let buffer = &mut Vec::with_capacity(128);
        self.stream.read_magic()?;
        loop {
            match self.stream.next(buffer)? {
                Entry::Block(header) if header.kind == MODULE_BLOCK => break self.stream.enter(header),
                Entry::Block(header) => self.stream.skip(header),
                _ => return Err(invalid("the bitcode holds no module")),
            }
        }
        loop {
            match self.stream.next(buffer)? {
                Entry::Block(header) => self.read_block(header, buffer)?,
                Entry::Record(code) => self.read_record(code, &mut Fields::new(buffer))?,
                Entry::End => break,
            }
        }
        require(self.bodies == self.defined.len(), "a function's body is missing")?;
        self.settle_globals().map(drop)
    }

    fn read_block(&mut self, header: Header, buffer: &mut Vec<u64>) -> Result<()> {
        let read = match header.kind {
            TYPES_BLOCK => Self::read_types,
            CONSTANTS_BLOCK if self.globals.is_none() => Self::read_constants,
            METADATA_BLOCK => Self::read_metadata,
            SYMBOLS_BLOCK => Self::read_symbols,
            FUNCTION_BLOCK => Self::read_next_body,
            _ => {
                self.stream.skip(header);
                return Ok(());
            }
        };
        self.stream.enter(header);
        read(self, buffer)
    }

    fn read_record(&mut self, code: u64, fields: &mut Fields<'_>) -> Result<()> {
        match code {
            VERSION => require(fields.take()? == 1, "the module's version is not that of LLVM 3.7"),
            GLOBAL | FUNCTION if self.globals.is_some() => {
                Err(invalid("a declaration follows a function's body"))
            }
            GLOBAL => self.read_global(fields),
            FUNCTION => self.read_declaration(fields),
            OLD_ALIAS | ALIAS => Err(unsupported("aliases")),
            _ => Ok(()),
        }
    }

    fn read_global(&mut self, fields: &mut Fields<'_>) -> Result<()> {
        let (contents, flags, initializer) = (self.type_id(fields)?, fields.take()?, fields.take()?);
        require(flags & STATES_TYPE != 0, "a global doesn't state the type of its contents")?;
        let value =
            self.push_value(Type::Pointer(contents), ValueKind::Global(self.module.globals.len() as u32))?;
        self.module.globals.push(Global {
            value,
            name: List::default(),
            contents,
            constant: flags & IS_CONSTANT != 0,
            shared: flags >> 2 == SHARED_ADDRESS_SPACE,
            initializer: initializer.checked_sub(1).map(|number| ValueId(number as u32)),
            offset: self.stream.offset(),
        });
        Ok(())
    }

    fn read_declaration(&mut self, fields: &mut Fields<'_>) -> Result<()> {
        let (ty, _convention, is_prototype) = (self.type_id(fields)?, fields.take()?, fields.take()?);
        let signature = match self.module.types[ty] {
            Type::Function(signature) if signature.start < signature.end => signature,
            _ => return Err(invalid("a function doesn't have a function's type")),
        };
        let id = self.module.functions.push(Function { name: List::default(), signature, body: None });
        self.defined.extend((is_prototype == 0).then_some(id));
        self.push_value(Type::Pointer(ty), ValueKind::Function(id)).map(drop)
    }

    fn read_symbols(&mut self, buffer: &mut Vec<u64>) -> Result<()> {
        let module = &mut self.module;
        while let Some(code) = self.stream.next_record(buffer)? {
            let (SYMBOL, [number, name @ ..]) = (code, &buffer[..]) else { continue };
            let name = List::append(&mut module.text, name.iter().map(|&byte| byte as u8));
            match module.values.get(ValueId(*number as u32)).map(|value| value.kind) {
                Some(ValueKind::Global(index)) => module.globals[index as usize].name = name,
                Some(ValueKind::Function(id)) => module.functions[id].name = name,
                _ => return Err(invalid("a symbol names no global and no function")),
            }
        }
        Ok(())
    }

    fn read_next_body(&mut self, buffer: &mut Vec<u64>) -> Result<()> {
        let globals = self.settle_globals()?;
        let &id = self.defined.get(self.bodies).ok_or_else(|| invalid("a body belongs to no function"))?;
        self.bodies += 1;
        self.module.functions[id].body = Some(self.read_body(id, globals, buffer)?);
        Ok(())
    }

    /// Constants and initializers may name values that come later, so they are checked once all are there.
    fn settle_globals(&mut self) -> Result<u32> {
        if self.globals.is_none() {
            let initializers = self.module.globals.iter().filter_map(|global| global.initializer);
            let mut named = self.module.operands.iter().copied().chain(initializers);
            require(named.all(|id| id.index() < self.module.values.len()), "a constant is not defined")?;
        }
        Ok(*self.globals.get_or_insert(self.module.values.len() as u32))
    }

    #[inline]
    pub(super) fn push_value(&mut self, ty: Type, kind: ValueKind) -> Result<ValueId> {
        limits::VALUES.check(self.module.values.len(), Span::NONE)?;
        Ok(self.module.values.push(Value { ty, kind }))
    }

    #[inline]
    pub(super) fn type_id(&self, fields: &mut Fields<'_>) -> Result<TypeId> {
        self.module.types.id(fields.take()?)
    }

    #[inline]
    pub(super) fn ty(&self, fields: &mut Fields<'_>) -> Result<Type> {
        Ok(self.module.types[self.type_id(fields)?])
    }

    /// Notes a cast to `ty`. A byte pointer is only ever handed to a lifetime marker.
    pub(super) fn note_cast(&mut self, ty: Type) {
        if let Type::Pointer(pointee) = ty {
            self.module.casts_pointers |=
                self.module.types[pointee] != Type::Number(super::Numeric::integer(8));
        }
    }
}
