//! Runs a kernel as an application would: from its reflection alone.

use anyhow::{Context, Result, ensure};
use prismc::reflection::{ArgumentKind, Reflection, ResourceKind};
use prismc_base::Stage;
use prismc_testkit::{
    Bound, Device, Format, Handle, Pass, Resource, Role, Shader, Shape, Slot, Work, to_bytes,
};

use super::file::Test;
use super::values::Argument;

/// Where a test leaves the size of the group open, it is at most this.
const WIDEST_CHOSEN_GROUP: u32 = 16;
/// In a buffer that only the kernel fills, so that a zero that it fails to write shows.
const UNWRITTEN: u8 = 0xa5;
/// Some of piglit's tests have more work-items than elements, and count on a buffer to have room after its end.
const SLACK: usize = 16 << 10;

pub(super) fn run(
    test: &Test,
    module: &[u8],
    reflection: &Reflection,
    device: &mut dyn Device,
) -> Result<()> {
    let dimensions = test.dimensions.unwrap_or(1);
    let axes = |given: &[u32], otherwise| {
        [0, 1, 2].map(|axis| given.get(axis).copied().filter(|_| axis < dimensions).unwrap_or(otherwise))
    };
    let global = axes(&test.global_size, 1);
    let is_fixed = reflection.specialization_constants.iter().all(|constant| constant.id != 0);
    let local = match (&test.local_size[..], reflection.group_size) {
        ([], Some(required)) if is_fixed => required,
        ([], _) => {
            [(1..=WIDEST_CHOSEN_GROUP).rfind(|&width| global[0].is_multiple_of(width)).unwrap_or(1), 1, 1]
        }
        (given, _) => axes(given, 1),
    };
    let mut constants: Vec<_> = (0..).zip(local).map(|(id, length)| (id, to_bytes(&[length]))).collect();
    let mut block = [to_bytes(&axes(&test.global_offset, 0)), to_bytes(&[dimensions as u32])].concat();

    let mut results = Vec::new();
    for (position, parameter) in reflection.arguments.iter().enumerate() {
        let [input, output] = [&test.inputs, &test.outputs]
            .map(|list| list.iter().find(|argument| argument.position == position));
        let argument = input.or(output).with_context(|| format!("the test has no argument {position}"))?;
        let bytes = match parameter.kind {
            ArgumentKind::Local => {
                constants.extend(parameter.size_constant.map(|id| (id, to_bytes(&[argument.size() as u32]))));
                continue;
            }
            _ if argument.is_null => vec![0; 8],
            _ if argument.is_buffer => {
                let mut data = input.map(Argument::bytes).unwrap_or_default();
                data.resize(data.len().max(output.map_or(0, Argument::size)), UNWRITTEN);
                data.resize(data.len() + SLACK, 0);
                let buffer = create(device, data)?;
                results.extend(output.map(|output| (output, buffer)));
                device.address(buffer)?.to_le_bytes().into()
            }
            _ => argument.bytes(),
        };
        ensure!(Some(bytes.len() as u32) == parameter.size, "argument {position} has the wrong size");
        block.resize(parameter.offset.context("a value has no offset")? as usize, 0);
        block.extend(bytes);
    }
    ensure!(
        !results.is_empty() && results.len() == test.outputs.len(),
        "the test's outputs are not the kernel's buffers"
    );

    let shaders = vec![Shader { constants, ..Shader::new(Stage::Compute, module) }];
    let work = Work::Dispatch([0, 1, 2].map(|axis| global[axis] / local[axis].max(1)));
    let mut pass = Pass { shaders, bindings: Vec::new(), push_constants: Vec::new(), work };
    if reflection.resources.iter().any(|resource| resource.kind == ResourceKind::StorageBuffer) {
        pass.bindings.push((Slot::binding(0, 0), Bound::Resource(create(device, block)?)));
    } else {
        pass.push_constants = block;
    }
    device.run(&pass)?;
    // A buffer that can't be read fails the test, even one whose results are meant to differ.
    let mut compared = Ok(());
    for (output, buffer) in results {
        compared = compared.and(output.compare(&device.read_buffer(buffer)?));
    }
    if !test.must_differ {
        return compared;
    }
    ensure!(compared.is_err(), "the results were meant to differ");
    Ok(())
}

fn create(device: &mut dyn Device, data: Vec<u8>) -> Result<Handle> {
    let shape = Shape::Raw(data.len().next_multiple_of(4) as u32);
    device.create(&Resource { role: Role::Write, format: Format::UINT, shape, data })
}
