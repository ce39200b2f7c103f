//! What the table says of one overload.

use prismc_base::{Model, Stage};

use super::Action;
use super::signature::Signature;
use crate::Dialect;
use crate::tree::{Access, Dimension, Object, ObjectKind};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Row {
    pub signature: Signature,
    pub class: Class,
    pub action: Action,
    /// The first model that has it.
    pub model: Model,
    /// Empty if every stage has it.
    pub stages: &'static [Stage],
    /// Empty for a function.
    receivers: Receivers,
    in_fxc: bool,
    in_dxc: bool,
}

/// The scalars that a signature's `T` may be, and what becomes of the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Every,
    /// Floats of up to 32 bits. Others become `float`.
    Real,
    /// The same, and `half` becomes `float` too unless it has 16 bits.
    RealButHalf,
    /// Floats. Others become `float`.
    Floating,
    /// `bool` becomes `float`.
    Number,
    /// Others become `uint`.
    Integer,
    /// Integers of 32 bits. Others become one of their own sign.
    Integer32,
    /// Integers of 64 bits. Others become one of their own sign.
    Integer64,
    /// Only `double`.
    Double,
    /// Only scalars of 16 bits.
    Bits16,
    /// Only numbers of 32 bits.
    Bits32,
    /// Only integers of 32 or 64 bits.
    Atomic,
    /// Only those, and `float`.
    Exchanged,
}

bitflags::bitflags! {
    /// The objects that have a method.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(super) struct Receivers: u32 {
        /// Read-only textures of one axis.
        const LINE = 1;
        /// Read-only textures of two axes, with one sample.
        const PLANE = 1 << 1;
        const VOLUME = 1 << 2;
        const CUBE = 1 << 3;
        const MULTISAMPLED = 1 << 4;
        const TYPED_BUFFER = 1 << 5;
        /// Writable textures with one sample, and writable typed buffers.
        const STORAGE = 1 << 6;
        const MULTISAMPLED_STORAGE = 1 << 7;
        const STRUCTURED = 1 << 8;
        const WRITABLE_STRUCTURED = 1 << 9;
        const APPEND = 1 << 10;
        const CONSUME = 1 << 11;
        const RAW = 1 << 12;
        const WRITABLE_RAW = 1 << 13;
        const STREAM = 1 << 14;
        const SUBPASS = 1 << 15;
        const MULTISAMPLED_SUBPASS = 1 << 16;
        const RAY_QUERY = 1 << 17;
    }
}

impl Receivers {
    fn of(kind: ObjectKind) -> Self {
        match kind {
            ObjectKind::Texture(dimension, Access::Read) => match dimension {
                Dimension::Buffer => Self::TYPED_BUFFER,
                Dimension::D1 | Dimension::D1Array => Self::LINE,
                Dimension::D2 | Dimension::D2Array => Self::PLANE,
                Dimension::D2Multisampled | Dimension::D2MultisampledArray => Self::MULTISAMPLED,
                Dimension::D3 => Self::VOLUME,
                Dimension::Cube | Dimension::CubeArray => Self::CUBE,
            },
            ObjectKind::Texture(dimension, _) if dimension.is_multisampled() => Self::MULTISAMPLED_STORAGE,
            ObjectKind::Texture(..) => Self::STORAGE,
            ObjectKind::Structured(Access::Read) => Self::STRUCTURED,
            ObjectKind::Structured(_) => Self::WRITABLE_STRUCTURED,
            ObjectKind::Append => Self::APPEND,
            ObjectKind::Consume => Self::CONSUME,
            ObjectKind::ByteAddress(Access::Read) => Self::RAW,
            ObjectKind::ByteAddress(_) => Self::WRITABLE_RAW,
            ObjectKind::Stream(_) => Self::STREAM,
            ObjectKind::SubpassInput { multisampled: false } => Self::SUBPASS,
            ObjectKind::SubpassInput { multisampled: true } => Self::MULTISAMPLED_SUBPASS,
            ObjectKind::RayQuery => Self::RAY_QUERY,
            _ => Self::empty(),
        }
    }
}

/// A function with a `T`.
pub(super) const fn generic(class: Class, signature: &'static str, action: Action) -> Row {
    Row {
        signature: Signature::parse(signature),
        class,
        action,
        model: Model(1, 1),
        stages: &[],
        receivers: Receivers::empty(),
        in_fxc: true,
        in_dxc: true,
    }
}

pub(super) const fn function(signature: &'static str, action: Action) -> Row {
    generic(Class::Every, signature, action)
}

pub(super) const fn method(receivers: Receivers, signature: &'static str, action: Action) -> Row {
    function(signature, action).on(receivers)
}

impl Row {
    pub(super) const fn on(self, receivers: Receivers) -> Row {
        Row { receivers, ..self }
    }

    /// FXC doesn't know the names of model 6.
    pub(super) const fn since(self, major: u8, minor: u8) -> Row {
        Row { model: Model(major, minor), in_fxc: self.in_fxc && major < 6, ..self }
    }

    pub(super) const fn only_in(self, stages: &'static [Stage]) -> Row {
        Row { stages, ..self }
    }

    pub(super) const fn only_fxc(self) -> Row {
        Row { in_dxc: false, ..self }
    }

    pub(super) const fn only_dxc(self) -> Row {
        Row { in_fxc: false, ..self }
    }

    pub(crate) fn is_method(&self) -> bool {
        !self.receivers.is_empty()
    }

    /// Whether it is a method of `object` or, without one, a function.
    pub(super) fn belongs_to(&self, object: Option<Object>) -> bool {
        object.map_or(!self.is_method(), |object| self.receivers.intersects(Receivers::of(object.kind)))
    }

    pub(super) fn is_in(&self, dialect: &Dialect) -> bool {
        if dialect.is_fxc() { self.in_fxc } else { self.in_dxc }
    }
}
