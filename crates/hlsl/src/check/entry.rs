//! Finding the entry point, and reading its attributes.

use std::ops::RangeInclusive;

use prismc_base::{Diagnostic, Model, Span, Stage, Symbol};
use prismc_ir::Promise;

use super::scopes::{Callable, Entity, ScopeId};
use super::{Checked, Checker, Context};
use crate::list::List;
use crate::spelling::suggest;
use crate::syntax::Attribute;
use crate::tree::{
    Contents, Domain, Entry, ExpressionId, FunctionId, Modifiers, OutputTopology, Partitioning, Scalar,
    Shape, TypeId, Variable,
};

const DOMAINS: [(&str, Domain); 3] =
    [("isoline", Domain::Isoline), ("tri", Domain::Triangle), ("quad", Domain::Quad)];

const PARTITIONINGS: [(&str, Partitioning); 4] = [
    ("integer", Partitioning::Integer),
    ("pow2", Partitioning::PowerOfTwo),
    ("fractional_odd", Partitioning::FractionalOdd),
    ("fractional_even", Partitioning::FractionalEven),
];

const HULL_TOPOLOGIES: [(&str, OutputTopology); 4] = [
    ("point", OutputTopology::Point),
    ("line", OutputTopology::Line),
    ("triangle_cw", OutputTopology::TriangleClockwise),
    ("triangle_ccw", OutputTopology::TriangleCounterclockwise),
];

const MESH_TOPOLOGIES: [(&str, OutputTopology); 3] = [
    ("point", OutputTopology::Point),
    ("line", OutputTopology::Line),
    ("triangle", OutputTopology::Triangle),
];

impl<'a> Checker<'a> {
    pub(super) fn entry(&mut self, name: &str) -> Checked<Entry> {
        let function = self.defined_function(name, Span::NONE, "entry point")?;
        let is_inline = self.program[function].modifiers.contains(Modifiers::INLINE);
        self.refuse_if(
            is_inline && self.dialect.refuses_as_dxc(),
            3501,
            self.program[function].span,
            "an entry point can't be `inline`",
        )?;
        for index in 0..self.program[function].parameters.len() {
            let Variable { ty, modifiers, semantic, span, .. } =
                self.program[self.program[self.program[function].parameters][index]];
            let is_uniform = self.program.types.contents(ty).contains(Contents::RESOURCES)
                || (modifiers.contains(Modifiers::UNIFORM) && semantic.is_none());
            self.refuse_if(
                is_uniform && self.dialect.refuses_as_dxc(),
                3502,
                span,
                "an entry point of model 6 has no uniform parameters",
            )?;
        }
        let calls = self.graph.calls.len();
        let entry = self.within(Context::at(self.signatures[function].scope), |checker| {
            checker.entry_attributes(function)
        });
        self.graph.calls.truncate(calls);
        entry
    }

    /// The last function named `name` that has a body. The name may have namespaces.
    fn defined_function(&mut self, name: &str, span: Span, role: &str) -> Checked<FunctionId> {
        let mut entity = Some(Entity::Namespace(ScopeId::GLOBAL));
        for part in name.split("::") {
            let Some(Entity::Namespace(scope)) = entity.take() else { break };
            entity = self.scopes.member(scope, self.interner.intern(part));
        }
        if let Some(Entity::Functions(head)) = entity {
            let mut functions = self.scopes.overloads(head).filter_map(|callable| match callable {
                Callable::Function(id) => Some(id),
                Callable::Template(_) => None,
            });
            if let Some(id) = functions.find(|&id| self.program[id].body.is_some()) {
                return Ok(id);
            }
        }
        let error = Diagnostic::error(span, format!("the {role} `{name}` is not defined")).with_code(3501);
        let error =
            if span == Span::NONE { error.with_help("name the entry point with `-E`") } else { error };
        let defined = self.program.functions.values().filter(|function| function.body.is_some());
        let error = suggest(error, name, defined.map(|function| self.text(function.name)));
        Err(self.fail(error))
    }

    fn entry_attributes(&mut self, function: FunctionId) -> Checked<Entry> {
        let mut entry = Entry::new(function);
        match self.dialect.profile.stage {
            Stage::Compute | Stage::Amplification => self.thread_count(&mut entry)?,
            Stage::Mesh => {
                self.thread_count(&mut entry)?;
                entry.output_topology = Some(self.choice(function, "outputtopology", &MESH_TOPOLOGIES)?);
            }
            Stage::Geometry => {
                let count = self.required(function, "maxvertexcount")?;
                entry.max_vertex_count = Some(self.number_in(count, 1..=1024)?);
                entry.instances = self
                    .attribute(function, "instance")
                    .map(|count| self.number_in(count, 1..=32))
                    .transpose()?;
            }
            Stage::Hull => self.hull_attributes(&mut entry)?,
            Stage::Domain => entry.domain = Some(self.choice(function, "domain", &DOMAINS)?),
            Stage::Pixel => {
                entry.early_depth_stencil = self.attribute(function, "earlydepthstencil").is_some();
                entry.post_depth_coverage = self.attribute(function, "post_depth_coverage").is_some();
                let is_made = |promise: &Promise| self.attribute(function, promise.name()).is_some();
                entry.promises = Promise::ALL.iter().copied().filter(is_made).collect();
            }
            Stage::Vertex => {}
        }
        if let Some(attribute) = self.attribute(function, "WaveSize") {
            let sizes = &self.syntax[attribute.arguments];
            let size = |checker: &mut Self, index| {
                checker.number_in(
                    &Attribute {
                        arguments: attribute.arguments.slice(index, sizes.len().min(1)),
                        ..*attribute
                    },
                    4..=128,
                )
            };
            entry.wave_size = Some((size(self, 0)?, size(self, usize::from(sizes.len() > 1))?));
        }
        if let Some(attribute) = self.attribute(function, "clipplanes") {
            entry.clip_planes = self.clip_planes(attribute)?;
        }
        if let Some(attribute) = self.attribute(function, "RootSignature") {
            let text = self.string(attribute)?;
            entry.root_signature = Some((self.text(text).into(), attribute.name.span));
        }
        Ok(entry)
    }

    pub(super) fn attribute(&self, function: FunctionId, name: &str) -> Option<&'a Attribute> {
        self.syntax[self.signatures[function].attributes]
            .iter()
            .find(|attribute| self.is_attribute(attribute, name))
    }

    fn required(&mut self, function: FunctionId, name: &str) -> Checked<&'a Attribute> {
        self.attribute(function, name).ok_or_else(|| {
            let message =
                format!("a {} shader needs the attribute `{name}`", self.dialect.profile.stage.name());
            self.error(3514, self.program[function].span, message)
        })
    }

    fn number_in(&mut self, attribute: &Attribute, range: RangeInclusive<u32>) -> Checked<u32> {
        let number = self.number(attribute)?;
        if range.contains(&number) {
            return Ok(number);
        }
        let message =
            format!("`{}` must be from {} to {}", self.text(attribute.name.text), range.start(), range.end());
        Err(self.error(3554, attribute.name.span, message))
    }

    fn choice<T: Copy>(&mut self, function: FunctionId, name: &str, choices: &[(&str, T)]) -> Checked<T> {
        let attribute = self.required(function, name)?;
        let text: Symbol = self.string(attribute)?;
        choices.iter().find(|choice| choice.0 == self.text(text)).map(|choice| choice.1).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|choice| format!("\"{}\"", choice.0)).collect();
            self.error(3554, attribute.name.span, format!("`{name}` takes one of {}", names.join(", ")))
        })
    }

    fn thread_count(&mut self, entry: &mut Entry) -> Checked<()> {
        let attribute = self.required(entry.function, "numthreads")?;
        let mut count = [0; 3];
        for (axis, &argument) in self.attribute_arguments(attribute, 3)?.iter().enumerate() {
            (count[axis], entry.thread_count_ids[axis]) = self.specializable_number(argument)?;
        }
        entry.thread_count = Some(count);
        let (most, deepest) = match self.dialect.profile {
            profile if profile.model < Model(5, 0) => (768, 1),
            profile if profile.stage == Stage::Compute => (1024, 64),
            _ => (128, 128),
        };
        let total = count.iter().fold(1u32, |total, &count| total.saturating_mul(count));
        if (1..=most).contains(&total) && count[2] <= deepest {
            return Ok(());
        }
        let message =
            format!("a group has 1 to {most} threads in this profile, and at most {deepest} along z");
        Err(self.error(3554, attribute.name.span, message))
    }

    fn hull_attributes(&mut self, entry: &mut Entry) -> Checked<()> {
        let function = entry.function;
        let domain = self.choice(function, "domain", &DOMAINS)?;
        let topology = self.choice(function, "outputtopology", &HULL_TOPOLOGIES)?;
        if topology != OutputTopology::Point
            && (topology == OutputTopology::Line) != (domain == Domain::Isoline)
        {
            let span = self.required(function, "outputtopology")?.name.span;
            return Err(self.error(3554, span, "this topology doesn't fit the domain"));
        }
        (entry.domain, entry.output_topology) = (Some(domain), Some(topology));
        entry.partitioning = Some(self.choice(function, "partitioning", &PARTITIONINGS)?);
        let count = self.required(function, "outputcontrolpoints")?;
        entry.output_control_points = Some(self.number_in(count, u32::from(!self.dialect.is_fxc())..=32)?);

        let attribute = self.required(function, "patchconstantfunc")?;
        let name = self.string(attribute).map(|name| self.text(name).to_owned())?;
        let patch_constants = self.defined_function(&name, attribute.name.span, "patch constant function")?;
        if patch_constants == function {
            return Err(self.error(
                3554,
                attribute.name.span,
                "the entry point can't be its own patch constant function",
            ));
        }
        entry.patch_constant_function = Some(patch_constants);

        if let Some(attribute) = self.attribute(function, "maxtessfactor") {
            let argument = self.attribute_arguments(attribute, 1)?[0];
            let factor = self.value_of_type(argument, TypeId::FLOAT)?;
            let factor = self.evaluate_attribute(factor.id).map(|factor| factor.float() as f32);
            entry.max_tessellation_factor = factor.filter(|factor| (1.0..=64.0).contains(factor));
            if entry.max_tessellation_factor.is_none() {
                return Err(self.error(
                    3554,
                    attribute.name.span,
                    "`maxtessfactor` must be a constant from 1 to 64",
                ));
            }
        }
        Ok(())
    }

    fn clip_planes(&mut self, attribute: &Attribute) -> Checked<List<ExpressionId>> {
        if attribute.arguments.len() > 6 {
            return Err(self.error(3554, attribute.name.span, "`clipplanes` takes at most six planes"));
        }
        let plane = TypeId::new(Scalar::Float, Shape::Vector(4));
        let planes = self.syntax[attribute.arguments]
            .iter()
            .map(|&argument| Ok(self.value_of_type(argument, plane)?.id));
        let planes = planes.collect::<Checked<Vec<_>>>()?;
        Ok(self.program.operands.add(planes))
    }
}
