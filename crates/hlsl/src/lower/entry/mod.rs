//! The entry point. Its inputs are read from, and its outputs copied to, one variable per semantic.
//!
//! | Module | Its part |
//! |---|---|
//! | `settings`, `parameters` | What the attributes say; what each parameter is to the stage |
//! | `semantics`, `signature` | What a semantic means; the variables of a parameter |
//! | `packing`, `rules` | Their registers and locations; what a stage must declare |
//! | `varyings` | Loading and storing them |

mod packing;
mod parameters;
mod rules;
mod semantics;
mod settings;
mod signature;
mod varyings;

use prismc_base::{Result, Span};
use prismc_ir::{self as ir, Builtin, Op, Value, Values};

use super::Lowering;
use super::functions::Ending;
use super::places::Place;
use crate::tree::{Contents, Entry, ExpressionId, Scalar, Topology, Type};
use parameters::{Plan, Role};
use semantics::{Boundary, Standing};
use signature::Site;

const MOST_STREAMS: u32 = 4;
/// The element of `HelperInvocation`, which is an instruction and no variable.
const NO_ELEMENT: usize = usize::MAX;

#[derive(Default)]
pub(super) struct Interface {
    elements: Vec<Element>,
    /// For each vector of each parameter, its element. A `Kind::Varying` counts in this list.
    varyings: Vec<(usize, Reading)>,
    /// The vertex of each of a geometry shader's streams.
    streams: Vec<(Topology, Place)>,
    /// Each of `[clipplanes]`, and the varying that gets the distance from it.
    clip_planes: Vec<(ExpressionId, u32)>,
    /// The position that was stored last.
    position: Option<Value>,
    /// For each `ArrayRole`, whether the function being declared has such a patch.
    patches: [bool; 3],
    /// Whether the outputs being declared are a patch constant function's `OutputPatch`.
    reads_control_points: bool,
}

/// One variable of a signature.
#[derive(Clone)]
struct Element {
    variable: ir::VariableId,
    site: Site,
    scalar: Scalar,
    lanes: u8,
    standing: Standing,
    /// Whether it takes a new register.
    starts_row: bool,
    /// The number of the first varying of those that stand in a run of registers with it.
    run: u32,
    span: Span,
}

/// How an input's value comes from its variable.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    Plain,
    /// `VPOS`, where pixels have whole numbers.
    PixelCorner,
    /// `VFACE`, which is 1 or -1.
    Facing,
}

/// What an entry point copies when it returns.
pub(super) struct Outputs {
    result: Option<Place>,
    /// Each parameter, and its varyings.
    parameters: Vec<(Place, Place)>,
}

impl Lowering<'_> {
    pub(super) fn entry_points(&mut self, entry: &Entry) -> Result<()> {
        self.builder.module.settings = settings::from_attributes(entry);
        let main = self.plan(entry.function, parameters::boundaries(self.dialect.profile.stage))?;
        let patch = (Boundary::PATCH_IN, Some(Boundary::PATCH_OUT));
        let patch = entry.patch_constant_function.map(|function| self.plan(function, patch)).transpose()?;
        self.declare_clip_planes(entry)?;
        packing::pack(self.builder.module, &self.interface.elements);
        if self.options.sequential_locations {
            packing::number_locations(self.builder.module, &self.interface.elements);
        }
        self.check_interface(entry)?;

        self.keep_effectful_statics()?;
        self.entry_point(main, self.builder.module.entry)?;
        if let Some(plan) = patch {
            let id = self.builder.module.functions.push(ir::Function::default());
            self.builder.module.patch_constants = Some(id);
            self.entry_point(plan, id)?;
        }
        Ok(())
    }

    fn entry_point(&mut self, plan: Plan, id: ir::FunctionId) -> Result<()> {
        let function = &self.program[plan.function];
        self.builder.position = function.span.start;
        self.call_prologue();
        let mut outputs = Outputs { result: plan.result, parameters: Vec::new() };
        for (&parameter, role) in self.program[function.parameters].iter().zip(plan.parameters) {
            let (input, output) = match role {
                Role::Alias(place) => {
                    self.variables.locals.insert(parameter, place);
                    continue;
                }
                Role::Uniform => (Some(self.uniform(parameter)?), None),
                Role::Copied { input, output } => (input, output),
            };
            let has_resources =
                self.program.types.contents(self.program[parameter].ty).contains(Contents::RESOURCES);
            let place = match input {
                Some(input) if has_resources && !self.is_uniform_parameter(parameter) => {
                    let (resources, mut leaves) = (self.uniform(parameter)?, Values::new());
                    self.read_mixed(&input, &resources, &mut leaves)?;
                    self.bind(parameter, leaves)?
                }
                Some(input) if !self.survey.is_written(parameter) => {
                    self.variables.locals.insert(parameter, input.clone());
                    input
                }
                Some(input) => self.read(&input).and_then(|leaves| self.bind(parameter, leaves))?,
                None => self.fresh_local(parameter),
            };
            outputs.parameters.extend(output.map(|output| (place, output)));
        }
        self.body(plan.function, Ending::Entry(Box::new(outputs)))?;
        self.finish_function(id, self.text(function.name));
        Ok(())
    }

    /// Reads a parameter whose numbers are inputs, and whose resources are uniforms.
    fn read_mixed(&mut self, numbers: &Place, resources: &Place, leaves: &mut Values) -> Result<()> {
        let types = &self.program.types;
        match (types.contents(numbers.ty), types.get(numbers.ty)) {
            _ if types.components(numbers.ty) == 0 => {}
            (Contents::RESOURCES, _) => leaves.extend(self.read(resources)?),
            (contents, Type::Struct(id)) if contents != Contents::NUMBERS => {
                for index in 0..types[id].fields.len() {
                    let parts = [numbers, resources].map(|place| self.field(place, index));
                    self.read_mixed(&parts[0], &parts[1], leaves)?;
                }
            }
            (contents, Type::Array { length: Some(length), .. }) if contents != Contents::NUMBERS => {
                for index in 0..length {
                    let parts = [self.element_at(numbers, index)?, self.element_at(resources, index)?];
                    self.read_mixed(&parts[0], &parts[1], leaves)?;
                }
            }
            _ => leaves.extend(self.read(numbers)?),
        }
        Ok(())
    }

    pub(super) fn store_outputs(&mut self, outputs: &Outputs, result: &[Value]) -> Result<()> {
        if let Some(place) = &outputs.result {
            self.write(place, result)?;
        }
        for (parameter, varyings) in &outputs.parameters {
            let leaves = self.read(parameter)?;
            self.write(varyings, &leaves)?;
        }
        self.store_clip_distances()
    }

    fn declare_clip_planes(&mut self, entry: &Entry) -> Result<()> {
        let Some(position) = self.builtin_element(Builtin::Position, Boundary::RASTERIZED).cloned() else {
            return Ok(());
        };
        for (&plane, index) in self.program[entry.clip_planes].iter().zip(0..) {
            let varying = self.declare_clip_distance(index, position.site, self.program[plane].span)?;
            self.interface.clip_planes.push((plane, varying));
        }
        Ok(())
    }

    fn store_clip_distances(&mut self) -> Result<()> {
        let Some(position) = self.interface.position.take() else { return Ok(()) };
        for (plane, varying) in self.interface.clip_planes.clone() {
            let plane = self.leaf(plane)?;
            let distance = self.builder.binary(Op::Dot, position, plane);
            self.store_varying(varying, super::places::Vertex::Only, distance, Scalar::Float, 1);
        }
        Ok(())
    }

    fn varying(&self, element: &Element) -> &ir::Varying {
        self.builder.module.variables[element.variable].varying().expect("an element is a varying")
    }

    fn builtin_element(&self, builtin: Builtin, at: Boundary) -> Option<&Element> {
        let matches = |element: &&Element| {
            at.contains(element.site.boundary) && self.varying(element).builtin == Some(builtin)
        };
        self.interface.elements.iter().find(matches)
    }
}
