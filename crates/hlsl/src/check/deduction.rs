//! The values of template parameters: given, deduced from types, or by default.
//!
//! Deduction only proposes values. Whether they fit is found out by checking the declaration with them.

use prismc_base::Span;
use smallvec::SmallVec;

use super::overloads::Request;
use super::scopes::{Callable, Entity, ScopeId};
use super::templates::{Generic, TemplateId, Value, Values};
use super::{Checked, Checker, Context};
use crate::Reported;
use crate::list::List;
use crate::syntax::{
    self, Attribute, ExpressionKind, Literal, Parameter, Path, Qualifier, TemplateArgument,
    TemplateParameter, TypeKind,
};
use crate::tree::{ArrayRole, FunctionId, Numeric, Shape, Type, TypeId};
use crate::vocabulary::{BuiltinType, Word};

/// A whole type says more than any pattern of it.
const DETAIL_OF_A_WHOLE_TYPE: usize = 8;

/// One for each parameter.
type Partial = SmallVec<[Option<Value>; 2]>;

struct Deduction<'a> {
    parameters: &'a [TemplateParameter],
    scope: ScopeId,
    values: Partial,
    /// How many were given, and so aren't deduced.
    given: usize,
    /// Whether a value gives way to an earlier one, as that of a weak literal does.
    yields: bool,
    has_conflict: bool,
    /// How much of the types the declaration spells out.
    detail: usize,
}

impl Deduction<'_> {
    /// Returns whether `path` is a parameter.
    fn propose(&mut self, path: &Path, value: Value) -> bool {
        let index = self.parameters.iter().position(|parameter| parameter.name.text == path.name.text);
        let Some(index) = index.filter(|_| path.qualifier == Qualifier::None && path.arguments.is_none())
        else {
            return false;
        };
        self.detail += usize::from(self.values[index].is_some() && index >= self.given);
        self.has_conflict |=
            *self.values[index].get_or_insert(value) != value && index >= self.given && !self.yields;
        true
    }
}

impl<'a> Checker<'a> {
    /// The arguments in angle brackets, if they are of the kinds that `parameters` take.
    pub(super) fn given_values(
        &mut self,
        parameters: List<TemplateParameter>,
        arguments: Option<List<TemplateArgument>>,
    ) -> Checked<Option<Partial>> {
        let (parameters, arguments) = (&self.syntax[parameters], &self.syntax[arguments.unwrap_or_default()]);
        if arguments.len() > parameters.len() {
            return Ok(None);
        }
        let mut values = Partial::new();
        for (parameter, &argument) in parameters.iter().zip(arguments) {
            values.push(Some(self.template_value(parameter, argument)?));
        }
        values.resize(parameters.len(), None);
        Ok(Some(values))
    }

    fn template_value(
        &mut self,
        parameter: &TemplateParameter,
        argument: TemplateArgument,
    ) -> Checked<Value> {
        match parameter.ty {
            None if parameter.is_template => self.template_named(argument).map(Value::Template),
            Some(_) => Ok(Value::Integer(self.value_argument(argument)?.0)),
            None => Ok(Value::Type(self.type_argument(argument)?.ty)),
        }
    }

    fn template_named(&mut self, argument: TemplateArgument) -> Checked<TemplateId> {
        let (path, span) = match argument {
            TemplateArgument::Type(ty) if let TypeKind::Named(path) = self.syntax[ty].kind => {
                (Some(path), self.syntax[ty].span)
            }
            TemplateArgument::Type(ty) => (None, self.syntax[ty].span),
            TemplateArgument::Value(value) => (None, self.syntax[value].span),
        };
        match path.map(|path| self.find(&path)).transpose()?.flatten() {
            Some(Entity::Template(template)) => Ok(template),
            _ => Err(self.modern_error(span, "expected the name of a template")),
        }
    }

    /// Fills in default arguments. There is no result if a parameter is left without a value.
    pub(super) fn complete_values(
        &mut self,
        template: TemplateId,
        partial: Partial,
    ) -> Checked<Option<Values>> {
        if let Some(values) = partial.iter().copied().collect() {
            return Ok(Some(values));
        }
        let template = &self.templates.list[template];
        let (parameters, scope, mut values) = (template.first.parameters, template.scope, Values::new());
        let scope = self.scopes.add_layer(scope);
        let context = Context { is_tentative: self.context.is_tentative, ..self.context_at(scope) };
        for (parameter, value) in self.syntax[parameters].iter().zip(partial) {
            let value = match (value, parameter.default) {
                (Some(value), _) => value,
                (None, Some(default)) => {
                    self.within(context, |checker| checker.template_value(parameter, default))?
                }
                (None, None) => return Ok(None),
            };
            self.bind_one(scope, parameter, value)?;
            values.push(value);
        }
        Ok(Some(values))
    }

    /// Runs `check` for whether it succeeds. Only a limit is an error.
    fn tentatively<T>(
        &mut self,
        context: Context,
        check: impl FnOnce(&mut Self) -> Checked<Option<T>>,
    ) -> Checked<Option<T>> {
        let result = self.within(Context { is_tentative: true, ..context }, check);
        if self.is_past_limit { Err(Reported) } else { Ok(result.ok().flatten()) }
    }

    fn deduction(&self, generic: Generic, scope: ScopeId, values: Partial) -> Deduction<'a> {
        let given = values.iter().flatten().count();
        Deduction {
            parameters: &self.syntax[generic.parameters],
            scope,
            values,
            given,
            yields: false,
            has_conflict: false,
            detail: 0,
        }
    }

    /// The instance for a call, and a number that is lower for a more specialized template.
    pub(super) fn function_instance(
        &mut self,
        template: TemplateId,
        request: &Request,
    ) -> Checked<Option<(FunctionId, usize)>> {
        let arguments: SmallVec<[_; 4]> =
            request.arguments.iter().map(|argument| (argument.ty, argument.is_weak)).collect();
        self.tentatively(self.context, |checker| {
            checker.deduce_function(template, request.template, &arguments, request.name.span)
        })
    }

    fn deduce_function(
        &mut self,
        template: TemplateId,
        given: Option<List<TemplateArgument>>,
        arguments: &[(TypeId, bool)],
        span: Span,
    ) -> Checked<Option<(FunctionId, usize)>> {
        let (generic, scope) = (self.templates.list[template].first, self.templates.list[template].scope);
        let Some(given) = self.given_values(generic.parameters, given)? else { return Ok(None) };
        let (written, mut deduction) =
            (self.written_function(generic), self.deduction(generic, scope, given));
        for yields in [false, true] {
            deduction.yields = yields;
            for (parameter, &(ty, is_weak)) in
                self.syntax[self.syntax[written].parameters].iter().zip(arguments)
            {
                if is_weak == yields && ty != TypeId::VOID {
                    let ty = self.without_majority(ty);
                    self.deduce_array(parameter.ty, parameter.declarator.dimensions, ty, &mut deduction);
                }
            }
        }
        let values = self.complete_values(template, deduction.values)?;
        let Some(values) = values.filter(|_| !deduction.has_conflict) else { return Ok(None) };
        let generality = usize::MAX - deduction.detail;
        if let Some(&Entity::Functions(head)) = self.templates.instances.get(&(template, values.clone()))
            && let (Callable::Function(id), _) = self.scopes.split(head)
        {
            return Ok(Some((id, generality)));
        }
        let instantiation = Some(self.begin_instantiation(template, values.clone(), span)?);
        let (scope, attributes) =
            (self.bind(scope, generic.parameters, &values)?, self.syntax[generic.declaration].attributes);
        let id = self.within(
            Context { instantiation, is_tentative: true, ..self.context_at(scope) },
            |checker| {
                let function = checker.nested(4, span, |checker| checker.prototype(written, attributes))?;
                Ok(checker.add_function(function, written, attributes))
            },
        )?;
        let head = self.scopes.add_overload(Callable::Function(id), None);
        self.templates.instances.insert((template, values), Entity::Functions(head));
        Ok(Some((id, generality)))
    }

    /// `template<> float f<float>(float x) { … }` gives a body to an instance of one of `templates`.
    pub(super) fn specialize_function(
        &mut self,
        templates: &[TemplateId],
        written: syntax::FunctionId,
        attributes: List<Attribute>,
    ) -> Checked<()> {
        let (function, path) = (self.prototype(written, attributes)?, self.syntax[written].name);
        let arguments: Vec<_> = self.program[function.written_parameters()]
            .iter()
            .map(|&id| (self.program[id].ty, false))
            .collect();
        let mut instances = Vec::new();
        for &template in templates {
            let instance = self.tentatively(self.context, |checker| {
                checker.deduce_function(template, path.arguments, &arguments, path.name.span)
            })?;
            instances.extend(instance.filter(|&(id, _)| self.same_parameters(id, &function)));
        }
        let Some(&(id, _)) = instances.iter().min_by_key(|instance| instance.1) else {
            return Err(self.modern_error(path.name.span, "no template has this specialization"));
        };
        self.redeclare_function(id, function, written, attributes)?;
        self.define_when_complete(id);
        Ok(())
    }

    /// The declaration that an instance of a struct or a variable is made from, and the values of its parameters.
    pub(super) fn best_specialization(
        &mut self,
        template: TemplateId,
        values: &Values,
        span: Span,
    ) -> Checked<(Generic, Values)> {
        let (mut best, mut most) = ((self.templates.list[template].definition, values.clone()), None);
        for index in 0..self.templates.list[template].specializations.len() {
            self.expand(1, span)?;
            let generic = self.templates.list[template].specializations[index];
            let matched = self.tentatively(self.context, |checker| {
                checker.nested(4, span, |checker| checker.specialization(template, generic, values))
            })?;
            if let Some((bound, detail)) = matched.filter(|matched| Some(matched.1) >= most) {
                (best, most) = ((generic, bound), Some(detail));
            }
        }
        Ok(best)
    }

    fn specialization(
        &mut self,
        template: TemplateId,
        generic: Generic,
        values: &Values,
    ) -> Checked<Option<(Values, usize)>> {
        let (primary, scope) = (self.templates.list[template].first, self.templates.list[template].scope);
        let arguments = self.declared_path(generic.declaration).and_then(|path| path.arguments);
        let mut deduction =
            self.deduction(generic, scope, smallvec::smallvec![None; generic.parameters.len()]);
        self.deduce_arguments(arguments, values, &mut deduction);
        let Some(bound) = deduction.values.into_iter().collect::<Option<Values>>() else { return Ok(None) };
        let scope = self.bind(scope, generic.parameters, &bound)?;
        let spelt = self.within(Context { is_tentative: true, ..self.context_at(scope) }, |checker| {
            let given = checker.given_values(primary.parameters, arguments)?;
            given.map_or(Ok(None), |given| checker.complete_values(template, given))
        })?;
        let detail = if generic.parameters.is_empty() { usize::MAX } else { deduction.detail };
        Ok((spelt.as_ref() == Some(values)).then_some((bound, detail)))
    }

    fn deduce_arguments(
        &mut self,
        patterns: Option<List<TemplateArgument>>,
        values: &[Value],
        deduction: &mut Deduction,
    ) {
        for (&pattern, &value) in self.syntax[patterns.unwrap_or_default()].iter().zip(values) {
            match (pattern, value) {
                (TemplateArgument::Type(pattern), Value::Type(ty)) => {
                    self.deduce_array(pattern, self.syntax[pattern].dimensions, ty, deduction)
                }
                (TemplateArgument::Value(pattern), _) => self.deduce_value(pattern, value, deduction),
                _ => {}
            }
        }
    }

    fn deduce_value(&self, pattern: syntax::ExpressionId, value: Value, deduction: &mut Deduction) {
        let is_parameter = matches!(&self.syntax[pattern].kind, ExpressionKind::Name(path) if deduction.propose(path, value));
        deduction.detail += usize::from(!is_parameter);
    }

    fn deduce_array(
        &mut self,
        pattern: syntax::TypeId,
        dimensions: List<Option<syntax::ExpressionId>>,
        mut ty: TypeId,
        deduction: &mut Deduction,
    ) {
        for &dimension in &self.syntax[dimensions] {
            let Type::Array { element, length, .. } = self.program.types.get(ty) else { return };
            if let Some((pattern, length)) = dimension.zip(length) {
                self.deduce_value(pattern, Value::Integer(length.into()), deduction);
            }
            (ty, deduction.detail) = (element, deduction.detail + 1);
        }
        match &self.syntax[pattern].kind {
            TypeKind::Named(path) if deduction.propose(path, Value::Type(ty)) => {}
            TypeKind::Named(path) if path.arguments.is_some() => {
                deduction.detail += 1;
                let values = self.values_of(path, ty, deduction.scope);
                self.deduce_arguments(path.arguments, &values, deduction);
            }
            _ => deduction.detail += DETAIL_OF_A_WHOLE_TYPE,
        }
    }

    /// The arguments with which `path` spells `ty`. There are none if it can't.
    fn values_of(&mut self, path: &Path, ty: TypeId, scope: ScopeId) -> Vec<Value> {
        let count = |count: u32| Value::Integer(count.into());
        let entity = self
            .within(Context { is_tentative: true, ..self.context_at(scope) }, |checker| checker.find(path));
        let template = match entity {
            Ok(Some(Entity::Template(template))) => Some(template),
            Ok(Some(Entity::Type(specified))) => self.template_of(specified.ty),
            _ => None,
        };
        match (self.vocabulary.word(path.name.text, self.interner), self.program.types.get(ty)) {
            (_, Type::Struct(id)) if template.is_some() => {
                let lineage = self.program.types.lineage(id);
                let mut instances = lineage
                    .filter_map(|id| self.templates.structs.get(&id))
                    .map(|&id| &self.templates.instantiations[id]);
                instances
                    .find(|instance| Some(instance.template) == template)
                    .map_or(Vec::new(), |instance| instance.values.to_vec())
            }
            (Word::Type(builtin), Type::Numeric(Numeric { scalar, shape })) => {
                let element = Value::Type(TypeId::scalar(scalar));
                match (builtin, shape) {
                    (BuiltinType::Vector, Shape::Vector(length)) => vec![element, count(length.into())],
                    (BuiltinType::Matrix, Shape::Matrix { rows, columns, .. }) => {
                        vec![element, count(rows.into()), count(columns.into())]
                    }
                    _ => Vec::new(),
                }
            }
            (Word::Type(BuiltinType::Object(kind)), Type::Object(object)) if object.kind == kind => {
                match object.element {
                    TypeId::VOID => vec![count(object.count)],
                    element => vec![Value::Type(element), count(object.count)],
                }
            }
            (Word::Type(BuiltinType::Patch(wanted)), Type::Array { element, length: Some(length), role })
                if role == wanted && role != ArrayRole::Plain =>
            {
                vec![Value::Type(element), count(length)]
            }
            _ => Vec::new(),
        }
    }

    /// Whether two declarations of a function template have the same parameters, whatever they call them.
    pub(super) fn is_same_template(&self, left: Generic, right: Generic) -> bool {
        let generics = [left, right];
        let [first, second] =
            generics.map(|generic| &self.syntax[self.syntax[self.written_function(generic)].parameters]);
        let is_alike = |(first, second): (&Parameter, &Parameter)| {
            let [lengths, others] = [first, second].map(|it| &self.syntax[it.declarator.dimensions]);
            let differ = |pair: (&Option<_>, &Option<_>)| {
                pair.0.zip(*pair.1).is_some_and(|(left, right)| self.literals_differ(left, right))
            };
            self.are_spelt_alike([first.ty, second.ty], generics)
                && lengths.len() == others.len()
                && !lengths.iter().zip(others).any(differ)
        };
        left.parameters.len() == right.parameters.len()
            && first.len() == second.len()
            && first.iter().zip(second).all(is_alike)
    }

    /// Each of the two types stands in one of `generics`.
    fn are_spelt_alike(&self, types: [syntax::TypeId; 2], generics: [Generic; 2]) -> bool {
        let paths = match types.map(|ty| self.syntax[ty].kind) {
            [TypeKind::Named(left), TypeKind::Named(right)] => [left, right],
            kinds => return !kinds.iter().any(|kind| matches!(kind, TypeKind::Named(_))),
        };
        let [left, right] = [0, 1].map(|side| {
            let (name, parameters) = (paths[side].name.text, &self.syntax[generics[side].parameters]);
            parameters.iter().position(|parameter| parameter.name.text == name).ok_or(name)
        });
        let [arguments, others] = paths.map(|path| &self.syntax[path.arguments.unwrap_or_default()]);
        left == right
            && arguments.iter().zip(others).all(|pair| match pair {
                (&TemplateArgument::Type(left), &TemplateArgument::Type(right)) => {
                    self.are_spelt_alike([left, right], generics)
                }
                (&TemplateArgument::Value(left), &TemplateArgument::Value(right)) => {
                    !self.literals_differ(left, right)
                }
                _ => true,
            })
    }

    fn literals_differ(&self, left: syntax::ExpressionId, right: syntax::ExpressionId) -> bool {
        let [left, right] = [left, right].map(|id| match self.syntax[id].kind {
            ExpressionKind::Literal(Literal::Integer { value, .. }) => Some(value),
            _ => None,
        });
        left.zip(right).is_some_and(|(left, right)| left != right)
    }
}
