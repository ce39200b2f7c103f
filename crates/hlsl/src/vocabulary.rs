//! What each name means before any declaration: keyword, modifier or built-in type.
//!
//! A name is classified the first time that the parser meets it, so there is no table to build at
//! start-up. Few words are keywords everywhere. The rest are recognized where they can start something
//! and are ordinary names elsewhere, unless the dialect asks for Microsoft's limits.

use prismc_base::{Id, Interner, Model, Profile, Stage, Symbol};

use crate::Dialect;
use crate::tree::{ArrayRole, EffectObject, Modifiers, Numeric, OBJECTS, ObjectKind, SCALARS, Scalar, Shape};

/// Its tag is a byte of its own, which the parser tests at every name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Word {
    Unclassified,
    Plain,
    Keyword(Keyword),
    /// A row of [`MODIFIERS`].
    Modifier(u8),
    Type(BuiltinType),
    /// A type whose name a declaration can take: one of Direct3D 9 in another letter case, such as `FLOAT`,
    /// or one that is newer than FXC.
    SoftType(BuiltinType),
    /// A struct or an alias that model 6 has without a declaration.
    PredeclaredType,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BuiltinType {
    Numeric(Numeric),
    Vector,
    Matrix,
    Object(ObjectKind),
    Patch(ArrayRole),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Keyword {
    Break,
    Case,
    ConstantBuffer,
    Continue,
    Default,
    Discard,
    Do,
    Else,
    False,
    For,
    If,
    Namespace,
    Return,
    Struct,
    Switch,
    TextureBuffer,
    True,
    Typedef,
    Void,
    While,
    // From here on they are names where they start nothing, but FXC refuses to declare them.
    Access,
    Asm,
    Auto,
    Class,
    Compile,
    Enum,
    Group,
    Interface,
    Null,
    Operator,
    PackOffset,
    Pass,
    Register,
    /// A word of C++ that HLSL keeps, and has no use for.
    Reserved,

    SamplerState,
    SizeOf,
    Technique,
    Template,
    TypeName,
    Unsigned,
    Using,
    VersionedTechnique,
    // From here on anybody can declare them.
    DeclaredType,
    Single,
    StaticAssert,
    This,
}

/// Each modifier, and whether FXC refuses it as a name.
#[rustfmt::skip]
pub(crate) const MODIFIERS: [(&str, Modifiers, bool); 33] = [
    ("const", Modifiers::CONST, true),
    ("static", Modifiers::STATIC, true),
    ("in", Modifiers::IN, true),
    ("out", Modifiers::OUT, true),
    ("inout", Modifiers::IN.union(Modifiers::OUT), true),
    ("uniform", Modifiers::UNIFORM, true),
    ("extern", Modifiers::EXTERN, true),
    ("groupshared", Modifiers::GROUP_SHARED, true),
    ("row_major", Modifiers::ROW_MAJOR, true),
    ("column_major", Modifiers::COLUMN_MAJOR, true),
    ("unorm", Modifiers::UNORM, true),
    ("snorm", Modifiers::SNORM, true),
    ("shared", Modifiers::SHARED, true),
    ("volatile", Modifiers::VOLATILE, true),
    ("inline", Modifiers::INLINE, true),
    ("export", Modifiers::EXPORT, true),
    ("precise", Modifiers::PRECISE, false),
    ("globallycoherent", Modifiers::GLOBALLY_COHERENT, false),
    ("reordercoherent", Modifiers::GLOBALLY_COHERENT, false),
    ("linear", Modifiers::LINEAR, true),
    ("centroid", Modifiers::CENTROID, true),
    ("nointerpolation", Modifiers::NO_INTERPOLATION, true),
    ("noperspective", Modifiers::NO_PERSPECTIVE, true),
    ("sample", Modifiers::SAMPLE, false),
    ("point", Modifiers::POINT, true),
    ("line", Modifiers::LINE, true),
    ("triangle", Modifiers::TRIANGLE, true),
    ("lineadj", Modifiers::LINE_ADJACENCY, true),
    ("triangleadj", Modifiers::TRIANGLE_ADJACENCY, true),
    ("vertices", Modifiers::VERTICES, false),
    ("indices", Modifiers::INDICES, false),
    ("primitives", Modifiers::PRIMITIVES, false),
    ("payload", Modifiers::PAYLOAD, false),
];

/// The spelling of one of `modifiers`.
pub(crate) fn modifier_name(modifiers: Modifiers) -> &'static str {
    MODIFIERS.iter().find(|row| modifiers.contains(row.1)).map_or("", |row| row.0)
}

/// Scalar names beside those that are printed.
const SCALAR_ALIASES: [(&str, Scalar); 7] = [
    ("dword", Scalar::Uint),
    ("int32_t", Scalar::Int),
    ("uint32_t", Scalar::Uint),
    ("float32_t", Scalar::Float),
    ("float64_t", Scalar::Double),
    ("int8_t4_packed", Scalar::Uint),
    ("uint8_t4_packed", Scalar::Uint),
];

/// The types that Direct3D 9 let one write in any letter case.
const LEGACY_TYPES: [(&str, BuiltinType); 8] = [
    ("dword", BuiltinType::Numeric(Numeric { scalar: Scalar::Uint, shape: Shape::Scalar })),
    ("float", BuiltinType::Numeric(Numeric { scalar: Scalar::Float, shape: Shape::Scalar })),
    ("vector", BuiltinType::Numeric(Numeric { scalar: Scalar::Float, shape: Shape::Vector(4) })),
    ("matrix", BuiltinType::Numeric(Numeric { scalar: Scalar::Float, shape: Shape::matrix(4, 4) })),
    ("string", BuiltinType::Object(ObjectKind::Effect(EffectObject::String))),
    ("texture", BuiltinType::Object(ObjectKind::Effect(EffectObject::Texture))),
    ("pixelshader", BuiltinType::Object(ObjectKind::Effect(EffectObject::PixelShader))),
    ("vertexshader", BuiltinType::Object(ObjectKind::Effect(EffectObject::VertexShader))),
];

/// The [`Word`] of each symbol that the parser has met, in this file or an earlier one.
pub(crate) struct Vocabulary {
    words: Vec<Word>,
    dialect: Dialect,
}

impl Default for Vocabulary {
    fn default() -> Self {
        Self { words: Vec::new(), dialect: Dialect::new(Profile::new(Stage::Pixel, Model(5, 0))) }
    }
}

impl Vocabulary {
    /// Gets ready for a file, and forgets what may mean something else in its dialect.
    pub(crate) fn adopt(&mut self, dialect: &Dialect, interner: &Interner) {
        let bearing = |dialect: &Dialect| {
            (
                dialect.is_fxc(),
                dialect.is_limited(),
                dialect.native_16_bit,
                dialect.profile.model.clamp(Model(5, 0), Model(6, 0)),
            )
        };
        if bearing(dialect) != bearing(&self.dialect) {
            self.words.clear();
        }
        self.dialect = *dialect;
        self.words.resize(interner.count(), Word::Unclassified);
    }

    #[inline]
    pub(crate) fn word(&mut self, name: Symbol, interner: &Interner) -> Word {
        match self.words.get(name.index()) {
            Some(Word::Unclassified) => self.learn(name, interner),
            Some(&word) => word,
            None => Word::Plain,
        }
    }

    #[cold]
    fn learn(&mut self, name: Symbol, interner: &Interner) -> Word {
        self.words[name.index()] = self.classify(interner.text(name));
        self.words[name.index()]
    }

    fn classify(&self, text: &str) -> Word {
        if let Some(keyword) = keyword(text) {
            Word::Keyword(keyword)
        } else if let Some(row) = MODIFIERS.iter().position(|row| row.0 == text) {
            Word::Modifier(row as u8)
        } else if let Some(builtin) = self.builtin_type(text) {
            let is_new = matches!(builtin, BuiltinType::Object(kind) if is_newer_than(kind, &self.dialect));
            if is_new { Word::SoftType(builtin) } else { Word::Type(builtin) }
        } else if let Some(row) = LEGACY_TYPES.iter().find(|row| row.0.eq_ignore_ascii_case(text))
            && (!self.dialect.refuses_as_dxc() || matches!(text, "Texture" | "PixelShader" | "VertexShader"))
        {
            Word::SoftType(row.1)
        } else if !self.dialect.is_fxc() && crate::check::is_predeclared_type(text) {
            Word::PredeclaredType
        } else {
            Word::Plain
        }
    }

    fn builtin_type(&self, text: &str) -> Option<BuiltinType> {
        match text {
            "vector" => Some(BuiltinType::Vector),
            "matrix" => Some(BuiltinType::Matrix),
            "InputPatch" => Some(BuiltinType::Patch(ArrayRole::InputPatch)),
            "OutputPatch" => Some(BuiltinType::Patch(ArrayRole::OutputPatch)),
            "String" if !self.dialect.is_fxc() => None,
            "sampler1D" | "sampler2D" | "sampler3D" | "samplerCUBE" | "texture1D" | "texture2D"
            | "texture3D" | "textureCUBE"
                if self.dialect.profile.model >= Model(6, 0) =>
            {
                None
            }
            _ => self
                .numeric_type(text)
                .map(BuiltinType::Numeric)
                .or_else(|| OBJECTS.iter().find(|row| row.0 == text).map(|row| BuiltinType::Object(row.1))),
        }
    }

    fn numeric_type(&self, text: &str) -> Option<Numeric> {
        let (name, shape) = match *text.as_bytes() {
            [.., rows @ b'1'..=b'4', b'x', columns @ b'1'..=b'4'] => {
                (&text[..text.len() - 3], Shape::matrix(rows - b'0', columns - b'0'))
            }
            [.., length @ b'1'..=b'4'] => (&text[..text.len() - 1], Shape::Vector(length - b'0')),
            _ => (text, Shape::Scalar),
        };
        let printed = SCALARS.iter().find(|row| row.1 == name).map(|row| row.0);
        let scalar = printed.or_else(|| SCALAR_ALIASES.iter().find(|row| row.0 == name).map(|row| row.1))?;
        // Sources for FXC define the sized names themselves, and so do those without 16-bit types.
        let is_absent = if self.dialect.is_fxc() {
            name.contains('_') || (name == "dword" && shape != Shape::Scalar)
        } else {
            scalar.bits() == 16 && !self.dialect.native_16_bit
        };
        (!is_absent).then_some(Numeric { scalar: self.dialect.native(scalar), shape })
    }
}

impl Word {
    /// Whether Microsoft's compilers refuse to declare it, in any scope.
    pub(crate) fn is_reserved(self, text: &str, dialect: &Dialect) -> bool {
        match self {
            Word::Keyword(Keyword::Reserved) => true,
            Word::Keyword(keyword) => keyword < Keyword::DeclaredType && dialect.is_fxc(),
            Word::Modifier(row) => MODIFIERS[row as usize].2,
            Word::Type(BuiltinType::Numeric(_)) => {
                !dialect.is_fxc() && matches!(text, "bool" | "int" | "float" | "double")
            }
            Word::Type(_) => dialect.is_fxc(),
            _ => false,
        }
    }
}

impl Keyword {
    /// Whether it is never a name.
    pub(crate) fn is_hard(self) -> bool {
        self < Keyword::Access
    }
}

/// Whether a source in this dialect may use the type's name for something of its own.
fn is_newer_than(kind: ObjectKind, dialect: &Dialect) -> bool {
    use ObjectKind::*;
    match kind {
        ConstantBuffer | TextureBuffer => dialect.profile.model < Model(5, 1),
        SubpassInput { .. } | AccelerationStructure | RayQuery | Effect(EffectObject::Subobject) => true,
        _ => false,
    }
}

fn keyword(text: &str) -> Option<Keyword> {
    Some(match text {
        "break" => Keyword::Break,
        "case" => Keyword::Case,
        "cbuffer" => Keyword::ConstantBuffer,
        "continue" => Keyword::Continue,
        "default" => Keyword::Default,
        "discard" => Keyword::Discard,
        "do" => Keyword::Do,
        "else" => Keyword::Else,
        "false" => Keyword::False,
        "for" => Keyword::For,
        "if" => Keyword::If,
        "namespace" => Keyword::Namespace,
        "return" => Keyword::Return,
        "struct" => Keyword::Struct,
        "switch" => Keyword::Switch,
        "tbuffer" => Keyword::TextureBuffer,
        "true" => Keyword::True,
        "typedef" => Keyword::Typedef,
        "void" => Keyword::Void,
        "while" => Keyword::While,
        "public" | "protected" | "private" => Keyword::Access,
        "auto" => Keyword::Auto,
        "class" => Keyword::Class,
        "compile" | "compile_fragment" => Keyword::Compile,
        "enum" => Keyword::Enum,
        "fxgroup" => Keyword::Group,
        "interface" => Keyword::Interface,
        "NULL" => Keyword::Null,
        "operator" => Keyword::Operator,
        "packoffset" => Keyword::PackOffset,
        "register" => Keyword::Register,
        "sampler_state" | "stateblock_state" => Keyword::SamplerState,
        "sizeof" => Keyword::SizeOf,
        "template" => Keyword::Template,
        "typename" => Keyword::TypeName,
        "unsigned" => Keyword::Unsigned,
        "using" => Keyword::Using,
        "technique10" | "technique11" => Keyword::VersionedTechnique,
        "catch" | "char" | "const_cast" | "delete" | "dynamic_cast" | "explicit" | "friend" | "goto"
        | "long" | "mutable" | "new" | "reinterpret_cast" | "short" | "signed" | "static_cast" | "throw"
        | "try" | "union" | "virtual" => Keyword::Reserved,
        "__decltype" => Keyword::DeclaredType,
        "single" => Keyword::Single,
        "_Static_assert" | "static_assert" => Keyword::StaticAssert,
        "this" => Keyword::This,
        _ if text.eq_ignore_ascii_case("asm") => Keyword::Asm,
        _ if text.eq_ignore_ascii_case("pass") => Keyword::Pass,
        _ if text.eq_ignore_ascii_case("technique") => Keyword::Technique,
        _ => return None,
    })
}
