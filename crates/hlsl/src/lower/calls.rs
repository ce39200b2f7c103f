//! Calls, with arguments that are copied in and out.
//!
//! A callee that may store to its object, or see it change, has to work on the object itself, and an
//! array had better not be copied where nothing can tell. The IR has no pointers, so such calls are
//! inlined here, with the parameter as another name for the argument's place.

use prismc_base::Result;
use prismc_ir::{Storage, Value, Values};

use super::Lowering;
use super::functions::Ending;
use super::places::{Kind, Place};
use super::survey::{has_effects, root};
use crate::tree::{
    Argument, Contents, Direction, ExpressionId, ExpressionKind, FunctionId, Reshape, Type, TypeId,
    VariableId,
};

/// Inlining recurses, so deeper calls copy their arguments.
const DEEPEST_INLINED: usize = 48;

enum Passed {
    /// The parameter's first value, and where its last goes.
    Copy(Values, Option<Place>),
    Alias(Place),
}

impl Lowering<'_> {
    pub(super) fn call(&mut self, id: FunctionId, arguments: &[Argument]) -> Result<Values> {
        let can_inline = self.program[id].body.is_some()
            && self.depth < DEEPEST_INLINED
            && self.functions.active.iter().all(|active| active.0 != id);
        let mut passed = Vec::with_capacity(arguments.len());
        passed.resize_with(arguments.len(), || Passed::Copy(Values::new(), None));
        let (order, mut changing) = (self.argument_order(arguments, self.program[id].has_this), None);
        for index in (0..arguments.len()).map(|step| order.at(step)) {
            let Argument { value, passed: ty, direction } = arguments[index];
            let is_exposed = index == 0 && self.exposes_object(id, arguments);
            if direction == Direction::In && !is_exposed && !(can_inline && self.anatomy.extent(ty).has_array)
            {
                passed[index] = Passed::Copy(self.argument(id, value)?, None);
                continue;
            }
            match self.place(value)? {
                place if is_exposed && self.is_writable(&place) => changing = Some(place),
                place => passed[index] = self.pass(id, arguments, index, place, can_inline)?,
            }
        }
        if let Some(object) = changing {
            passed[0] = self.pass(id, arguments, 0, object, can_inline)?;
        }
        self.copy_shared_locals(arguments, &mut passed, self.program[id].has_this)?;
        match passed.iter().any(|passed| matches!(passed, Passed::Alias(_))) {
            true => self.inline(id, passed),
            false => self.invoke(id, passed),
        }
    }

    /// An object that is passed as an interface is known by it only until the callee returns, unless that keeps it.
    fn argument(&mut self, callee: FunctionId, value: ExpressionId) -> Result<Values> {
        match self.program[value].kind {
            ExpressionKind::Convert { operand, reshape: Reshape::Interface }
                if (!self.program[callee].changes_memory || self.is_local(root(self.program, operand)))
                    && !self.may_keep_interface(callee) =>
            {
                self.evaluate_as(operand, self.program[value].ty)
            }
            _ => self.evaluate(value),
        }
    }

    #[cold]
    fn may_keep_interface(&self, id: FunctionId) -> bool {
        let (program, function) = (self.program, &self.program[id]);
        let holds = |ty| program.types.contents(ty).contains(Contents::INTERFACES);
        let gives = |&id: &VariableId| program[id].direction() != Direction::In && holds(program[id].ty);
        holds(function.return_type)
            || program[function.parameters].iter().any(gives)
            || function.changes_memory && self.survey.assigns_interface(program, None)
    }

    /// Whether a method only reads its object, which the other arguments or the call itself may change.
    /// Microsoft's compilers pass every object by reference.
    fn exposes_object(&self, id: FunctionId, arguments: &[Argument]) -> bool {
        let function = &self.program[id];
        function.has_this
            && arguments[0].direction == Direction::In
            && (function.changes_memory || self.have_effects(&arguments[1..]))
    }

    fn have_effects(&self, arguments: &[Argument]) -> bool {
        arguments.iter().any(|argument| has_effects(self.program, argument.value))
    }

    fn is_writable(&self, place: &Place) -> bool {
        match self.storage(place) {
            Some(Storage::Resource(resource)) => resource.writable,
            storage => matches!(
                storage,
                Some(Storage::Local | Storage::Private | Storage::Shared | Storage::Payload)
            ),
        }
    }

    #[inline(never)]
    fn pass(
        &mut self,
        id: FunctionId,
        arguments: &[Argument],
        index: usize,
        place: Place,
        can_inline: bool,
    ) -> Result<Passed> {
        let Argument { passed, direction, .. } = arguments[index];
        let has_array = self.anatomy.extent(passed).has_array;
        let parameter = self.program[self.program[id].parameters][index];
        let is_object = index == 0 && self.program[id].has_this;
        let sees_changes = self.program[id].changes_memory
            && self.is_writable(&place)
            && self.storage(&place) != Some(&Storage::Local);
        let is_private = matches!(self.storage(&place), Some(Storage::Local | Storage::Private));
        let is_alias = match (&place.kind, self.storage(&place), direction) {
            _ if !can_inline => false,
            (_, _, Direction::In) if self.survey.is_written(parameter) => false,
            _ if is_object && (direction != Direction::In || sees_changes) => true,
            _ if !has_array || place.ty != passed => false,
            (_, Some(Storage::Local), _) => !self.have_effects(&arguments[index + 1..]),
            (Kind::Uniform { .. } | Kind::Varying { .. }, ..) | (_, Some(Storage::Table(_)), _) => true,
            (_, Some(Storage::Resource(resource)), Direction::In) => !resource.writable,
            // Other threads may work on the rest of the array, so it can't be copied back whole.
            (_, Some(Storage::Shared | Storage::Payload), direction) => direction != Direction::In,
            _ => false,
        };
        if is_alias {
            return self.cast(place, passed).map(Passed::Alias);
        }
        // What a callee leaves unset in an `out` parameter keeps its value, where that costs nothing.
        if direction == Direction::Out && !(is_private && place.ty == passed) {
            return Ok(Passed::Copy(self.undefined(passed)?, Some(place)));
        }
        self.copy_in(place, &arguments[index])
    }

    fn copy_in(&mut self, place: Place, argument: &Argument) -> Result<Passed> {
        let leaves = self.read(&place)?;
        let leaves = self.convert(&leaves, place.ty, argument.passed)?;
        Ok(Passed::Copy(leaves, (argument.direction != Direction::In).then_some(place)))
    }

    /// Copies after all where a callee could reach one local by two names, and store to it.
    fn copy_shared_locals(
        &mut self,
        arguments: &[Argument],
        passed: &mut [Passed],
        has_this: bool,
    ) -> Result<()> {
        for index in usize::from(has_this && arguments[0].direction != Direction::In)..passed.len() {
            let Passed::Alias(place) = &passed[index] else { continue };
            let clashes = |other: usize| {
                let (Passed::Alias(found) | Passed::Copy(_, Some(found))) = &passed[other] else {
                    return false;
                };
                let stores = [index, other].iter().any(|&at| arguments[at].direction != Direction::In);
                other != index && stores && found.root() == place.root()
            };
            if self.storage(place) == Some(&Storage::Local) && (0..passed.len()).any(clashes) {
                passed[index] = self.copy_in(place.clone(), &arguments[index])?;
            }
        }
        Ok(())
    }

    fn invoke(&mut self, id: FunctionId, passed: Vec<Passed>) -> Result<Values> {
        let (function, callee) = (&self.program[id], self.request_function(id)?);
        let mut operands = smallvec::SmallVec::<[Value; 16]>::new();
        for passed in &passed {
            if let Passed::Copy(leaves, _) = passed {
                operands.extend_from_slice(leaves);
            }
        }
        self.builder.call(callee, &operands);
        let value = self.results(function.return_type)?;
        let mut outputs = Vec::new();
        for (&parameter, passed) in self.program[function.parameters].iter().zip(passed) {
            if self.program[parameter].direction() != Direction::In {
                outputs.push((self.results(self.program[parameter].ty)?, parameter, passed));
            }
        }
        for (leaves, parameter, passed) in outputs {
            if let Passed::Copy(_, Some(place)) = passed {
                self.copy_out(place, self.program[parameter].ty, &leaves)?;
            }
        }
        Ok(value)
    }

    fn inline(&mut self, id: FunctionId, passed: Vec<Passed>) -> Result<Values> {
        let (function, position) = (&self.program[id], self.builder.position);
        let mut outputs = Vec::new();
        for (&parameter, passed) in self.program[function.parameters].iter().zip(passed) {
            match passed {
                Passed::Alias(place) => drop(self.variables.locals.insert(parameter, place)),
                Passed::Copy(leaves, target) => {
                    let place = self.bind(parameter, leaves)?;
                    outputs.extend(target.map(|target| (place, target)));
                }
            }
        }
        let label = self.builder.begin_block();
        self.body(id, Ending::Exit(label))?;
        self.builder.end();
        self.builder.position = position;
        let value = self.results(function.return_type)?;
        for (parameter, target) in outputs {
            let leaves = self.read(&parameter)?;
            self.copy_out(target, parameter.ty, &leaves)?;
        }
        Ok(value)
    }

    /// Stores a parameter's last value to its argument, which may be of another type.
    pub(super) fn copy_out(&mut self, target: Place, ty: TypeId, leaves: &[Value]) -> Result<()> {
        let types = &self.program.types;
        if matches!(types.get(ty), Type::Interface(_)) || !self.derives(target.ty, ty) {
            let leaves = self.convert(leaves, ty, target.ty)?;
            return self.write(&target, &leaves);
        }
        let base = self.cast(target, ty)?;
        self.write(&base, leaves)
    }
}
