//! The type table.

use std::ops::Index;

use prismc_base::{Arena, Id, Result, Span};

use super::List;
use super::read::{Fields, Reader};
use crate::error::{invalid, require};
use crate::limits;

const COUNT: u64 = 1;
const VOID: u64 = 2;
const FLOAT: u64 = 3;
const DOUBLE: u64 = 4;
const INTEGER: u64 = 7;
const POINTER: u64 = 8;
const HALF: u64 = 10;
const ARRAY: u64 = 11;
const VECTOR: u64 = 12;
const DOUBLE_PAIR: u64 = 15;
const METADATA: u64 = 16;
const ANONYMOUS_STRUCT: u64 = 18;
const STRUCT_NAME: u64 = 19;
const NAMED_STRUCT: u64 = 20;
const FUNCTION: u64 = 21;

prismc_base::id! { pub(crate) struct TypeId }

/// An integer or a float of 1 to 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Numeric {
    pub(crate) float: bool,
    pub(crate) bits: u8,
}

impl Numeric {
    pub(crate) const BOOL: Numeric = Numeric::integer(1);
    pub(crate) const I32: Numeric = Numeric::integer(32);
    pub(crate) const F16: Numeric = Numeric::float(16);
    pub(crate) const F32: Numeric = Numeric::float(32);
    pub(crate) const F64: Numeric = Numeric::float(64);

    pub(crate) const fn integer(bits: u8) -> Numeric {
        Numeric { float: false, bits }
    }

    pub(crate) const fn float(bits: u8) -> Numeric {
        Numeric { float: true, bits }
    }

    pub(crate) fn ones(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    Void,
    Metadata,
    Number(Numeric),
    Pointer(TypeId),
    /// DXIL has vectors only in declarations and in memory, where they act as arrays.
    Array {
        element: TypeId,
        length: u32,
        is_vector: bool,
    },
    Struct(List),
    /// The result of a call or an exchange, whose fields are so many values of their own.
    Fields(u8),
    /// The result, then the parameters.
    Function(List),
    Other,
}

#[derive(Clone, Copy)]
pub(crate) struct Member {
    pub(crate) ty: TypeId,
    /// The columns of the members before it.
    pub(crate) first_column: u32,
}

/// The size of a type that holds only numbers. Both counts saturate.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    /// The numbers that it would hold if every array had one element.
    pub(crate) columns: u32,
    pub(crate) scalars: u32,
}

struct Definition {
    ty: Type,
    /// A struct's, in the module's text.
    name: List,
    extent: Option<Extent>,
    depth: u8,
}

/// An array or a struct comes after its parts.
#[derive(Default)]
pub(crate) struct Types {
    list: Arena<TypeId, Definition>,
    members: Vec<Member>,
}

impl Index<TypeId> for Types {
    type Output = Type;

    #[inline]
    fn index(&self, id: TypeId) -> &Type {
        &self.list[id].ty
    }
}

impl Types {
    pub(crate) fn members(&self, list: List) -> &[Member] {
        list.of(&self.members)
    }

    pub(crate) fn name(&self, id: TypeId) -> List {
        self.list[id].name
    }

    pub(crate) fn extent(&self, id: TypeId) -> Option<Extent> {
        self.list[id].extent
    }

    /// An array's element, or the member of a struct that a constant picks.
    pub(crate) fn part(&self, whole: Type, index: Option<u64>) -> Result<Member> {
        let part = match whole {
            Type::Array { element, .. } => Some(Member { ty: element, first_column: 0 }),
            Type::Struct(list) => index.and_then(|index| self.members(list).get(index as usize).copied()),
            _ => None,
        };
        part.ok_or_else(|| invalid("an index names no element or member"))
    }

    #[inline]
    pub(super) fn id(&self, number: u64) -> Result<TypeId> {
        require(number < self.list.len() as u64, "a type is not defined")?;
        Ok(TypeId::new(number as usize))
    }

    fn parse(&mut self, code: u64, fields: &mut Fields<'_>) -> Result<Type> {
        Ok(match code {
            VOID => Type::Void,
            METADATA => Type::Metadata,
            HALF => Type::Number(Numeric::float(16)),
            FLOAT => Type::Number(Numeric::float(32)),
            // DXC lets its type for literals slip out as a pair of doubles, of which the first says all.
            DOUBLE | DOUBLE_PAIR => Type::Number(Numeric::float(64)),
            INTEGER => match fields.take()? {
                bits @ 1..=64 => Type::Number(Numeric::integer(bits as u8)),
                _ => Type::Other,
            },
            POINTER => Type::Pointer(TypeId(fields.take()? as u32)),
            ARRAY | VECTOR => {
                let length = fields.take()?.try_into().unwrap_or(u32::MAX);
                Type::Array { element: self.id(fields.take()?)?, length, is_vector: code == VECTOR }
            }
            ANONYMOUS_STRUCT | NAMED_STRUCT => Type::Struct(self.parse_members(fields)?),
            FUNCTION => Type::Function(self.parse_members(fields)?),
            _ => Type::Other,
        })
    }

    fn parse_members(&mut self, fields: &mut Fields<'_>) -> Result<List> {
        let _packed_or_variadic = fields.take()?;
        let (start, mut first_column) = (self.members.len(), 0u32);
        for &number in fields.rest() {
            let ty = self.id(number)?;
            self.members.push(Member { ty, first_column });
            first_column = first_column.saturating_add(self.extent(ty).map_or(0, |extent| extent.columns));
        }
        Ok(List::since(start, &self.members))
    }

    fn push(&mut self, ty: Type, name: List) -> Result<()> {
        let one = Extent { columns: 1, scalars: 1 };
        let (extent, inner_depth) = match ty {
            Type::Number(_) => (Some(one), 0),
            Type::Array { element, length, .. } => {
                let repeat = |each: Extent| Extent { scalars: each.scalars.saturating_mul(length), ..each };
                (self.extent(element).filter(|_| length > 0).map(repeat), self.list[element].depth)
            }
            Type::Struct(list) => {
                let members = self.members(list).iter().map(|member| &self.list[member.ty]);
                let add = |left: Option<Extent>, right: Option<Extent>| {
                    let columns = left?.columns.saturating_add(right?.columns);
                    Some(Extent { columns, scalars: left?.scalars.saturating_add(right?.scalars) })
                };
                // An empty struct takes the room of one number, since no target has empty variables.
                let extent = members.clone().map(|member| member.extent).reduce(add).unwrap_or(Some(one));
                (extent, members.map(|member| member.depth).max().unwrap_or(0))
            }
            _ => (None, 0),
        };
        limits::TYPE_DEPTH.check(inner_depth.into(), Span::NONE)?;
        self.list.push(Definition { ty, name, extent, depth: inner_depth + 1 });
        Ok(())
    }
}

impl Reader<'_> {
    pub(super) fn read_types(&mut self, buffer: &mut Vec<u64>) -> Result<()> {
        let types = &mut self.module.types;
        require(types.list.is_empty(), "there is a second type table")?;
        let mut name = List::default();
        while let Some(code) = self.stream.next_record(buffer)? {
            match code {
                COUNT => {}
                STRUCT_NAME => {
                    name = List::append(&mut self.module.text, buffer.iter().map(|&byte| byte as u8))
                }
                _ => {
                    let ty = types.parse(code, &mut Fields::new(buffer))?;
                    types.push(ty, std::mem::take(&mut name))?;
                }
            }
        }
        types.list.values().try_for_each(|definition| match definition.ty {
            Type::Pointer(pointee) => types.id(pointee.0.into()).map(drop),
            _ => Ok(()),
        })
    }
}
