//! What the metadata says arrives in the module's interface.

use prismc_dxil_in::translate;
use prismc_ir::{Domain, Module, Number, Packing, Partitioning, Rate, Resource, Storage, Variable, Winding};

use crate::sample;

fn read(name: &str) -> Module {
    translate(&sample(name), None).unwrap()
}

fn variable<'m>(module: &'m Module, name: &str) -> &'m Variable {
    module.variables.values().find(|variable| variable.name == name).unwrap_or_else(|| panic!("no `{name}`"))
}

fn resource<'m>(module: &'m Module, name: &str) -> &'m Resource {
    variable(module, name).resource().unwrap()
}

#[test]
fn resources_keep_their_names_registers_and_texels() {
    let module = read("resources");
    let (frame, layers) = (resource(&module, "Frame"), resource(&module, "layers"));
    assert_eq!((frame.register.index, frame.register.space), (Some(1), 2));
    assert_eq!((layers.register.index, layers.count), (Some(20), Some(4)));
    assert_eq!((layers.image.texel, layers.image.lanes), (Number::Unorm, 2));
    assert_eq!(resource(&module, "stamps").image.texel, Number::Uint64);
    assert!(resource(&module, "masses").coherent && resource(&module, "shadow").comparison);
    assert!(resource(&module, "SamplerDescriptorHeap").heap);
}

#[test]
fn buffers_reflect_their_layouts() {
    let module = read("resources");
    let uniforms = resource(&module, "Frame").uniforms.iter();
    let uniforms: Vec<_> = uniforms.map(|it| (&*it.name, &*it.ty.name, it.offset, it.ty.size)).collect();
    let expected = [
        ("tint", "min16float4", 0, 16),
        ("stamp", "uint64_t", 16, 8),
        ("index", "uint", 24, 4),
        ("skew", "float3x2", 32, 40),
        ("items", "Item", 80, 244),
    ];
    assert_eq!(uniforms, expected);

    let element = resource(&module, "source").element.as_ref().unwrap();
    let offsets: Vec<_> = element.fields.iter().map(|field| field.offset).collect();
    assert_eq!((element.size, &offsets[..]), (64, &[0, 16, 24, 48][..]));
}

#[test]
fn each_row_of_a_signature_is_a_variable() {
    let module = read("hull");
    let second = variable(&module, "out.TEXCOORD1").varying().unwrap();
    assert_eq!((second.register, second.rate), (Some(Packing { row: 2, lane: 0 }), Rate::Vertex));
    assert_eq!(variable(&module, "out.SV_TESSFACTOR2").varying().unwrap().rate, Rate::Patch);
    let settings = &module.settings;
    assert_eq!(settings.domain, Some(Domain::Triangle));
    assert_eq!(
        (settings.partitioning, settings.winding),
        (Some(Partitioning::FractionalOdd), Some(Winding::Clockwise))
    );
}

#[test]
fn both_stages_of_a_mesh_pipeline_agree_on_the_payload() {
    let leaves = ["amplification", "amplification-local", "mesh"].map(|name| {
        let module = read(name);
        let payload = variable(&module, "payload");
        assert_eq!(payload.storage, Storage::Payload);
        module.data.leaves(payload.data)
    });
    assert_eq!(leaves, [14; 3]);
}
