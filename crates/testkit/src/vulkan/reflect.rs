//! Reads what a pipeline must know from a valid SPIR-V module. It shares no code with the compiler.

use std::collections::HashMap;

use anyhow::{Context, Result, bail};
use ash::vk::DescriptorType as Kind;
use spirv::{Capability, Decoration, Dim, Op, StorageClass};

use crate::to_bytes;

#[derive(Default)]
pub(super) struct Module {
    /// The name of the first entry point.
    pub(super) entry: String,
    pub(super) capabilities: Vec<Capability>,
    pub(super) extensions: Vec<String>,
    pub(super) descriptors: Vec<Descriptor>,
    /// The name and location of each input that isn't built in.
    pub(super) inputs: Vec<(String, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Descriptor {
    pub(super) set: u32,
    pub(super) binding: u32,
    pub(super) kind: Kind,
    /// `None` for an array without a bound.
    pub(super) count: Option<u32>,
    pub(super) is_layered: bool,
    pub(super) is_cube: bool,
}

const HEADER_WORDS: usize = 5;

/// An image type's `Sampled` operand, where no sampler is used with it.
const STORAGE: u32 = 2;

#[derive(Default)]
struct Declarations<'a> {
    /// Types and constants, with the operands after their id.
    definitions: HashMap<u32, (Op, &'a [u32])>,
    names: HashMap<u32, String>,
    decorations: HashMap<(u32, u32), &'a [u32]>,
}

pub(super) fn reflect(words: &[u32]) -> Result<Module> {
    let (mut module, mut seen) = (Module::default(), Declarations::default());
    let mut rest = &words[HEADER_WORDS..];
    while let Some(&first) = rest.first() {
        let (instruction, after) = rest.split_at(first as usize >> 16);
        rest = after;
        let Some(op) = Op::from_u32(first & 0xffff) else { continue };
        match (op, &instruction[1..]) {
            (Op::Capability, &[capability]) => module.capabilities.extend(Capability::from_u32(capability)),
            (Op::Extension, name) => module.extensions.push(string(name)),
            (Op::EntryPoint, [_, _, name @ ..]) if module.entry.is_empty() => module.entry = string(name),
            (Op::Name, [id, name @ ..]) => drop(seen.names.insert(*id, string(name))),
            (Op::Decorate, [id, kind, value @ ..]) => drop(seen.decorations.insert((*id, *kind), value)),
            (Op::Constant | Op::SpecConstant, [_, id, operands @ ..])
            | (
                Op::TypePointer | Op::TypeArray | Op::TypeRuntimeArray | Op::TypeStruct,
                [id, operands @ ..],
            )
            | (
                Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage | Op::TypeAccelerationStructureKHR,
                [id, operands @ ..],
            ) => {
                seen.definitions.insert(*id, (op, operands));
            }
            (Op::Variable, &[pointer, id, class, ..]) => {
                if let Some(binding) = seen.decoration(id, Decoration::Binding) {
                    module.descriptors.push(seen.descriptor(id, pointer, binding)?);
                }
                let location = seen.decoration(id, Decoration::Location);
                if let Some(location) = location.filter(|_| class == StorageClass::Input as u32) {
                    module.inputs.push((seen.names.get(&id).cloned().unwrap_or_default(), location));
                }
            }
            (Op::Function, _) => break,
            _ => {}
        }
    }
    Ok(module)
}

impl Declarations<'_> {
    /// The decoration's first operand, or 0 if it has none.
    fn decoration(&self, id: u32, kind: Decoration) -> Option<u32> {
        self.decorations.get(&(id, kind as u32)).map(|operands| operands.first().copied().unwrap_or(0))
    }

    fn definition(&self, id: u32) -> Result<(Op, &[u32])> {
        self.definitions.get(&id).copied().context("a descriptor has a type that this runner can't bind")
    }

    fn descriptor(&self, variable: u32, pointer: u32, binding: u32) -> Result<Descriptor> {
        let set = self.decoration(variable, Decoration::DescriptorSet).unwrap_or(0);
        let (_, &[class, pointee]) = self.definition(pointer)? else { bail!("a variable is no pointer") };
        let (element, count) = match self.definition(pointee)? {
            (Op::TypeArray, &[element, length]) => (element, Some(self.definition(length)?.1[0])),
            (Op::TypeRuntimeArray, &[element]) => (element, None),
            _ => (pointee, Some(1)),
        };
        let of = |kind| Descriptor { set, binding, kind, count, is_layered: false, is_cube: false };
        let of_image = |kind, operands: &[u32]| Descriptor {
            is_cube: operands[1] == Dim::DimCube as u32,
            is_layered: operands[3] != 0,
            ..of(kind)
        };
        let is_storage = class == StorageClass::StorageBuffer as u32
            || self.decoration(element, Decoration::BufferBlock).is_some();
        Ok(match self.definition(element)? {
            (Op::TypeStruct, _) if is_storage => of(Kind::STORAGE_BUFFER),
            (Op::TypeStruct, _) => of(Kind::UNIFORM_BUFFER),
            (Op::TypeAccelerationStructureKHR, _) => of(Kind::ACCELERATION_STRUCTURE_KHR),
            (Op::TypeSampler, _) => of(Kind::SAMPLER),
            (Op::TypeSampledImage, &[image]) => {
                of_image(Kind::COMBINED_IMAGE_SAMPLER, self.definition(image)?.1)
            }
            (Op::TypeImage, operands) => match (operands[1] == Dim::DimBuffer as u32, operands[5]) {
                (true, STORAGE) => of(Kind::STORAGE_TEXEL_BUFFER),
                (true, _) => of(Kind::UNIFORM_TEXEL_BUFFER),
                (false, STORAGE) => of_image(Kind::STORAGE_IMAGE, operands),
                (false, _) => of_image(Kind::SAMPLED_IMAGE, operands),
            },
            (op, _) => bail!("this runner can't bind an Op{op:?}"),
        })
    }
}

fn string(words: &[u32]) -> String {
    let bytes = to_bytes(words);
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}
