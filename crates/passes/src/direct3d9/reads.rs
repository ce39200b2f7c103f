//! Which registers of its buffer each load of a uniform reads.

use prismc_base::{Diagnostic, Result, Stage};
use prismc_ir::{
    Class, Data, Function, Module, Number, Op, ResourceKind, SourceType, Type, Uniform, Value, VariableId,
};
use smallvec::SmallVec;

/// The bytes in a register.
pub(super) const REGISTER: u32 = 16;

#[derive(Clone, Debug)]
pub(super) struct Read {
    /// The index of the load.
    pub(super) instruction: usize,
    pub(super) buffer: VariableId,
    /// Which of the buffer's uniforms it reads.
    pub(super) member: usize,
    /// Where in the buffer the scalar or vector lies, if every index is zero.
    pub(super) offset: u32,
    pub(super) indices: SmallVec<[Index; 1]>,
    pub(super) ty: Type,
    pub(super) number: Number,
    /// The one lane of it that is read.
    pub(super) lane: Option<Value>,
}

/// A step of the path that is known only at run time.
#[derive(Clone, Copy, Debug)]
pub(super) struct Index {
    pub(super) value: Value,
    pub(super) length: u32,
    /// In registers.
    pub(super) stride: u32,
}

impl Read {
    /// In the order of the code.
    pub(super) fn all(module: &Module) -> Result<Vec<Read>> {
        let function = &module.functions[module.entry];
        let (mut reads, mut mirrored) =
            (Vec::new(), super::mirrors::reads(module, function).into_iter().peekable());
        for index in 0..function.instructions.len() {
            reads.extend(
                Read::of(module, function, index)?
                    .or_else(|| mirrored.next_if(|read| read.instruction == index)),
            );
        }
        Ok(reads)
    }

    /// None if the instruction doesn't load a uniform.
    pub(super) fn of(module: &Module, function: &Function, index: usize) -> Result<Option<Read>> {
        let instruction = &function.instructions[index];
        let Some(access) = function.access(instruction).filter(|_| instruction.op == Op::Load) else {
            return Ok(None);
        };
        let refuse = |what: &str| {
            Err(Diagnostic::error(instruction.position, format!("{} has no {what}", module.profile))
                .with_code(4532))
        };
        let Some(buffer) = access.root.variable() else { return refuse("arrays of buffers") };
        let Some(resource) = module.variables[buffer].resource().filter(|resource| {
            !resource.uniforms.is_empty() || resource.kind != ResourceKind::ConstantBuffer
        }) else {
            return Ok(None);
        };
        if resource.kind != ResourceKind::ConstantBuffer {
            return refuse("buffers of this kind");
        }
        if instruction.ty.scalar.bits() != 32 {
            return refuse("uniforms that aren't 32 bits wide");
        }

        let (mut data, mut offset, mut indices, mut lane) =
            (module.variables[buffer].data, 0, SmallVec::new(), None);
        for &value in access.path {
            match (&module.data[data], module.constants.splat(value)) {
                (Data::Struct { members, .. }, Some(member)) => {
                    (data, offset) =
                        (members[member as usize].data, offset + members[member as usize].offset);
                }
                (&Data::Array { element, length, stride, .. }, known) => {
                    data = element;
                    match known {
                        Some(known) => offset += stride * (known as u32).min(length - 1),
                        None => indices.extend((length > 1).then_some(Index {
                            value,
                            length,
                            stride: stride / REGISTER,
                        })),
                    }
                }
                _ => lane = Some(value),
            }
        }
        let Data::Leaf { ty, .. } = module.data[data] else { unreachable!("a path ends at a leaf") };
        let member = module.constants.splat(access.path[0]).expect("a member is a constant") as usize;
        let uniform = &resource.uniforms[member];
        // Only `[[vk::offset]]` can make fields overlap, or put a vector across two registers.
        let is_aligned = offset % 4 == 0 && offset % REGISTER / 4 + u32::from(ty.lanes) <= 4;
        let Some(number) = number_at(&uniform.ty, offset - uniform.offset).filter(|_| is_aligned) else {
            return refuse("uniforms at such an offset");
        };
        Ok(Some(Read { instruction: index, buffer, member, offset, indices, ty, number, lane }))
    }

    pub(super) fn uniform<'m>(&self, module: &'m Module) -> &'m Uniform {
        &super::resource(module, self.buffer).uniforms[self.member]
    }

    /// The register of the buffer that it reads if every index is zero.
    pub(super) fn first(&self) -> u32 {
        self.offset / REGISTER
    }

    /// The last that FXC keeps for it. What `a0` indexes counts as read whole, but for the later fields of a
    /// simple array's last struct.
    pub(super) fn last(&self, module: &Module) -> u32 {
        if self.indices.is_empty() || module.profile.stage != Stage::Vertex {
            return self.last_reached();
        }
        let Uniform { offset, ty, .. } = self.uniform(module);
        let field = ty.fields.iter().rfind(|field| field.offset <= (self.offset - offset) % ty.stride.max(1));
        let end = match (&ty.lengths[..], field) {
            ([length], Some(field)) => (length - 1) * ty.stride + field.offset + field.ty.size,
            _ => ty.size,
        };
        self.last_reached().max((offset + end - 1) / REGISTER)
    }

    fn last_reached(&self) -> u32 {
        self.first() + self.indices.iter().map(|index| index.stride * (index.length - 1)).sum::<u32>()
    }
}

/// What lies at a byte offset in a type, unless it is padding.
pub fn number_at(ty: &SourceType, offset: u32) -> Option<Number> {
    if offset >= ty.size {
        return None;
    }
    let offset = if ty.stride > 0 { offset % ty.stride } else { offset };
    let (vectors, lanes) = match ty.class {
        Class::Struct => {
            let field =
                ty.fields.iter().filter(|field| field.offset <= offset).max_by_key(|field| field.offset)?;
            return number_at(&field.ty, offset - field.offset);
        }
        Class::ColumnMajor => (ty.columns, ty.rows),
        _ => (ty.rows, ty.columns),
    };
    (offset / REGISTER < vectors.into() && offset % REGISTER < 4 * u32::from(lanes)).then_some(ty.number)
}
