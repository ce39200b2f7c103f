//! The variables behind globals, `alloca`s and the mesh payload.

use prismc_base::{Arena, Budget, Result, Span};
use prismc_ir::{Builder, Data, DataId, Member, Module, Op, Storage, Value, Values, VariableId};

use crate::error::{invalid, require, unsupported};
use crate::interface::Precision;
use crate::lift::operands::constant;
use crate::llvm::{self, Numeric, Type, TypeId, ValueId, ValueKind};
use crate::{limits, operations};

prismc_base::id! {
    /// One number of an object's type, taken through all the arrays around it.
    pub(crate) struct ColumnId
}

/// Where a pointer points, as far as that is known while translating.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pointer {
    /// The first column of what it points to.
    At(ColumnId),
    /// It was cast for a lifetime marker, and is good for nothing else.
    Bytes,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Home {
    Local,
    Private,
    Table,
    Shared,
    /// One variable holds all columns, in this type's own shape, which the other stage must find again.
    Payload {
        contents: TypeId,
        first: ColumnId,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Column {
    pub(super) variable: VariableId,
    pub(super) home: Home,
    /// The type in the variable.
    pub(super) stored: Numeric,
    pub(super) length: u32,
}

/// All memory but resources.
///
/// An object is split into columns, each an array of one type of number: `[2 x {float, [3 x i32]}]` has a column
/// of two floats and a column of six integers. A pointer is a column and an index, which counts the things of its
/// pointee's type in the object. So one `i32` is all that a pointer needs at run time.
pub(crate) struct Memory {
    pub(super) columns: Arena<ColumnId, Column>,
    /// The first column of each global that holds only numbers.
    pub(super) globals: Vec<Option<ColumnId>>,
    payload: Option<(TypeId, ColumnId)>,
    /// What each entry point starts by storing.
    initial: Vec<(ColumnId, Vec<Value>)>,
    precision: Precision,
    scalars: Budget,
}

impl Memory {
    pub(crate) fn new(source: &llvm::Module, precision: Precision, module: &mut Module) -> Result<Self> {
        let (columns, globals, initial) = Default::default();
        let mut memory = Self {
            columns,
            globals,
            payload: None,
            initial,
            precision,
            scalars: Budget::new(limits::MEMORY),
        };
        let payload = operations::dispatched_payload(source, module.profile.stage);
        for global in &source.globals {
            let first = source
                .types
                .extent(global.contents)
                .map(|_| memory.add_global(source, global, payload, module));
            memory
                .globals
                .push(first.transpose().map_err(|error| source.place(global.offset).locate(error))?);
        }
        Ok(memory)
    }

    fn add_global(
        &mut self,
        source: &llvm::Module,
        global: &llvm::Global,
        payload: Option<ValueId>,
        module: &mut Module,
    ) -> Result<ColumnId> {
        let name = source.name(global.name);
        // A name that C++ would mangle starts with `\x01?`, and ends at the first `@`.
        let name = name.strip_prefix("\x01?").and_then(|mangled| mangled.split('@').next()).unwrap_or(&name);
        let home = match (global.shared, global.constant) {
            (true, _) if payload == Some(global.value) => {
                return self.payload(source, global.contents, module);
            }
            (true, _) => return self.add(source, name, global.contents, Home::Shared, module),
            (false, true) => Home::Table,
            (false, false) => Home::Private,
        };
        let first = self.add(source, name, global.contents, home, module)?;
        let is_defined = |&value: &ValueId| source.values[value].kind != ValueKind::Undefined;
        let initializer = global.initializer.filter(is_defined);
        if initializer.is_none() && home == Home::Private {
            return Ok(first);
        }
        let contents = self.flatten(source, initializer, global.contents, &mut Builder::new(module, ""))?;
        for (column, values) in (first.0..).map(ColumnId).zip(contents) {
            match home {
                Home::Table => {
                    module.variables[self.columns[column].variable].storage = Storage::Table(values)
                }
                _ => self.initial.push((column, values)),
            }
        }
        Ok(first)
    }

    pub(crate) fn initialize(&self, builder: &mut Builder<'_>) {
        for (column, values) in &self.initial {
            let column = self.columns[*column];
            for (&value, index) in values.iter().zip(0..) {
                let index = builder.u32(index);
                builder.store(column.variable, &[index][..usize::from(column.length > 1)], value);
            }
        }
    }

    /// Adds an object, and gives its first column.
    pub(super) fn add(
        &mut self,
        source: &llvm::Module,
        name: &str,
        ty: TypeId,
        home: Home,
        module: &mut Module,
    ) -> Result<ColumnId> {
        let first = self.columns.next_id();
        for (numeric, length) in self.split(source, ty)? {
            let stored = stored(source, numeric, home);
            let leaf = module.data.leaf(self.precision.carrier(stored));
            let data = if length > 1 { module.data.array(leaf, length) } else { leaf };
            let storage = match home {
                Home::Local => Storage::Local,
                Home::Shared => Storage::Shared,
                _ => Storage::Private,
            };
            self.columns.push(Column {
                variable: module.add_variable(name, data, storage),
                home,
                stored,
                length,
            });
        }
        Ok(first)
    }

    /// The first column of the shader's one payload.
    pub(super) fn payload(
        &mut self,
        source: &llvm::Module,
        contents: TypeId,
        module: &mut Module,
    ) -> Result<ColumnId> {
        if let Some((ty, first)) = self.payload {
            return require(ty == contents, "a shader has payloads of two types").map(|()| first);
        }
        let (first, columns) = (self.columns.next_id(), self.split(source, contents)?);
        let home = Home::Payload { contents, first };
        let data = self.shaped(source, contents, home, module);
        let variable = module.add_variable("payload", data, Storage::Payload);
        for (numeric, length) in columns {
            self.columns.push(Column { variable, home, stored: stored(source, numeric, home), length });
        }
        self.payload = Some((contents, first));
        Ok(first)
    }

    fn shaped(&self, source: &llvm::Module, ty: TypeId, home: Home, module: &mut Module) -> DataId {
        match source.types[ty] {
            Type::Array { element, length, .. } => {
                let element = self.shaped(source, element, home, module);
                module.data.array(element, length)
            }
            Type::Struct(list) if !source.types.members(list).is_empty() => {
                let member = |member: &llvm::Member| Member {
                    name: String::new(),
                    data: self.shaped(source, member.ty, home, module),
                    offset: 0,
                };
                let members = source.types.members(list).iter().map(member).collect();
                module.data.intern(Data::Struct { name: String::new(), members })
            }
            Type::Number(numeric) => module.data.leaf(self.precision.carrier(stored(source, numeric, home))),
            _ => module.data.leaf(self.precision.carrier(Numeric::I32)),
        }
    }

    /// The type and the length of each column.
    pub(super) fn split(&mut self, source: &llvm::Module, ty: TypeId) -> Result<Vec<(Numeric, u32)>> {
        let extent =
            source.types.extent(ty).ok_or_else(|| unsupported("variables that hold pointers or handles"))?;
        self.scalars.spend(extent.scalars as usize, Span::NONE)?;
        let (mut columns, mut pending) = (Vec::with_capacity(extent.columns as usize), vec![(ty, 1)]);
        while let Some((ty, count)) = pending.pop() {
            match source.types[ty] {
                Type::Array { element, length, .. } => pending.push((element, count * length)),
                Type::Struct(list) if !source.types.members(list).is_empty() => {
                    pending.extend(source.types.members(list).iter().rev().map(|member| (member.ty, count)));
                }
                Type::Number(numeric) => columns.push((numeric, count)),
                _ => columns.push((Numeric::I32, count)),
            }
        }
        Ok(columns)
    }

    /// The numbers of a constant, column by column. Without a constant, they are zeros.
    pub(super) fn flatten(
        &mut self,
        source: &llvm::Module,
        value: Option<ValueId>,
        ty: TypeId,
        builder: &mut Builder<'_>,
    ) -> Result<Vec<Vec<Value>>> {
        let shapes = self.split(source, ty)?;
        let zeros = |&(numeric, length)| vec![constant(builder, self.precision, numeric, 0); length as usize];
        let mut columns: Vec<_> = shapes.iter().map(zeros).collect();
        let mut pending = Vec::from_iter(value.map(|value| (value, ty, 0, 0)));
        while let Some((value, ty, column, index)) = pending.pop() {
            let (llvm::Value { kind, ty: found }, types) = (source.values[value], &source.types);
            require(found == types[ty], "a part of a constant has the wrong type")?;
            let mut set = |index: usize, bits| {
                columns[column][index] = constant(builder, self.precision, shapes[column].0, bits)
            };
            match (kind, found) {
                (ValueKind::Undefined | ValueKind::Bits(0), _) => {}
                (ValueKind::Bits(bits), _) => set(index, bits),
                (ValueKind::Elements(list), Type::Array { element, length, .. })
                    if matches!(types[element], Type::Number(_)) =>
                {
                    let elements = list.of(&source.elements).iter().zip(0..length as usize);
                    elements.for_each(|(&bits, offset)| set(index * length as usize + offset, bits));
                }
                (ValueKind::Aggregate(list), Type::Array { element, length, .. }) => {
                    let parts = list.of(&source.operands).iter().zip(0..length as usize);
                    pending
                        .extend(parts.map(|(&part, offset)| {
                            (part, element, column, index * length as usize + offset)
                        }));
                }
                (ValueKind::Aggregate(list), Type::Struct(members)) => {
                    let parts = list.of(&source.operands).iter().zip(types.members(members));
                    pending.extend(parts.map(|(&part, member)| {
                        (part, member.ty, column + member.first_column as usize, index)
                    }));
                }
                _ => return Err(invalid("an aggregate is not a plain constant")),
            }
        }
        Ok(columns)
    }

    /// The IR's path to one element of a column.
    pub(super) fn path(
        &self,
        source: &llvm::Module,
        id: ColumnId,
        mut index: Value,
        builder: &mut Builder<'_>,
    ) -> Values {
        let Column { home: Home::Payload { contents: mut ty, first }, mut length, .. } = self.columns[id]
        else {
            return (self.columns[id].length > 1).then_some(index).into_iter().collect();
        };
        let (mut path, mut column) = (Values::new(), id.0 - first.0);
        loop {
            match source.types[ty] {
                Type::Array { element, length: count, .. } => {
                    length /= count;
                    path.push(builder.with_bits(Op::UDiv, index, length.into()));
                    (ty, index) = (element, builder.with_bits(Op::URem, index, length.into()));
                }
                Type::Struct(list) if !source.types.members(list).is_empty() => {
                    let members = source.types.members(list);
                    let position = members.partition_point(|member| member.first_column <= column) - 1;
                    path.push(builder.u32(position as u32));
                    (ty, column) = (members[position].ty, column - members[position].first_column);
                }
                _ => return path,
            }
        }
    }
}

/// DXC casts a pointer to a shared float in order to exchange its bits, which only an integer variable allows.
fn stored(source: &llvm::Module, numeric: Numeric, home: Home) -> Numeric {
    let is_shared = matches!(home, Home::Shared | Home::Payload { .. });
    Numeric { float: numeric.float && !(is_shared && source.casts_pointers && numeric.bits >= 32), ..numeric }
}
