//! What glslang writes, as it is, after `spirv-opt -O`, and with its merge instructions removed.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use prismc_base::Stage;
use prismc_testkit::{
    Bound, Device, Draw, Format, Image, Pass, Primitives, Region, Resource, Role, Sampler, Shader, Shape,
    Slot, Topology, Vulkan, Work, disassemble, glslang, optimize, to_bytes, to_words, validate,
};

use crate::translate;
use crate::words::without_merges;

const BUFFER_WORDS: u32 = 2048;

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(name)
}

pub(crate) fn module(name: &str) -> Vec<u8> {
    glslang(&path(name), &["--target-env", "vulkan1.2"]).unwrap()
}

/// The names of the shaders in `tests/glsl`, in order.
pub(crate) fn names() -> BTreeSet<String> {
    let names = fs::read_dir(path("glsl")).unwrap().map(|entry| entry.unwrap().file_name());
    names.map(|name| format!("glsl/{}", name.display())).filter(|name| !name.ends_with(".glsl")).collect()
}

fn variants(name: &str) -> [(&'static str, Vec<u8>); 5] {
    let (plain, optimized) = (module(name), optimize(&module(name)).unwrap());
    [
        ("without merges", without_merges(&plain)),
        ("optimized, without merges", without_merges(&optimized)),
        ("as it is", plain),
        ("optimized", optimized),
        ("1.6, with debug information", glslang(&path(name), &["--target-env", "vulkan1.3", "-g"]).unwrap()),
    ]
}

#[test]
fn every_variant_translates_to_a_valid_module() {
    for name in names() {
        for (variant, module) in variants(&name) {
            validate(&translate(&module)).unwrap_or_else(|error| panic!("{name}, {variant}: {error}"));
        }
    }
}

/// Four buffers of noise, after one group has run.
fn dispatch(device: &mut Vulkan, module: &[u8], constants: &[(u32, u32)]) -> Vec<Vec<u32>> {
    let buffer = |binding: u32| {
        let noise = (0..BUFFER_WORDS)
            .map(|index| (index + 77 * binding).wrapping_mul(0x9e37_79b1).rotate_left(index % 7));
        let data = to_bytes(&noise.collect::<Vec<_>>());
        device
            .create(&Resource {
                role: Role::Write,
                format: Format::UINT,
                shape: Shape::Raw(4 * BUFFER_WORDS),
                data,
            })
            .unwrap()
    };
    let buffers = [0, 1, 2, 3].map(buffer);
    let constants = constants.iter().map(|&(id, value)| (id, to_bytes(&[value]))).collect();
    let pass = Pass {
        shaders: vec![Shader { constants, ..Shader::new(Stage::Compute, module) }],
        bindings: (0..)
            .zip(buffers)
            .map(|(binding, buffer)| (Slot::binding(0, binding), Bound::Resource(buffer)))
            .collect(),
        push_constants: Vec::new(),
        work: Work::Dispatch([1, 1, 1]),
    };
    device.run(&pass).unwrap();
    buffers.map(|buffer| to_words(&device.read_buffer(buffer).unwrap())).into()
}

fn assert_same_results(name: &str, modules: &[(&str, Vec<u8>)], constants: &[(u32, u32)]) {
    let device = &mut Vulkan::open().unwrap();
    let expected = dispatch(device, &module(name), constants);
    for (variant, module) in modules {
        for (found, expected) in dispatch(device, &translate(module), constants).iter().zip(&expected) {
            for (row, (found, expected)) in found.chunks(16).zip(expected.chunks(16)).enumerate() {
                assert_eq!(found, expected, "{name}, {variant}, row {row}");
            }
        }
    }
}

macro_rules! computes_what_the_original_does {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            let name = concat!("glsl/", stringify!($name), ".comp");
            assert_same_results(name, &variants(name), &[]);
        }
    )*};
}

mod computes_what_the_original_does {
    use super::*;

    computes_what_the_original_does!(
        aggregates,
        arrays_of_any_length,
        atomics,
        control_flow,
        floats,
        integers,
        layouts,
        matrices,
        specialization,
        subgroups,
        wide_and_narrow
    );
}

#[test]
fn specialization_constants_can_still_be_set() {
    for name in ["glsl/specialization.comp", "glsl/arrays_of_any_length.comp"] {
        assert_same_results(name, &variants(name), &[(3, 7), (5, 0), (8, 2.5f32.to_bits()), (9, 3)]);
    }
}

#[test]
fn versions_1_0_and_1_3_are_read() {
    for name in ["glsl/layouts.comp", "glsl/atomics.comp"] {
        let older = ["vulkan1.0", "vulkan1.1"]
            .map(|target| (target, glslang(&path(name), &["--target-env", target]).unwrap()));
        assert_same_results(name, &older, &[]);
    }
}

#[test]
fn a_draw_gives_the_pixels_of_the_original() {
    let mut device = Vulkan::open().unwrap();
    let mut draw = |vertex: &[u8], pixel: &[u8]| {
        let data = to_bytes(&(0..4 * 21u16).map(|number| f32::from(number).to_bits()).collect::<Vec<_>>());
        let mut create = |role, image, data| {
            device
                .create(&Resource { role, format: Format::FLOAT4, shape: Shape::Image(image), data })
                .unwrap()
        };
        let (image, target) = (
            create(Role::Read, Image { levels: 3, ..Image::new(4, 4) }, data),
            create(Role::Target, Image::new(10, 8), Vec::new()),
        );
        let triangle = Primitives::Vertices { topology: Topology::TriangleList, count: 3, instances: 1 };
        let pass = Pass {
            shaders: vec![Shader::new(Stage::Vertex, vertex), Shader::new(Stage::Pixel, pixel)],
            bindings: [Bound::Resource(image), Bound::Sampler(Sampler::default())]
                .map(|bound| (Slot::binding(0, 0), bound))
                .into(),
            push_constants: Vec::new(),
            work: Work::Draw(Box::new(Draw { targets: vec![Some(target)], ..Draw::new(triangle) })),
        };
        device.clear(target, [-1.0; 4]).and_then(|()| device.run(&pass)).unwrap();
        let pixels = device.read_image(target, Region { x: 0, y: 0, z: 0, width: 10, height: 8 }).unwrap();
        to_words(&pixels).into_iter().map(f32::from_bits).collect::<Vec<_>>()
    };
    let expected = draw(&module("drawn/cover.vert"), &module("drawn/sampling.frag"));
    assert_eq!(expected.iter().filter(|&&channel| channel == -1.0).count(), 4, "only one pixel is discarded");
    for ((variant, vertex), (_, pixel)) in
        variants("drawn/cover.vert").iter().zip(variants("drawn/sampling.frag"))
    {
        assert_eq!(draw(&translate(vertex), &translate(&pixel)), expected, "{variant}");
    }
}

#[test]
fn sets_bindings_locations_offsets_and_names_come_through() {
    let listing = disassemble(&translate(&module("glsl/skinning.vert"))).unwrap();
    let wanted = [
        "OpDecorate %camera DescriptorSet 1",
        "OpDecorate %camera Binding 7",
        "OpMemberName %Camera 1 \"plane\"",
        "OpMemberDecorate %Camera 1 Offset 128",
        "OpMemberDecorate %Camera 0 MatrixStride 16",
        "OpMemberDecorate %Draw 0 Offset 16",
        "OpMemberName %Bones 0 \"bones\"",
        "0 NonWritable",
        "OpDecorate %coordinates Location 2",
        "OpDecorate %coordinates Component 1",
        "OpDecorate %frame Location 4",
        "OpDecorate %depth Component 2",
        "OpDecorate %lighting_colours Location 3",
        "OpDecorate %turn Location 6",
        "Invariant",
        "NoContraction",
    ];
    wanted.iter().for_each(|line| assert!(listing.contains(line), "{line} is missing:\n{listing}"));
}

#[test]
fn a_resource_that_differs_between_lanes_stays_marked() {
    let listing = disassemble(&translate(&module("glsl/textures.frag"))).unwrap();
    assert!(listing.contains("OpCapability SampledImageArrayNonUniformIndexing"), "{listing}");
}

#[test]
fn an_interlock_stays() {
    let listing = disassemble(&translate(&module("glsl/interlock.frag"))).unwrap();
    let parts = [
        "PixelInterlockOrderedEXT",
        "OpBeginInvocationInterlockEXT",
        "OpImageWrite",
        "OpEndInvocationInterlockEXT",
    ];
    let places = parts.map(|part| listing.find(part));
    assert!(places[0].is_some() && places.is_sorted(), "{listing}");
}

#[test]
fn an_array_of_blocks_stays_with_its_patch() {
    for name in ["glsl/patch_blocks.tesc", "glsl/patch_blocks.tese"] {
        let listing = disassemble(&translate(&module(name))).unwrap();
        assert!(listing.contains("OpDecorate %edges Patch"), "{listing}");
    }
}

#[test]
fn a_volatile_or_coherent_access_through_an_address_stays_volatile() {
    for name in ["glsl/volatile_members.comp", "glsl/volatile_accesses.comp"] {
        let listing = disassemble(&translate(&module(name))).unwrap();
        let accesses = listing.lines().filter(|line| line.contains("Aligned"));
        let are_volatile: Vec<_> = accesses.map(|line| line.contains("Volatile")).collect();
        assert_eq!(are_volatile, [true, false, true], "{listing}");
    }
}
