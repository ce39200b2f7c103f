//! Where each variable lives. A global gets its place when the code first names it.

use prismc_base::Result;
use prismc_ir::{self as ir, Data, Detail, Op, Value, Values};
use rustc_hash::FxHashMap;

use super::Lowering;
use super::anatomy::Leaf;
use super::places::{Kind, Place};
use super::survey::has_effects;
use super::uniforms::is_interface;
use crate::tree::{Contents, ExpressionId, Modifiers, Scalar, Storage, TypeId, VariableId};

#[derive(Default)]
pub(super) struct Variables {
    globals: FxHashMap<VariableId, Place>,
    /// Those of the function being built, and of what was inlined into it.
    pub(super) locals: FxHashMap<VariableId, Place>,
}

impl Lowering<'_> {
    pub(super) fn variable(&mut self, id: VariableId) -> Result<Place> {
        if self.is_local(Some(id)) {
            return match self.variables.locals.get(&id) {
                Some(place) => Ok(place.clone()),
                // A local struct's method names a constant of the function around it.
                None if self.program[id].value.is_some() => self.known_variable(id),
                // A local is named in its own initializer.
                None => Ok(self.local(id)),
            };
        }
        if let Some(place) = self.variables.globals.get(&id) {
            return Ok(place.clone());
        }
        let place = Place { precise: self.is_precise(id), ..self.global(id)? };
        self.variables.globals.insert(id, place.clone());
        Ok(place)
    }

    pub(super) fn is_local(&self, variable: Option<VariableId>) -> bool {
        variable.is_some_and(|id| matches!(self.program[id].storage, Storage::Local | Storage::Parameter(_)))
    }

    fn global(&mut self, id: VariableId) -> Result<Place> {
        let (variable, written) = (&self.program[id], self.survey.is_written(id));
        Ok(match variable.storage {
            Storage::Uniform(_) | Storage::PushConstant if !written && !is_interface(self.program, id) => {
                self.uniform(id)?
            }
            Storage::GroupShared => self.allocate(id, ir::Storage::Shared),
            Storage::Specialization(number) => {
                let default =
                    self.constants(variable.ty, &self.program[variable.value.unwrap_or_default()])?[0];
                let place = self.allocate(id, ir::Storage::Specialization { id: number, default });
                // The application sees its sign.
                let signed = self.program.types.numeric(variable.ty).is_some_and(|it| it.scalar.is_signed());
                let module = &mut *self.builder.module;
                let data = module.data.intern(ir::Data::Leaf { ty: default.ty(), signed });
                module.variables.values_mut().last().expect("it was just added").data = data;
                place
            }
            Storage::Static if !written && variable.value.is_some() => self.known_variable(id)?,
            _ => {
                self.request_initializer(id, self.builder.module.variables.next_id());
                self.allocate(id, ir::Storage::Private)
            }
        })
    }

    /// A variable that always has its `value`.
    fn known_variable(&mut self, id: VariableId) -> Result<Place> {
        let variable = &self.program[id];
        let leaves = self.constants(variable.ty, &self.program[variable.value.unwrap_or_default()])?;
        Ok(match self.anatomy.extent(variable.ty).has_array {
            true => self.allocate(id, ir::Storage::Table(leaves.into_vec())),
            false => Place::new(variable.ty, Kind::Value(leaves)),
        })
    }

    fn is_precise(&self, id: VariableId) -> bool {
        self.program[id].modifiers.contains(Modifiers::PRECISE)
    }

    pub(super) fn allocate(&mut self, id: VariableId, storage: ir::Storage) -> Place {
        let variable = &self.program[id];
        let data = self.anatomy.data(&mut self.builder.module.data, variable.ty);
        // The passes drop the name of a local that doesn't stay in memory.
        let is_named = storage != ir::Storage::Local || self.anatomy.extent(variable.ty).has_array;
        let name = if is_named { self.text(variable.name) } else { "" }.into();
        let root = self.builder.module.variables.push(ir::Variable {
            name,
            data,
            storage,
            position: variable.span.start,
        });
        Place { precise: self.is_precise(id), ..Place::memory(variable.ty, root, false) }
    }

    fn local(&mut self, id: VariableId) -> Place {
        let place = self.allocate(id, ir::Storage::Local);
        self.variables.locals.insert(id, place.clone());
        place
    }

    /// Memory for a variable whose life starts here.
    pub(super) fn fresh_local(&mut self, id: VariableId) -> Place {
        let place = self.local(id);
        self.start_life(&place);
        place
    }

    pub(super) fn temporary(&mut self, ty: TypeId) -> Place {
        let data = self.anatomy.data(&mut self.builder.module.data, ty);
        let variable = self.builder.module.add_variable("", data, ir::Storage::Local);
        self.builder.module.variables[variable].position = self.builder.position;
        let place = Place::memory(ty, variable, false);
        self.start_life(&place);
        place
    }

    fn start_life(&mut self, place: &Place) {
        if let Kind::Memory(address) = &place.kind {
            self.builder.effect(Op::Declare, &[address.root], Detail::None);
        }
    }

    /// Whether a local or a parameter can simply be its first value.
    fn needs_no_memory(&mut self, id: VariableId) -> bool {
        let extent = self.anatomy.extent(self.program[id].ty);
        !self.survey.is_written(id) && !extent.has_array && !extent.has_precise
    }

    /// Starts the life of a local or a parameter with a value, and returns its place.
    pub(super) fn bind(&mut self, id: VariableId, leaves: Values) -> Result<Place> {
        if !self.needs_no_memory(id) {
            let place = self.fresh_local(id);
            return self.write(&place, &leaves).map(|()| place);
        }
        let leaves = if self.is_precise(id) { self.make_precise(&leaves) } else { leaves };
        let place = Place::new(self.program[id].ty, Kind::Value(leaves));
        self.variables.locals.insert(id, place.clone());
        Ok(place)
    }

    pub(super) fn declare(&mut self, id: VariableId) -> Result<()> {
        let variable = &self.program[id];
        // An earlier inlined call may have left a place behind, and the initializer may name it.
        self.variables.locals.remove(&id);
        match variable.initializer {
            _ if variable.value.is_some() && !self.survey.is_written(id) => {
                let place = self.known_variable(id)?;
                self.variables.locals.insert(id, place);
            }
            Some(value) if self.needs_no_memory(id) => {
                let leaves = self.evaluate(value)?;
                self.bind(id, leaves)?;
            }
            _ => {
                let place = self.fresh_local(id);
                self.initialize(id, &place)?;
            }
        }
        Ok(())
    }

    /// Gives a local or a private variable its first value.
    pub(super) fn initialize(&mut self, id: VariableId, place: &Place) -> Result<()> {
        let variable = &self.program[id];
        let leaves = match (variable.storage, variable.initializer, variable.value) {
            (Storage::Uniform(_) | Storage::PushConstant, ..) => {
                let uniform = self.uniform(id)?;
                self.read(&uniform)?
            }
            (_, Some(value), _) if let Some(operand) = self.repeated_scalar(value) => {
                let scalar = self.leaf(operand)?;
                return self.fill(place, scalar, self.scalar(self.program[operand].ty));
            }
            (_, _, Some(value)) => self.constants(variable.ty, &self.program[value])?,
            (_, Some(value), _) => self.evaluate(value)?,
            _ if self.program.types.contents(variable.ty).contains(Contents::RAY_QUERIES) => {
                self.ray_queries(id)?
            }
            (Storage::Static, ..) => {
                let zero = self.builder.u32(0);
                return self.fill(place, zero, Scalar::Uint);
            }
            _ => return Ok(()),
        };
        self.write(place, &leaves)
    }

    fn ray_queries(&mut self, id: VariableId) -> Result<Values> {
        let (name, leaves) = (self.text(self.program[id].name), self.leaves(self.program[id].ty)?);
        let module = &mut *self.builder.module;
        let opaque = module.data.intern(Data::Opaque);
        let leaf = |leaf: &Leaf| match leaf {
            Leaf::RayQuery => module.add_variable(name, opaque, ir::Storage::RayQuery).into(),
            _ => module.constants.undefined(leaf.ty()),
        };
        Ok(leaves.iter().map(leaf).collect())
    }

    /// Makes sure that an initializer with effects runs, even if nothing names its variable.
    pub(super) fn keep_effectful_statics(&mut self) -> Result<()> {
        for (id, variable) in self.program.variables.iter() {
            if variable.storage == Storage::Static
                && variable.value.is_none()
                && variable.initializer.is_some_and(|value| has_effects(self.program, value))
            {
                self.variable(id)?;
            }
        }
        Ok(())
    }

    /// The variable that an amplification shader hands to its mesh shaders.
    pub(super) fn payload(&mut self, value: ExpressionId) -> Result<Value> {
        let place = self.place(value)?;
        if let Kind::Memory(address) = &place.kind
            && let Some(variable) = address.root.variable().filter(|_| address.path.is_empty())
            && matches!(self.storage(&place), Some(ir::Storage::Shared | ir::Storage::Payload))
        {
            self.builder.module.variables[variable].storage = ir::Storage::Payload;
            return Ok(address.root);
        }
        let (leaves, data) = (self.read(&place)?, self.anatomy.data(&mut self.builder.module.data, place.ty));
        let copy = self.builder.module.add_variable("payload", data, ir::Storage::Payload);
        self.write(&Place::memory(place.ty, copy, false), &leaves)?;
        Ok(copy.into())
    }
}
