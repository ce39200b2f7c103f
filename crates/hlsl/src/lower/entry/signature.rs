//! From an entry point's parameters to one IR variable for each semantic.

use prismc_base::{Diagnostic, Limit, Model, Result, Span, Symbol};
use prismc_ir::{self as ir, Builtin, Data, Interpolation, Packing, Rate, Sampling, Varying};

use super::super::anatomy::{Extent, number, stored, value_type, vectors};
use super::super::{Lowering, error};
use super::semantics::{self, Boundary, Meaning, Numbers, Standing, System};
use super::{Element, NO_ELEMENT, Reading};
use crate::tree::{Contents, Modifiers, Numeric, Scalar, Semantic, Type, TypeId, VulkanId};

const VARYINGS: Limit = Limit::new("inputs and outputs", 1024);

/// A parameter, a field or a return value, with what it inherits from those around it.
#[derive(Clone, Copy)]
pub(super) struct Declaration {
    pub(super) name: Symbol,
    pub(super) semantic: Option<Semantic>,
    pub(super) modifiers: Modifiers,
    pub(super) vulkan: Option<VulkanId>,
    pub(super) span: Span,
}

/// Where the varyings of one parameter stand.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub(super) boundary: Boundary,
    /// How many vertices or primitives there are, at an arrayed boundary.
    pub(super) length: u32,
    pub(super) stream: u8,
}

/// One vector of a declaration.
#[derive(Clone, Copy)]
struct Vector {
    scalar: Scalar,
    lanes: u8,
    /// How many vectors of the declaration stand before it.
    offset: u32,
    /// As in [`Element`].
    starts_row: bool,
    run: u32,
}

impl Lowering<'_> {
    /// Declares the varyings of a value, and returns the first's number.
    pub(super) fn declare_varyings(
        &mut self,
        ty: TypeId,
        declaration: &Declaration,
        site: Site,
    ) -> Result<u32> {
        let first = self.interface.varyings.len();
        VARYINGS.check(first + self.anatomy.extent(ty).varyings as usize, declaration.span)?;
        self.declare_parts(ty, declaration, site, 0, 0, 0)?;
        Ok(first as u32)
    }

    /// `offset` counts the vectors before this part under its semantic. `repeat` says which element
    /// of the enclosing arrays it is in, for a field that has a semantic of its own. The same part of their
    /// first element stands `distance` varyings before it.
    fn declare_parts(
        &mut self,
        ty: TypeId,
        outer: &Declaration,
        site: Site,
        offset: u32,
        repeat: u32,
        distance: u32,
    ) -> Result<()> {
        let types = &self.program.types;
        match (types.numeric(types.innermost(ty)), types.get(ty)) {
            _ if types.components(ty) == 0 => {}
            _ if types.contents(ty) == Contents::RESOURCES && !Boundary::OUTPUTS.contains(site.boundary) => {}
            (Some(Numeric { scalar, shape }), _) => {
                let Extent { varyings: rows, has_array, .. } = self.anatomy.extent(ty);
                let (first, as_fxc) =
                    (self.interface.varyings.len() as u32, self.dialect.profile.model < Model(6, 0));
                for row in 0..rows {
                    // FXC places each element of an array by itself. A vector of 64-bit numbers may take two registers.
                    let starts_row = as_fxc && has_array;
                    let run = match () {
                        _ if starts_row || scalar.bits() == 64 => first + row,
                        _ if as_fxc => first,
                        _ => first - distance,
                    };
                    let vector =
                        Vector { scalar, lanes: vectors(shape).1, offset: offset + row, starts_row, run };
                    self.declare_vector(outer, site, vector)?;
                }
            }
            (_, Type::Array { element, length: Some(length), .. }) => {
                let each = self.anatomy.extent(element).varyings;
                let first = self.interface.varyings.len();
                for index in 0..length {
                    let distance = distance + (self.interface.varyings.len() - first) as u32;
                    self.declare_parts(
                        element,
                        outer,
                        site,
                        offset + index * each,
                        repeat * length + index,
                        distance,
                    )?;
                }
            }
            (_, Type::Struct(id)) => {
                let first = self.interface.elements.len();
                for (index, field) in types[id].fields.iter().enumerate() {
                    let offset = match outer.semantic {
                        Some(_) => offset + self.anatomy.before_field(id, index).varyings,
                        None => repeat * self.anatomy.extent(field.ty).varyings,
                    };
                    let inner = Declaration {
                        name: field.name,
                        semantic: outer.semantic.or(field.semantic),
                        modifiers: self.inherit(outer.modifiers, field.modifiers),
                        vulkan: if outer.semantic.is_some() { outer.vulkan } else { field.vulkan },
                        span: field.span,
                    };
                    self.declare_parts(field.ty, &inner, site, offset, repeat, distance)?;
                }
                let is_aligned = self.follows_fxc();
                self.interface
                    .elements
                    .get_mut(first)
                    .into_iter()
                    .for_each(|first| first.starts_row |= is_aligned);
            }
            _ => {
                let message = format!("a `{}` can't pass between stages", types.name(ty, self.interner));
                return Err(error(3502, outer.span, message));
            }
        }
        Ok(())
    }

    /// Where both say how to interpolate, FXC combines them, and DXC obeys the inner declaration.
    fn inherit(&self, outer: Modifiers, inner: Modifiers) -> Modifiers {
        let overrides = !self.dialect.is_fxc() && inner.intersects(Modifiers::INTERPOLATION);
        inner | if overrides { outer - Modifiers::INTERPOLATION } else { outer }
    }

    fn declare_vector(&mut self, declaration: &Declaration, site: Site, vector: Vector) -> Result<()> {
        if self
            .program
            .vulkan(declaration.vulkan)
            .builtin
            .is_some_and(|name| self.text(name) == "HelperInvocation")
        {
            self.interface.varyings.push((NO_ELEMENT, Reading::Plain));
            return match site.boundary {
                Boundary::PIXEL_IN => Ok(()),
                _ => Err(error(4502, declaration.span, "`HelperInvocation` is an input of pixel shaders")),
            };
        }
        let (mut varying, standing, reading) = self.describe_varying(declaration, site, vector)?;
        let is_whole = |semantic: Semantic| self.text(semantic.text) == varying.semantic;
        varying.omits_index = varying.index == 0 && declaration.semantic.is_some_and(is_whole);
        let is_truth = matches!(varying.builtin, Some(Builtin::FrontFace | Builtin::CullPrimitive));
        let scalar = match reading {
            Reading::Facing => Scalar::Bool,
            _ if is_truth => vector.scalar,
            _ => stored(vector.scalar),
        };
        let span = declaration.semantic.map_or(declaration.span, |semantic| semantic.span);
        let Vector { lanes, starts_row, run, .. } = vector;
        let variable = self.builder.module.variables.next_id();
        let element = Element { variable, site, scalar, lanes, standing, starts_row, run, span };
        let found = self.find_element(&varying, site);
        self.interface.varyings.push((found.unwrap_or(self.interface.elements.len()), reading));
        if let Some(found) = found {
            return self.repeat_element(found, &element, &varying);
        }
        self.add_element(element, varying);
        Ok(())
    }

    /// The distance from one of `[clipplanes]`. Returns its varying's number.
    pub(super) fn declare_clip_distance(&mut self, index: u32, site: Site, span: Span) -> Result<u32> {
        let builtin = Some(Builtin::ClipDistance);
        let varying = Varying { semantic: "SV_ClipDistance".into(), index, builtin, ..Varying::default() };
        if self.find_element(&varying, site).is_some() {
            return Err(error(4503, span, "a shader with `clipplanes` can't write `SV_ClipDistance` itself"));
        }
        let variable = self.builder.module.variables.next_id();
        let run = self.interface.varyings.len() as u32;
        self.interface.varyings.push((self.interface.elements.len(), Reading::Plain));
        let (scalar, standing) = (Scalar::Float, Standing::Packed);
        self.add_element(
            Element { variable, site, scalar, lanes: 1, standing, starts_row: false, run, span },
            varying,
        );
        Ok(run)
    }

    /// The element names the variable that this adds.
    pub(super) fn add_element(&mut self, element: Element, varying: Varying) {
        let is_output = Boundary::OUTPUTS.contains(element.site.boundary);
        let name = match varying.builtin.filter(|_| varying.semantic.is_empty()) {
            Some(builtin) => builtin.name().into(),
            None => format!(
                "{}.{}{}",
                if is_output { "out" } else { "in" },
                varying.semantic.to_ascii_uppercase(),
                varying.index
            ),
        };
        let storage = if is_output { ir::Storage::Output } else { ir::Storage::Input }(Box::new(varying));
        let data = self.element_data(&element);
        self.builder.module.variables.push(ir::Variable {
            name,
            data,
            storage,
            position: element.span.start,
        });
        self.interface.elements.push(element);
    }

    fn element_data(&mut self, element: &Element) -> ir::DataId {
        let table = &mut self.builder.module.data;
        let leaf = table.intern(Data::Leaf {
            ty: value_type(element.scalar, element.lanes),
            signed: element.scalar.is_signed(),
        });
        if Boundary::ARRAYED.contains(element.site.boundary) {
            table.array(leaf, element.site.length)
        } else {
            leaf
        }
    }

    fn find_element(&self, wanted: &Varying, site: Site) -> Option<usize> {
        // Both functions of a hull shader have one set of inputs.
        let hull = Boundary::HULL_IN | Boundary::PATCH_IN;
        self.interface.elements.iter().position(|element| {
            let known = self.builder.module.variables[element.variable].varying().expect("it is a varying");
            (element.site.boundary == site.boundary || hull.contains(element.site.boundary | site.boundary))
                && (element.site.stream, known.index, known.builtin)
                    == (site.stream, wanted.index, wanted.builtin)
                && (known.builtin.is_some() || known.semantic.eq_ignore_ascii_case(&wanted.semantic))
        })
    }

    /// An input may be declared twice. So may a control point, which the patch constants read.
    fn repeat_element(&mut self, found: usize, again: &Element, varying: &Varying) -> Result<()> {
        let is_dxils = self.follows_dxil();
        let is_strict = self.is_strict() && self.dialect.profile.model >= Model(4, 0);
        let (known, name) =
            (&mut self.interface.elements[found], format!("{}{}", varying.semantic, varying.index));
        let is_read = !Boundary::OUTPUTS.contains(again.site.boundary) || self.interface.reads_control_points;
        let same_kind =
            known.scalar.is_float() == again.scalar.is_float() && known.scalar.bits() == again.scalar.bits();
        let (code, complaint) = match () {
            _ if !is_read => (4503, "is an output twice"),
            _ if is_strict
                && is_dxils
                && !(Boundary::ARRAYED | Boundary::HULL_IN | Boundary::PATCH_IN)
                    .contains(again.site.boundary) =>
            {
                (4574, "is an input twice")
            }
            _ if is_strict && (!same_kind || known.lanes != again.lanes) => {
                (3536, "is declared again with another type")
            }
            _ if known.site.length != again.site.length => {
                (4574, "is declared again for another number of vertices")
            }
            _ => {
                known.lanes = known.lanes.max(again.lanes);
                let known = known.clone();
                self.builder.module.variables[known.variable].data = self.element_data(&known);
                return Ok(());
            }
        };
        Err(error(code, again.span, format!("`{name}` {complaint}"))
            .with_label(known.span, "first declared here"))
    }

    fn describe_varying(
        &self,
        declaration: &Declaration,
        site: Site,
        vector: Vector,
    ) -> Result<(Varying, Standing, Reading)> {
        let Declaration { modifiers, vulkan, span, .. } = *declaration;
        let vulkan = self.program.vulkan(vulkan);
        let mut varying = Varying {
            number: number(vector.scalar),
            rate: match site.boundary {
                Boundary::MESH_PRIMITIVES => Rate::Primitive,
                boundary if Boundary::ARRAYED.contains(boundary) => Rate::Vertex,
                boundary if Boundary::PATCH.contains(boundary) => Rate::Patch,
                _ => Rate::Invocation,
            },
            stream: site.stream,
            location: vulkan.location.map(|row| Packing { row: row.saturating_add(vector.offset), lane: 0 }),
            blend_index: vulkan.index,
            ..Varying::default()
        };
        if (Boundary::BETWEEN | Boundary::MESH_PRIMITIVES).contains(site.boundary) {
            (varying.interpolation, varying.sampling) = interpolation(modifiers, vector.scalar);
        }
        let (mut standing, mut reading) = (Standing::Packed, Reading::Plain);
        if let Some(name) = vulkan.builtin.map(|name| self.text(name)) {
            let unsupported =
                || Diagnostic::unsupported(span, format!("the built-in `{name}` is not supported"));
            varying.builtin = Some(semantics::vulkan_builtin(name).ok_or_else(unsupported)?);
            return Ok((varying, Standing::Unlisted, reading));
        }
        let Some(semantic) = declaration.semantic else {
            let (code, role) =
                if Boundary::OUTPUTS.contains(site.boundary) { (3503, "output") } else { (3502, "input") };
            return Err(error(
                code,
                span,
                format!("the {role} `{}` needs a semantic", self.text(declaration.name)),
            ));
        };
        let mut text = self.text(semantic.text);
        if let Some(plain) = semantics::without_centroid(text).filter(|_| self.follows_fxc()) {
            text = plain;
            if Boundary::BETWEEN.contains(site.boundary) {
                varying.sampling = interpolation(modifiers | Modifiers::CENTROID, vector.scalar).1;
            }
        }
        let (mut name, index) = semantics::split(text);
        varying.index = index.saturating_add(vector.offset);
        let is_old = self.dialect.profile.model < Model(4, 0);
        let refuse = |complaint: &str| {
            Err(error(4502, semantic.span, format!("`{}` {complaint}", self.text(semantic.text))))
        };
        let system =
            match semantics::meaning(name, varying.index, site.boundary, self.dialect, self.is_strict()) {
                Meaning::User
                    if is_old
                        && site.boundary == Boundary::VERTEX_OUT
                        && name.eq_ignore_ascii_case("PSIZE") =>
                {
                    varying.builtin =
                        Some(Builtin::PointSize).filter(|_| varying.index == 0 && vector.lanes == 1);
                    None
                }
                Meaning::User => None,
                Meaning::System(system) if !is_old => Some(system),
                Meaning::System(system) | Meaning::Legacy(system) => {
                    reading = match system.builtin {
                        Builtin::FrontFace if vector.scalar != Scalar::Bool => Reading::Facing,
                        Builtin::Position if is_old && site.boundary == Boundary::PIXEL_IN => {
                            Reading::PixelCorner
                        }
                        _ => Reading::Plain,
                    };
                    name = if is_old { name } else { system.name };
                    Some(system)
                }
                Meaning::Misplaced if Boundary::OUTPUTS.contains(site.boundary) => {
                    return refuse("can't be an output here");
                }
                Meaning::Misplaced => return refuse("can't be an input here"),
                Meaning::Unknown => return refuse("is not a system value"),
            };
        if let Some(system) = system {
            if let Some(complaint) = self
                .misfit(system, varying.index, vector, site.boundary)
                .filter(|_| reading != Reading::Facing)
            {
                return refuse(&complaint);
            }
            (varying.builtin, standing) = (Some(system.builtin), system.standing);
            varying.invariant = system.builtin == Builtin::Position && modifiers.contains(Modifiers::PRECISE);
            if (system.builtin, site.boundary) == (Builtin::Position, Boundary::PIXEL_IN) {
                varying.interpolation = Interpolation::NoPerspective;
            }
        }
        match standing {
            Standing::Unlisted => varying.rate = Rate::Invocation,
            _ => varying.semantic = name.into(),
        }
        Ok((varying, standing, reading))
    }

    /// What is wrong with the index or the type of a system value.
    fn misfit(&self, system: &System, index: u32, vector: Vector, boundary: Boundary) -> Option<String> {
        let is_strict = self.is_strict() && self.dialect.profile.model >= Model(4, 0);
        let needs_all = system.builtin == Builtin::Position && (is_strict || boundary != Boundary::PIXEL_IN);
        Some(match system.numbers {
            _ if index > system.last_index => format!("has no index above {}", system.last_index),
            _ if vector.lanes > system.lanes => {
                format!("has at most {} of a vector's components", system.lanes)
            }
            _ if needs_all && vector.lanes < system.lanes => "needs all four components".into(),
            _ if vector.scalar.bits() > 32 => "can't have 64 bits".into(),
            Numbers::Float if is_strict && !vector.scalar.is_float() => "must be a float".into(),
            Numbers::Integer if is_strict && vector.scalar.is_float() => "must be an integer".into(),
            _ => return None,
        })
    }
}

fn interpolation(modifiers: Modifiers, scalar: Scalar) -> (Interpolation, Sampling) {
    if modifiers.contains(Modifiers::NO_INTERPOLATION) || !scalar.is_float() || scalar == Scalar::Double {
        return (Interpolation::Flat, Sampling::Center);
    }
    let sampling = match modifiers {
        _ if modifiers.contains(Modifiers::SAMPLE) => Sampling::Sample,
        _ if modifiers.contains(Modifiers::CENTROID) => Sampling::Centroid,
        _ => Sampling::Center,
    };
    let is_linear = modifiers.contains(Modifiers::NO_PERSPECTIVE);
    (if is_linear { Interpolation::NoPerspective } else { Interpolation::Perspective }, sampling)
}
