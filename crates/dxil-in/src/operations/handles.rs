//! Handles: from a declaration or from a heap to the resource that an operation uses.

use prismc_base::Result;
use prismc_ir::{Data, Flags, Image, Op, ResourceKind, Value, VariableId};

use crate::error::{invalid, require};
use crate::interface::Properties;
use crate::lift::{Handle, Lifted, Lifter, Meaning};

pub(super) fn from_position(call: &mut Lifter<'_, '_>) -> Result<()> {
    let variable = call.shader.interface.resources.by_position(call.constant(1)?, call.constant(2)?);
    define_declared(call, variable, 3)
}

pub(super) fn from_binding(call: &mut Lifter<'_, '_>) -> Result<()> {
    let [first, last, space, class] = members(call, 1)?;
    let variable = call.shader.interface.resources.by_binding(class, space, first, last);
    define_declared(call, variable, 2)
}

/// `operand` is the register, and the next one says whether lanes may differ in it.
fn define_declared(call: &mut Lifter<'_, '_>, variable: Option<VariableId>, operand: usize) -> Result<()> {
    let variable = variable.ok_or_else(|| invalid("no such resource is declared"))?;
    let (register, non_uniform) = (call.word(operand)?, call.constant(operand + 1)? != 0);
    let builder = &mut call.builder;
    let first = builder.module.variables[variable].resource().and_then(|resource| resource.register.index);
    let first = builder.u32(first.unwrap_or(0));
    let index = match builder.function.operands_if(register, Op::IAdd) {
        Some(&[index, added]) if added == first => index,
        _ => builder.binary(Op::ISub, register, first),
    };
    call.define_as(index, Meaning::Handle { handle: Handle::Declared(variable), non_uniform })
}

pub(super) fn from_heap(call: &mut Lifter<'_, '_>) -> Result<()> {
    let (index, non_uniform) = (call.word(1)?, call.constant(3)? != 0);
    call.define_as(index, Meaning::Handle { handle: Handle::Heap(None), non_uniform })
}

/// A declaration says all that the annotation does, and more.
pub(super) fn annotate(call: &mut Lifter<'_, '_>) -> Result<()> {
    let (Lifted { value, mut meaning }, [basic, extra]) = (call.operand(1)?, members(call, 2)?);
    if let Meaning::Handle { handle: Handle::Heap(properties), .. } = &mut meaning {
        *properties = Some(Properties::decode(basic, extra));
    }
    require(matches!(meaning, Meaning::Handle { .. }), "the operand is no handle")?;
    call.define_as(value, meaning)
}

fn members<const N: usize>(call: &mut Lifter<'_, '_>, operand: usize) -> Result<[u32; N]> {
    let (id, mut members) = (call.id(operand)?, [0; N]);
    for (index, member) in members.iter_mut().enumerate() {
        *member = call
            .source
            .member_bits(id, index)
            .ok_or_else(|| invalid("an operand that must be a constant isn't"))? as u32;
    }
    Ok(members)
}

/// The resource that an operand names.
#[derive(Clone, Copy)]
pub(super) struct Bound {
    pub(super) handle: Value,
    pub(super) kind: ResourceKind,
    pub(super) writable: bool,
    pub(super) image: Image,
    pub(super) is_structured: bool,
}

impl Bound {
    pub(super) fn of(call: &mut Lifter<'_, '_>, operand: usize) -> Result<Bound> {
        Bound::viewed(call, operand, |properties| properties)
    }

    /// `view` may change what a heap's resource is taken for.
    pub(super) fn viewed(
        call: &mut Lifter<'_, '_>,
        operand: usize,
        view: impl FnOnce(Properties) -> Properties,
    ) -> Result<Bound> {
        let Lifted { value: index, meaning: Meaning::Handle { handle, non_uniform } } =
            call.operand(operand)?
        else {
            return Err(invalid("the operand is no handle"));
        };
        let (interface, builder) = (&mut call.shader.interface, &mut call.builder);
        let id = match handle {
            Handle::Declared(variable) => variable,
            Handle::Heap(Some(properties)) => {
                interface.resources.heap_view(view(properties), interface.precision, builder.module)?
            }
            Handle::Heap(None) => return Err(invalid("a handle from a heap isn't annotated")),
        };
        let variable = &builder.module.variables[id];
        let resource = variable.resource().expect("handles are made for resources");
        let is_structured = matches!(builder.module.data[variable.data], Data::Words { stride: 1.. });
        let mut bound = Bound {
            handle: id.into(),
            kind: resource.kind,
            writable: resource.writable,
            image: resource.image,
            is_structured,
        };
        if resource.count.is_some() {
            let flags = if non_uniform { Flags::NON_UNIFORM } else { Flags::empty() };
            bound.handle = builder.with_flags(flags, |builder| builder.binary(Op::Element, id.into(), index));
        }
        Ok(bound)
    }

    pub(super) fn of_kind(call: &mut Lifter<'_, '_>, operand: usize, kind: ResourceKind) -> Result<Bound> {
        let bound = Bound::of(call, operand)?;
        bound.require(bound.kind == kind)
    }

    /// Refuses a resource that the operation doesn't take.
    pub(super) fn require(self, fits: bool) -> Result<Bound> {
        require(fits, "it doesn't take this kind of resource").map(|()| self)
    }
}
