//! Signatures, parsed from text when prismc itself is compiled.
//!
//! ```text
//! T<*> lerp(T<*> x, T<*> y, T<*> s)
//! T<R> mul(T<R,C> a, T<C> b)
//! Element Load(int<location> location, int<axes> offset?, out uint status?)
//! ```
//!
//! A type is a [`Base`] and a [`Form`]. A parameter with a `?` may be left out with all that follow it.

use crate::tree::{Dimension, Direction, Object, ObjectKind, Scalar};

const MOST_PARAMETERS: usize = 9;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Signature {
    text: &'static str,
    pub name: &'static str,
    pub result: Pattern,
    /// Whether it ends with `...`, which takes any further arguments as they are.
    pub is_variadic: bool,
    count: u8,
    parameters: [Parameter; MOST_PARAMETERS],
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Parameter {
    pub pattern: Pattern,
    pub direction: Direction,
    pub is_optional: bool,
    /// Where its name stands in the text.
    name: (u8, u8),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Pattern {
    pub base: Base,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Base {
    Void,
    Scalar(Scalar),
    /// `T`: the scalar that the arguments have in common.
    Common,
    /// `texel`: the scalar of the object's element.
    Texel,
    /// `Element`: what stands in the object's angle brackets.
    Element,
    /// `Data`: the template argument, or else the type of the first such argument. All numbers.
    Data,
    /// `Any`: the type of the first such argument.
    Any,
    Object(ObjectKind),
    RayDescription,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Scalar,
    Vector(Size),
    Matrix(Size, Size),
    /// `<*>`: the shape that the arguments have in common.
    Common,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Size {
    Fixed(u8),
    /// `R`, `C` or `N`: the least that any argument has there.
    Variable(u8),
    /// The object's axes.
    Axes,
    /// Its axes and its layer.
    Coordinates,
    /// Those and a mip level.
    Location,
}

#[rustfmt::skip]
const BASES: &[(&str, Base)] = &[
    ("void", Base::Void),
    ("T", Base::Common),
    ("float", Base::Scalar(Scalar::Float)),
    ("uint", Base::Scalar(Scalar::Uint)),
    ("int", Base::Scalar(Scalar::Int)),
    ("bool", Base::Scalar(Scalar::Bool)),
    ("double", Base::Scalar(Scalar::Double)),
    ("float16_t", Base::Scalar(Scalar::Float16)),
    ("int16_t", Base::Scalar(Scalar::Int16)),
    ("uint16_t", Base::Scalar(Scalar::Uint16)),
    ("uint64_t", Base::Scalar(Scalar::Uint64)),
    ("texel", Base::Texel),
    ("Element", Base::Element),
    ("Data", Base::Data),
    ("Any", Base::Any),
    ("SamplerState", Base::Object(ObjectKind::Sampler(None))),
    ("SamplerComparisonState", Base::Object(ObjectKind::ComparisonSampler)),
    ("sampler1D", Base::Object(ObjectKind::Sampler(Some(Dimension::D1)))),
    ("sampler2D", Base::Object(ObjectKind::Sampler(Some(Dimension::D2)))),
    ("sampler3D", Base::Object(ObjectKind::Sampler(Some(Dimension::D3)))),
    ("samplerCUBE", Base::Object(ObjectKind::Sampler(Some(Dimension::Cube)))),
    ("RaytracingAccelerationStructure", Base::Object(ObjectKind::AccelerationStructure)),
    ("RayDesc", Base::RayDescription),
];

const SIZES: &[(&str, Size)] = &[
    ("R", Size::Variable(0)),
    ("C", Size::Variable(1)),
    ("N", Size::Variable(2)),
    ("axes", Size::Axes),
    ("coordinates", Size::Coordinates),
    ("location", Size::Location),
];

impl Signature {
    pub(super) const fn parse(text: &'static str) -> Signature {
        assert!(text.len() <= u8::MAX as usize);
        let mut cursor = Cursor { text, at: 0 };
        let result = cursor.pattern();
        let start = cursor.at + 1;
        while !cursor.take("(") {
            cursor.at += 1;
        }
        let name = text.split_at(cursor.at - 1).0.split_at(start).1;

        let blank = Parameter { pattern: result, direction: Direction::In, is_optional: false, name: (0, 0) };
        let (mut parameters, mut count, mut is_variadic) = ([blank; MOST_PARAMETERS], 0, false);
        while !cursor.take(")") {
            is_variadic = cursor.take("...");
            if !is_variadic {
                parameters[count as usize] = cursor.parameter();
                count += 1;
            }
            cursor.take(", ");
        }
        Signature { text, name, result, is_variadic, count, parameters }
    }

    /// The parameters that it has on `object`: a cube takes no offset, and a line has no height.
    pub(crate) fn parameters(&self, object: Option<Object>) -> impl Iterator<Item = &Parameter> + Clone {
        self.parameters[..self.count.into()].iter().filter(move |parameter| {
            let Some(Object { kind: ObjectKind::Texture(dimension, _), .. }) = object else { return true };
            match self.name_of(parameter) {
                "offset" => !dimension.is_cube(),
                "height" => dimension.axes() > 1,
                "depth" => dimension == Dimension::D3,
                "layers" => dimension.is_array(),
                "samples" => dimension.is_multisampled(),
                _ => true,
            }
        })
    }

    pub(crate) fn name_of(&self, parameter: &Parameter) -> &'static str {
        &self.text[parameter.name.0.into()..parameter.name.1.into()]
    }
}

impl Base {
    pub(super) fn name(self) -> &'static str {
        BASES.iter().find(|row| row.1 == self).expect("every base was parsed").0
    }
}

struct Cursor {
    text: &'static str,
    at: usize,
}

impl Cursor {
    const fn parameter(&mut self) -> Parameter {
        let direction = if self.take("out ") {
            Direction::Out
        } else if self.take("inout ") {
            Direction::InOut
        } else {
            Direction::In
        };
        let pattern = self.pattern();
        assert!(self.take(" "));
        let start = self.at;
        while self.peek().is_ascii_alphanumeric() || self.peek() == b'_' {
            self.at += 1;
        }
        let name = (start as u8, self.at as u8);
        Parameter { pattern, direction, is_optional: self.take("?"), name }
    }

    const fn pattern(&mut self) -> Pattern {
        let base = self.longest(BASES);
        let form = if self.take("<*>") {
            Form::Common
        } else if self.take("<") {
            let first = self.longest(SIZES);
            let form =
                if self.take(",") { Form::Matrix(first, self.longest(SIZES)) } else { Form::Vector(first) };
            assert!(self.take(">"));
            form
        } else if self.peek().is_ascii_digit() {
            let first = self.digit();
            if self.take("x") { Form::Matrix(first, self.digit()) } else { Form::Vector(first) }
        } else {
            Form::Scalar
        };
        Pattern { base, form }
    }

    const fn digit(&mut self) -> Size {
        let digit = self.peek() - b'0';
        self.at += 1;
        Size::Fixed(digit)
    }

    const fn longest<T: Copy>(&mut self, words: &[(&str, T)]) -> T {
        let (mut index, mut length, mut found) = (0, 0, None);
        while index < words.len() {
            let (word, meaning) = words[index];
            if word.len() > length && self.sees(word) {
                (length, found) = (word.len(), Some(meaning));
            }
            index += 1;
        }
        self.at += length;
        found.expect("the signature has an unknown word")
    }

    const fn take(&mut self, word: &str) -> bool {
        let found = self.sees(word);
        if found {
            self.at += word.len();
        }
        found
    }

    const fn sees(&self, word: &str) -> bool {
        let (text, word) = (self.text.as_bytes(), word.as_bytes());
        let mut index = 0;
        while index < word.len() && self.at + index < text.len() && text[self.at + index] == word[index] {
            index += 1;
        }
        index == word.len()
    }

    const fn peek(&self) -> u8 {
        self.text.as_bytes()[self.at]
    }
}
