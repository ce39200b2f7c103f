//! Declares a variable by its storage.

use prismc_ir::{Data, DataId, Storage, Value, VariableId};
use spirv::{Capability, Decoration, Op, StorageClass};

use super::annotations::annotate;
use super::layout::{Form, Layout, Memory, has_contents};
use super::{resources, varyings};
use crate::binary::{Id, Ids, Leaf};
use crate::writer::Writer;

#[derive(Clone, Copy)]
pub(crate) struct Declared {
    pub(crate) id: Id,
    pub(crate) class: StorageClass,
    /// The type of the contents; of one resource, where there is an array of them.
    pub(crate) ty: Id,
    pub(crate) form: Form,
    /// Whether the contents are the first part of something that the IR doesn't have.
    pub(crate) is_wrapped: bool,
}

/// Any variable but a built-in or a specialization constant.
#[inline]
pub(crate) fn declared(writer: &mut Writer<'_>, variable: VariableId) -> Declared {
    if let Some(declared) = writer.interface.declared[variable] {
        return declared;
    }
    super::lengths::declare(writer, writer.module.variables[variable].data);
    let declared = declare(writer, variable);
    annotate(writer, declared.id, &writer.module.variables[variable]);
    writer.interface.declared[variable] = Some(declared);
    declared
}

/// Declares what must be there even if the code doesn't use it. The next stage may declare an input that
/// this one never writes, and Vulkan wants it matched.
pub(crate) fn declare_required(writer: &mut Writer<'_>) {
    let (module, options) = (writer.module, writer.options);
    for (id, variable) in module.variables.iter() {
        let is_required = match &variable.storage {
            Storage::Output(varying) => varying.builtin.is_none(),
            Storage::Input(varying) => varying.builtin.is_none() && options.keep_inputs,
            Storage::Resource(_) if !options.keep_resources || writer.interface.usage[id].is_used => false,
            Storage::Resource(resource) => match module.data[variable.data] {
                Data::Opaque | Data::Words { .. } => !resource.heap,
                _ => !resource.heap && has_contents(&module.data, variable.data),
            },
            _ => false,
        };
        if is_required {
            declared(writer, id);
        }
    }
}

pub(super) fn layout<'a>(writer: &'a mut Writer<'_>, form: Form) -> Layout<'a> {
    Layout { table: &writer.module.data, layouts: &mut writer.interface.layouts, out: &mut writer.out, form }
}

fn declare(writer: &mut Writer<'_>, id: VariableId) -> Declared {
    let variable = &writer.module.variables[id];
    let class = match &variable.storage {
        Storage::Resource(resource) => return resources::declare(writer, id, resource),
        Storage::Input(varying) | Storage::Output(varying) => return varyings::declare(writer, id, varying),
        Storage::Local | Storage::RayQuery => StorageClass::Function,
        Storage::Private | Storage::Table(_) => StorageClass::Private,
        Storage::Shared => StorageClass::Workgroup,
        Storage::Payload => StorageClass::TaskPayloadWorkgroupEXT,
        Storage::Specialization { .. } => unreachable!("a specialization constant is only loaded"),
    };
    let form = Form::new(Memory::Own, writer.interface.usage[id]);
    let ty = if variable.storage == Storage::RayQuery {
        writer.out.require(Capability::RayQueryKHR);
        writer.out.shared_type(Op::TypeRayQueryKHR, &[])
    } else {
        layout(writer, form).declare(variable.data)
    };
    let initializer = match &variable.storage {
        Storage::Table(values) => Some(table(writer, variable.data, &mut values.iter())),
        _ => None,
    };
    Declared { id: writer.out.variable(class, ty, initializer), class, ty, form, is_wrapped: false }
}

/// A constant of type `data`, from the next of `leaves`.
fn table(writer: &mut Writer<'_>, data: DataId, leaves: &mut std::slice::Iter<'_, Value>) -> Id {
    let types = &writer.module.data;
    let parts: Ids = match &types[data] {
        Data::Array { element, length, .. } => {
            (0..*length).map(|_| table(writer, *element, leaves)).collect()
        }
        Data::Struct { members, .. } => {
            let members = members.iter().filter(|member| types.leaves(member.data) > 0);
            members.map(|member| table(writer, member.data, leaves)).collect()
        }
        _ => return writer.id(*leaves.next().expect("a table has a constant for each leaf")),
    };
    let ty = layout(writer, Form::OWN).declare(data);
    writer.out.new_constant(Op::ConstantComposite, ty, &parts)
}

/// The value of the specialization constant with this number, as a `leaf`.
pub(crate) fn specialization(
    writer: &mut Writer<'_>,
    number: u32,
    name: &str,
    leaf: Leaf,
    default: u64,
) -> Id {
    let known = writer.interface.specializations.get(&number).filter(|known| known.1 == leaf);
    if let Some(&(id, _)) = known {
        return id;
    }
    let id = writer.out.specializable(leaf, default);
    writer.out.decorate(id, Decoration::SpecId, &[number]);
    writer.out.name(id, name);
    writer.interface.specializations.insert(number, (id, leaf));
    id
}
