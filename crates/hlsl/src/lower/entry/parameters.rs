//! What each parameter of an entry point is to its stage.

use prismc_base::{Model, Result, Stage};
use prismc_ir::{self as ir, Builtin, Primitive, Rate, Values, Varying};

use super::super::places::{Kind, Place, Vertex};
use super::super::{Lowering, error};
use super::semantics::{Boundary, Standing};
use super::settings::{INPUT_PRIMITIVES, stream_primitive};
use super::signature::{Declaration, Site};
use super::{Element, MOST_STREAMS, Reading};
use crate::tree::{
    ArrayRole, Contents, Direction, FunctionId, Modifiers, Object, ObjectKind, Scalar, Shape, Type, TypeId,
    VariableId,
};

const MOST_CONTROL_POINTS: u32 = 32;

/// Where a parameter's first value comes from, and where its last goes.
pub(super) enum Role {
    Uniform,
    /// The parameter is another name for this place.
    Alias(Place),
    Copied {
        input: Option<Place>,
        output: Option<Place>,
    },
}

/// An entry point whose varyings are declared.
pub(super) struct Plan {
    pub(super) function: FunctionId,
    pub(super) parameters: Vec<Role>,
    pub(super) result: Option<Place>,
}

/// The boundaries of a function's plain inputs, and of its outputs if it may have any.
pub(super) fn boundaries(stage: Stage) -> (Boundary, Option<Boundary>) {
    match stage {
        Stage::Vertex => (Boundary::VERTEX_IN, Some(Boundary::VERTEX_OUT)),
        Stage::Hull => (Boundary::HULL_IN, Some(Boundary::HULL_OUT)),
        Stage::Domain => (Boundary::DOMAIN_IN, Some(Boundary::DOMAIN_OUT)),
        Stage::Geometry => (Boundary::GEOMETRY_IN, None),
        Stage::Pixel => (Boundary::PIXEL_IN, Some(Boundary::PIXEL_OUT)),
        Stage::Compute | Stage::Amplification | Stage::Mesh => (Boundary::COMPUTE_IN, None),
    }
}

impl Lowering<'_> {
    pub(super) fn plan(
        &mut self,
        id: FunctionId,
        (inputs, outputs): (Boundary, Option<Boundary>),
    ) -> Result<Plan> {
        let function = &self.program[id];
        self.interface.patches = Default::default();
        let parameters = self.program[function.parameters].iter();
        // FXC lists the return value before the parameters that are outputs.
        let declaration = Declaration {
            name: function.name,
            semantic: function.semantic,
            modifiers: function.modifiers,
            vulkan: function.vulkan,
            span: function.span,
        };
        let has_result = function.return_type != TypeId::VOID;
        let result =
            has_result.then(|| self.output(function.return_type, &declaration, outputs)).transpose()?;
        let parameters =
            parameters.map(|&parameter| self.role(parameter, inputs, outputs)).collect::<Result<_>>()?;
        Ok(Plan { function: id, parameters, result })
    }

    fn role(&mut self, id: VariableId, inputs: Boundary, outputs: Option<Boundary>) -> Result<Role> {
        let (variable, direction) = (&self.program[id], self.program[id].direction());
        let (ty, modifiers, span) = (variable.ty, variable.modifiers, variable.span);
        let declaration = Declaration {
            name: variable.name,
            semantic: variable.semantic,
            modifiers,
            vulkan: variable.vulkan,
            span,
        };
        let stage = self.dialect.profile.stage;
        let primitive = INPUT_PRIMITIVES.iter().find(|row| modifiers.contains(row.0));
        if primitive.is_some() && stage != Stage::Geometry {
            return Err(error(3514, span, "only a geometry shader has an input primitive"));
        }
        let types = &self.program.types;
        if self.follows_dxil()
            && (self.is_uniform_parameter(id) || types.contents(ty).contains(Contents::RESOURCES))
        {
            return Err(error(3502, span, "from model 6 on, a uniform must be a global"));
        }
        let input = match types.get(ty) {
            _ if direction == Direction::In && self.is_uniform_parameter(id) => return Ok(Role::Uniform),
            _ if stage == Stage::Geometry
                && types.contents(ty) == Contents::STREAMS
                && types.components(ty) == 1 =>
            {
                let is_wrapped = types.object(types.innermost(ty)).is_none();
                if is_wrapped && self.is_strict() && self.dialect.profile.model < Model(5, 0) {
                    return Err(error(3514, span, "a stream in a struct needs model 5"));
                }
                if direction != Direction::InOut && self.is_strict() {
                    return Err(error(3514, span, "a stream must be `inout`"));
                }
                return self.stream(ty, &declaration).map(Role::Alias);
            }
            _ if stage == Stage::Mesh && modifiers.intersects(Modifiers::MESH) => {
                return self.mesh_parameter(id, &declaration).map(Role::Alias);
            }
            Type::Array { role: role @ (ArrayRole::InputPatch | ArrayRole::OutputPatch), .. } => {
                let patch = self.patch(ty, role, &declaration, inputs)?;
                if primitive.is_some_and(|row| row.2 != self.builder.module.settings.input_vertices) {
                    return Err(error(3514, span, "the patch doesn't fit the shader's input primitive"));
                }
                Some(patch)
            }
            Type::Array { length: Some(length), .. } if let Some(&(_, primitive, count)) = primitive => {
                let settings = &mut self.builder.module.settings;
                if length != count || *settings.input_primitive.get_or_insert(primitive) != primitive {
                    return Err(error(3514, span, "the array doesn't fit the shader's input primitive"));
                }
                settings.input_vertices = length;
                Some(self.arrayed(ty, &declaration, Boundary::GEOMETRY_VERTICES)?)
            }
            _ if direction == Direction::Out => None,
            _ => {
                Some(self.varying_place(ty, &declaration, Site { boundary: inputs, length: 0, stream: 0 })?)
            }
        };
        let output =
            (direction != Direction::In).then(|| self.output(ty, &declaration, outputs)).transpose()?;
        Ok(Role::Copied { input, output })
    }

    fn varying_place(&mut self, ty: TypeId, declaration: &Declaration, site: Site) -> Result<Place> {
        let first = self.declare_varyings(ty, declaration, site)?;
        Ok(Place::new(ty, Kind::Varying { first, vertex: Vertex::Only }))
    }

    fn output(&mut self, ty: TypeId, declaration: &Declaration, boundary: Option<Boundary>) -> Result<Place> {
        let Some(boundary) = boundary else {
            let message = format!(
                "a {} shader returns nothing, and has no `out` parameters",
                self.dialect.profile.stage.name()
            );
            return Err(error(3503, declaration.span, message));
        };
        let length = self.builder.module.settings.output_vertices;
        self.varying_place(ty, declaration, Site { boundary, length, stream: 0 })
    }

    /// An array with an element for each vertex or primitive.
    fn arrayed(&mut self, ty: TypeId, declaration: &Declaration, boundary: Boundary) -> Result<Place> {
        let Type::Array { element, length: Some(length), .. } = self.program.types.get(ty) else {
            return Err(error(3514, declaration.span, "this parameter must be an array"));
        };
        let first = self.declare_varyings(element, declaration, Site { boundary, length, stream: 0 })?;
        Ok(Place::new(ty, Kind::Varying { first, vertex: Vertex::Each }))
    }

    fn patch(
        &mut self,
        ty: TypeId,
        role: ArrayRole,
        declaration: &Declaration,
        inputs: Boundary,
    ) -> Result<Place> {
        let boundary = match (role, inputs) {
            (ArrayRole::InputPatch, Boundary::HULL_IN | Boundary::PATCH_IN) => Boundary::HULL_POINTS,
            (ArrayRole::InputPatch, Boundary::GEOMETRY_IN) => {
                if self.is_strict() && self.dialect.profile.model < Model(5, 0) {
                    return Err(error(3514, declaration.span, "a patch in a geometry shader needs model 5"));
                }
                Boundary::GEOMETRY_VERTICES
            }
            (ArrayRole::OutputPatch, Boundary::PATCH_IN) => Boundary::HULL_OUT,
            (ArrayRole::OutputPatch, Boundary::DOMAIN_IN) => Boundary::DOMAIN_POINTS,
            (ArrayRole::InputPatch, Boundary::DOMAIN_IN) if !self.dialect.refuses_as_fxc() => {
                Boundary::DOMAIN_POINTS
            }
            _ => {
                return Err(error(3514, declaration.span, format!("this function can't take an `{role:?}`")));
            }
        };
        let length = if let Type::Array { length: Some(length), .. } = self.program.types.get(ty) {
            length
        } else {
            0
        };
        let is_repeated = std::mem::replace(&mut self.interface.patches[role as usize], true);
        if length > MOST_CONTROL_POINTS || is_repeated && self.is_strict() {
            let message =
                format!("a function has one `{role:?}`, of at most {MOST_CONTROL_POINTS} control points");
            return Err(error(3577, declaration.span, message));
        }
        let declared = self.interface.elements.len();
        let is_known = self.interface.elements.iter().any(|element| element.site.boundary == boundary);
        self.interface.reads_control_points = boundary == Boundary::HULL_OUT;
        let place = self.arrayed(ty, declaration, boundary)?;
        let is_output = std::mem::take(&mut self.interface.reads_control_points);
        if let Some(new) =
            self.interface.elements.get(declared).filter(|_| is_output || is_known && self.is_strict())
        {
            return Err(error(3577, new.span, "the entry point's control points don't have this"));
        }
        if is_output {
            return Ok(place);
        }
        let settings = &mut self.builder.module.settings;
        if ![0, length].contains(&std::mem::replace(&mut settings.input_vertices, length)) {
            return Err(error(3577, declaration.span, "the patches that come in differ in size"));
        }
        settings.input_primitive = (boundary == Boundary::GEOMETRY_VERTICES).then_some(Primitive::Patch);
        Ok(place)
    }

    /// `ty` is a stream, or holds nothing but one.
    fn stream(&mut self, ty: TypeId, declaration: &Declaration) -> Result<Place> {
        let types = &self.program.types;
        let Some(Object { kind: ObjectKind::Stream(topology), element, .. }) =
            types.flatten(ty).find_map(|part| types.object(part))
        else {
            unreachable!("it holds a stream")
        };
        let stream = self.interface.streams.len() as u32;
        let most = if self.dialect.profile.model < Model(5, 0) { 1 } else { MOST_STREAMS };
        let settings = &mut self.builder.module.settings;
        settings.output_primitive.get_or_insert(stream_primitive(topology));
        settings.streams = (stream + 1).min(most) as u8;
        // One too many is refused only where it is used.
        let site = Site { boundary: Boundary::GEOMETRY_OUT, length: 0, stream: stream as u8 };
        let place = match stream < most {
            true => self.varying_place(element, declaration, site)?,
            false => Place::new(element, Kind::Value(Values::new())),
        };
        self.interface.streams.push((topology, place));
        Ok(Place::new(ty, Kind::Value([self.builder.u32(stream)][..].into())))
    }

    fn mesh_parameter(&mut self, id: VariableId, declaration: &Declaration) -> Result<Place> {
        let (ty, modifiers) = (self.program[id].ty, declaration.modifiers);
        if modifiers.contains(Modifiers::PAYLOAD) {
            return Ok(self.allocate(id, ir::Storage::Payload));
        }
        let length = if let Type::Array { length: Some(length), .. } = self.program.types.get(ty) {
            length
        } else {
            0
        };
        let settings = &mut self.builder.module.settings;
        if modifiers.contains(Modifiers::VERTICES) {
            settings.output_vertices = length;
            return self.arrayed(ty, declaration, Boundary::MESH_VERTICES);
        }
        if ![0, length].contains(&std::mem::replace(&mut settings.output_primitives, length)) {
            return Err(error(3514, declaration.span, "the indices and the primitives differ in number"));
        }
        if modifiers.contains(Modifiers::PRIMITIVES) {
            return self.arrayed(ty, declaration, Boundary::MESH_PRIMITIVES);
        }
        self.mesh_indices(ty, length, declaration)
    }

    fn mesh_indices(&mut self, ty: TypeId, length: u32, declaration: &Declaration) -> Result<Place> {
        let module = &mut *self.builder.module;
        let corners = INPUT_PRIMITIVES.iter().find(|row| Some(row.1) == module.settings.output_primitive);
        let (lanes, span) = (corners.map_or(3, |row| row.2 as u8), declaration.span);
        let corners = TypeId::new(Scalar::Uint, Shape::lanes(lanes));
        if !matches!(self.program.types.get(ty), Type::Array { element, .. } if element == corners) {
            let message = format!(
                "the indices must be an array of `{}`",
                self.program.types.name(corners, self.interner)
            );
            return Err(error(3514, span, message));
        }
        let builtin = Builtin::PrimitiveIndices;
        let varying = Varying {
            builtin: Some(builtin),
            number: ir::Number::Uint,
            rate: Rate::Primitive,
            ..Varying::default()
        };
        let variable = module.variables.next_id();
        let site = Site { boundary: Boundary::MESH_PRIMITIVES, length, stream: 0 };
        let (first, standing) = (self.interface.varyings.len() as u32, Standing::Unlisted);
        self.interface.varyings.push((self.interface.elements.len(), Reading::Plain));
        self.add_element(
            Element {
                variable,
                site,
                scalar: Scalar::Uint,
                lanes,
                standing,
                starts_row: false,
                run: first,
                span,
            },
            varying,
        );
        Ok(Place::new(ty, Kind::Varying { first, vertex: Vertex::Each }))
    }
}
