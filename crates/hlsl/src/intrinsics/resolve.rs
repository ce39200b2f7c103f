//! Which overload a call means, and at which types.
//!
//! FXC and DXC agree on nearly all of this. A scalar argument is repeated to fit. Vectors and matrices
//! are cut to the smallest among them, and never mix. `T` is the highest-ranking scalar among the
//! arguments that aren't literals.

use smallvec::SmallVec;

use super::row::Class;
use super::signature::{Base, Form, Parameter, Pattern, Size};
use super::{Operand, Overloads, Resolution};
use crate::Dialect;
use crate::tree::{
    Contents, Direction, IntrinsicId, Numeric, Object, ObjectKind, Scalar, Shape, Type, TypeId, Types,
};

/// The components of a `RayDesc`.
const RAY_COMPONENTS: usize = 8;

impl Overloads {
    /// A method's object is its first argument. `template` is the `T` of `Load<T>`.
    pub(crate) fn resolve(
        &self,
        arguments: &[Operand],
        template: Option<TypeId>,
        types: &Types,
        dialect: &Dialect,
    ) -> Option<Resolution> {
        let first_match = |is_lenient| {
            let fresh = Deduction { template, is_lenient, ..Deduction::new(self.object, types, dialect) };
            self.rows.iter().find_map(|&id| fresh.clone().resolve(id, arguments))
        };
        first_match(false).or_else(|| (!dialect.is_limited()).then(|| first_match(true))?)
    }

    /// Each overload as text, for a call that matches none.
    pub(crate) fn candidates(&self) -> impl Iterator<Item = String> {
        self.rows.iter().map(|id| {
            let signature = &id.row().signature;
            let parameters = signature.parameters(self.object).map(|parameter| {
                let direction = parameter.direction.prefix();
                let ty = spell(parameter.pattern, self.object);
                let text = format!("{direction}{ty} {}", signature.name_of(parameter));
                if parameter.is_optional { format!("[{text}]") } else { text }
            });
            let parameters: Vec<_> = parameters.chain(signature.is_variadic.then(|| "...".into())).collect();
            format!("{} {}({})", spell(signature.result, self.object), signature.name, parameters.join(", "))
        })
    }
}

fn spell(pattern: Pattern, object: Option<Object>) -> String {
    let size = |size| match size {
        Size::Variable(variable) => ["R", "C", "N"][usize::from(variable)].to_owned(),
        _ => known_size(size, object).to_string(),
    };
    let base = pattern.base.name();
    match pattern.form {
        Form::Scalar => base.into(),
        Form::Common if pattern.base == Base::Common => base.into(),
        Form::Common => format!("{base}N"),
        Form::Vector(length) => format!("{base}{}", size(length)),
        Form::Matrix(rows, columns) => format!("{base}{}x{}", size(rows), size(columns)),
    }
}

/// A size that doesn't depend on the arguments.
fn known_size(size: Size, object: Option<Object>) -> u8 {
    match (size, object.map(|object| object.kind)) {
        (Size::Fixed(size), _) => size,
        (Size::Axes, Some(ObjectKind::Texture(dimension, _))) => dimension.axes(),
        (Size::Coordinates, Some(ObjectKind::Texture(dimension, _))) => dimension.coordinates(),
        (Size::Location, Some(ObjectKind::Texture(dimension, _))) => dimension.coordinates() + 1,
        _ => unreachable!("only the methods of textures have sizes that depend on the object"),
    }
}

/// What the arguments so far say about the variables of one signature.
#[derive(Clone)]
struct Deduction<'a> {
    object: Option<Object>,
    types: &'a Types,
    dialect: &'a Dialect,
    template: Option<TypeId>,
    /// Whether a vector may be cut to a scalar, which Microsoft's compilers refuse.
    is_lenient: bool,
    /// The scalar of an atomic's destination, which is `T` whatever the others are.
    destination: Option<Scalar>,
    strong: Option<Scalar>,
    weak: Option<Scalar>,
    shape: Shape,
    sizes: [Option<u8>; 3],
    /// `Data` or `Any`.
    whole: Option<TypeId>,
}

impl<'a> Deduction<'a> {
    fn new(object: Option<Object>, types: &'a Types, dialect: &'a Dialect) -> Self {
        Self {
            object,
            types,
            dialect,
            template: None,
            is_lenient: false,
            destination: None,
            strong: None,
            weak: None,
            shape: Shape::Scalar,
            sizes: [None; 3],
            whole: None,
        }
    }

    fn resolve(mut self, intrinsic: IntrinsicId, arguments: &[Operand]) -> Option<Resolution> {
        let row = intrinsic.row();
        let (receiver, arguments) = arguments.split_at(row.is_method().into());
        let parameters = row.signature.parameters(self.object);
        let has_data = || {
            let mut patterns = parameters.clone().map(|parameter| parameter.pattern);
            row.signature.result.base == Base::Data || patterns.any(|pattern| pattern.base == Base::Data)
        };
        if self.template.is_some() && !has_data() {
            return None;
        }
        self.whole = self.template;

        let mut remaining = parameters.clone();
        for argument in arguments {
            match remaining.next() {
                Some(parameter) => self.deduce(parameter, argument)?,
                None if row.signature.is_variadic => break,
                None => return None,
            }
        }
        if remaining.next().is_some_and(|parameter| !parameter.is_optional) {
            return None;
        }

        let scalar = self.common_scalar(row.class)?;
        let mut passed: SmallVec<_> = receiver.iter().map(|object| (object.ty, Direction::In)).collect();
        let mut parameters = parameters;
        for argument in arguments {
            passed.push(match parameters.next() {
                Some(parameter) => {
                    (self.instantiate(parameter.pattern, scalar, argument.ty)?, parameter.direction)
                }
                None => (argument.ty, Direction::In),
            });
        }
        let result = self.instantiate(row.signature.result, scalar, TypeId::VOID)?;
        Some(Resolution { intrinsic, parameters: passed, result })
    }

    /// Gives nothing if the argument doesn't fit.
    fn deduce(&mut self, parameter: &Parameter, argument: &Operand) -> Option<()> {
        let fits = match parameter.pattern.base {
            Base::Void | Base::Element => true,
            Base::Data | Base::Any => {
                self.whole.get_or_insert(argument.ty);
                argument.ty != TypeId::VOID
            }
            Base::Object(wanted) => match (wanted, self.types.object(argument.ty)?.kind) {
                (ObjectKind::Sampler(wanted), ObjectKind::Sampler(given)) => {
                    wanted.is_none() || given.is_none() || wanted == given
                }
                (_, given) => wanted == given,
            },
            Base::RayDescription => {
                matches!(self.types.get(argument.ty), Type::Struct(_))
                    && self.types.components(argument.ty) == RAY_COMPONENTS
                    && self.types.flatten(argument.ty).all(|component| component == TypeId::FLOAT)
            }
            Base::Scalar(_) | Base::Common | Base::Texel => {
                let Numeric { scalar, shape } = self.types.numeric(argument.ty)?;
                if parameter.pattern.base == Base::Common {
                    self.deduce_scalar(parameter.direction, scalar, argument.is_weak);
                }
                self.deduce_shape(parameter, shape)
            }
        };
        fits.then_some(())
    }

    fn deduce_scalar(&mut self, direction: Direction, scalar: Scalar, is_weak: bool) {
        match direction {
            Direction::In if is_weak => self.weak = self.weak.max(Some(scalar)),
            Direction::In => self.strong = Some(self.strong.map_or(scalar, |other| scalar.common(other))),
            Direction::InOut => self.destination = Some(scalar),
            Direction::Out => {}
        }
    }

    fn deduce_shape(&mut self, parameter: &Parameter, shape: Shape) -> bool {
        match (parameter.pattern.form, shape) {
            (_, Shape::Scalar) => true,
            (Form::Scalar, _) => {
                let may_cut = self.is_lenient && parameter.direction == Direction::In;
                let is_destination = parameter.direction == Direction::InOut;
                may_cut
                    || !(is_destination && self.dialect.is_limited())
                        && shape.count() == 1
                        && (self.object.is_some() || !self.is_overloaded_on_shape(parameter))
            }
            (Form::Vector(size), Shape::Vector(length)) => self.deduce_size(size, length),
            (Form::Matrix(wanted_rows, wanted_columns), Shape::Matrix { rows, columns, .. }) => {
                self.deduce_size(wanted_rows, rows) && self.deduce_size(wanted_columns, columns)
            }
            (Form::Common, _)
                if self.shape == Shape::Scalar || self.shape.is_matrix() == shape.is_matrix() =>
            {
                let least = |size: fn(Shape) -> u8| match self.shape {
                    Shape::Scalar => size(shape),
                    common => size(shape).min(size(common)),
                };
                let (rows, columns) = (least(Shape::rows), least(Shape::columns));
                self.shape =
                    if shape.is_matrix() { Shape::matrix(rows, columns) } else { Shape::Vector(columns) };
                true
            }
            _ => false,
        }
    }

    /// To `mul`, a `float1` is a vector, not a scalar.
    fn is_overloaded_on_shape(&self, parameter: &Parameter) -> bool {
        parameter.pattern.base == Base::Common && parameter.direction == Direction::In && !self.is_lenient
    }

    fn deduce_size(&mut self, size: Size, given: u8) -> bool {
        let Size::Variable(variable) = size else {
            return given >= known_size(size, self.object) || given == 1 && self.is_lenient;
        };
        let size = &mut self.sizes[usize::from(variable)];
        *size = Some(size.map_or(given, |size| size.min(given)));
        true
    }

    fn common_scalar(&self, class: Class) -> Option<Scalar> {
        let scalar = self.destination.unwrap_or(match (self.strong, self.weak) {
            (Some(strong), Some(weak)) if strong == Scalar::Bool || weak.is_float() && !strong.is_float() => {
                weak
            }
            (strong, weak) => strong.or(weak).unwrap_or(Scalar::Uint),
        });
        // FXC's atomics are unsigned if either the destination or the value is.
        let is_mixed = (self.destination, self.strong) == (Some(Scalar::Int), Some(Scalar::Uint));
        let scalar = if is_mixed && self.dialect.is_fxc() { Scalar::Uint } else { scalar };
        let is_full = !scalar.is_minimum_precision() && scalar != Scalar::Bool;
        let is_atomic = is_full && scalar.is_integer() && scalar.bits() >= 32;
        let only = |holds: bool| holds.then_some(scalar);
        let by_sign = |signed, unsigned| Some(if scalar.is_signed() { signed } else { unsigned });
        match class {
            Class::RealButHalf if scalar == Scalar::Half => Some(Scalar::Float),
            Class::RealButHalf => self.common_scalar(Class::Real),
            Class::Real if scalar == Scalar::Double => Some(Scalar::Float),
            Class::Real | Class::Floating if !scalar.is_float() => Some(Scalar::Float),
            Class::Number if scalar == Scalar::Bool => Some(Scalar::Float),
            Class::Integer if !scalar.is_integer() => Some(Scalar::Uint),
            Class::Every | Class::Real | Class::Floating | Class::Number | Class::Integer => Some(scalar),
            Class::Integer32 => by_sign(Scalar::Int, Scalar::Uint),
            Class::Integer64 => by_sign(Scalar::Int64, Scalar::Uint64),
            Class::Double if self.strong.is_none() => Some(Scalar::Double),
            Class::Double => only(scalar == Scalar::Double),
            Class::Bits16 if self.strong.is_none() && scalar.is_float() => Some(Scalar::Float16),
            Class::Bits16 if self.strong.is_none() => Some(Scalar::Uint16),
            Class::Bits16 => only(scalar.bits() == 16),
            Class::Bits32 if self.strong.is_none() && scalar.is_float() => Some(Scalar::Float),
            Class::Bits32 if self.strong.is_none() && scalar.bits() == 64 => Some(Scalar::Uint),
            Class::Bits32 => only(scalar.bits() == 32 && (is_full || self.is_lenient)),
            Class::Atomic => only(is_atomic),
            Class::Exchanged => only(is_atomic || scalar == Scalar::Float),
        }
    }

    /// The type of a parameter that is given an argument of type `given`, or of the result.
    fn instantiate(&self, pattern: Pattern, common: Scalar, given: TypeId) -> Option<TypeId> {
        let scalar = match pattern.base {
            Base::Void => return Some(TypeId::VOID),
            Base::Object(_) | Base::RayDescription => return Some(given),
            Base::Element => return Some(self.object?.element),
            Base::Data => return self.whole.filter(|&data| self.types.contents(data) == Contents::NUMBERS),
            Base::Any => return self.whole,
            Base::Scalar(scalar) => scalar,
            Base::Common => common,
            Base::Texel => self.types.numeric(self.types.flatten(self.object?.element).next()?)?.scalar,
        };
        let size = |size| match size {
            Size::Variable(variable) => self.sizes[usize::from(variable)].unwrap_or(1),
            _ => known_size(size, self.object),
        };
        let shape = match pattern.form {
            Form::Scalar => Shape::Scalar,
            Form::Vector(length @ Size::Variable(_)) => Shape::Vector(size(length)),
            Form::Vector(length) => Shape::lanes(size(length)),
            Form::Matrix(rows, columns) => Shape::matrix(size(rows), size(columns)),
            Form::Common => self.shape,
        };
        Some(TypeId::new(scalar, shape))
    }
}
