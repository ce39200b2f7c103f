//! Interfaces that the application binds, as specialization constants.
//!
//! Each has a constant that picks one of its *instances*: the uniforms whose class implements it, in
//! the order of declaration, and then the classes that have no data.

use prismc_base::{Diagnostic, Result};
use prismc_ir::{self as ir, Values};

use super::super::Lowering;
use super::super::places::{Kind, Place};
use crate::tree::{Contents, Program, Storage, Type, TypeId, VariableId};

/// Whether a variable is an interface or an array of them.
pub(in super::super) fn is_interface(program: &Program, id: VariableId) -> bool {
    matches!(program.types.get(program.types.innermost(program[id].ty)), Type::Interface(_))
}

impl Lowering<'_> {
    /// Gives an interface its constants. Their ids follow those that the source chose.
    pub(super) fn declare_linkage(&mut self, id: VariableId) -> Result<()> {
        let (program, variable) = (self.program, &self.program[id]);
        let count = program.types.components(variable.ty);
        self.budget.spend(count, variable.span)?;
        let chosen = program.variables.values().filter_map(|variable| match variable.storage {
            Storage::Specialization(number) => Some(number.saturating_add(1)),
            _ => None,
        });
        let first = self.uniforms.next_linkage.get_or_insert_with(|| chosen.max().unwrap_or(0));
        let numbers = *first..first.saturating_add(count as u32);
        *first = numbers.end;
        let (default, data) = (self.builder.u32(0), self.builder.module.data.leaf(ir::Type::I32));
        for (number, element) in numbers.zip(0..) {
            let name = self.text(variable.name);
            let name = if count > 1 { format!("{name}[{element}]") } else { name.into() };
            self.builder.module.add_variable(name, data, ir::Storage::Specialization { id: number, default });
        }
        Ok(())
    }

    /// The value of the interface whose first constant is `first`.
    pub(super) fn linked(&mut self, id: VariableId, first: ir::VariableId) -> Result<Place> {
        let (types, variable) = (&self.program.types, &self.program[id]);
        let interface = types.innermost(variable.ty);
        let options = self.instances(interface)?;
        if !self.options.class_linkage || options.is_empty() {
            let reason = if options.is_empty() {
                "no uniform is an instance of it"
            } else {
                "only SPIR-V can have it"
            };
            let message =
                format!("class linkage is not supported for `{}`: {reason}", self.text(variable.name));
            return Err(Diagnostic::unsupported(variable.span, message));
        }
        let mut leaves = Values::new();
        for element in 0..types.components(variable.ty) as u32 {
            let index = self.builder.load(ir::Type::I32, ir::VariableId(first.0 + element), &[]);
            leaves
                .extend(self.read(&Place::new(interface, Kind::Choice { index, options: options.clone() }))?);
        }
        Ok(Place::new(variable.ty, Kind::Value(leaves)))
    }

    fn instances(&mut self, interface: TypeId) -> Result<Vec<Place>> {
        let (program, types) = (self.program, &self.program.types);
        let implements = |class: TypeId| match (types.get(class), types.get(interface)) {
            (Type::Struct(id), Type::Interface(wanted)) => {
                types[id].interfaces.contains(&wanted)
                    && !types.contents(class).contains(Contents::INTERFACES)
            }
            _ => false,
        };
        let mut instances = Vec::new();
        for (id, variable) in program.variables.iter() {
            if matches!(variable.storage, Storage::Uniform(_)) && implements(types.innermost(variable.ty)) {
                let place = self.uniform(id)?;
                self.add_elements(place, &mut instances)?;
            }
        }
        let empty =
            self.survey.classes.iter().filter(|&&class| implements(class) && types.components(class) == 0);
        instances.extend(empty.map(|&class| Place::new(class, Kind::Value(Values::new()))));
        instances.into_iter().map(|instance| self.cast(instance, interface)).collect()
    }

    fn add_elements(&mut self, place: Place, elements: &mut Vec<Place>) -> Result<()> {
        self.budget.spend(1, self.builder.position)?;
        let Type::Array { length, .. } = self.program.types.get(place.ty) else {
            elements.push(place);
            return Ok(());
        };
        (0..length.unwrap_or(0)).try_for_each(|index| {
            let element = self.element_at(&place, index)?;
            self.add_elements(element, elements)
        })
    }
}
