//! `prismc reflect`.

use serde_json::{Value, json};

use crate::folder::Folder;

const SHADER: &str = "
struct Light { float3 color; float range[2]; };
cbuffer Frame : register(b2) { float unused = 1; row_major float3x4 view; Light light; };
Texture2DArray<uint4> layers[2] : register(t3);
AppendStructuredBuffer<Light> lights : register(u1);
Texture2D idle;
float4 main(float4 position : SV_Position, float2 uv : TEXCOORD1, float fog : FOG) : SV_Target
{
    lights.Append(light);
    return layers[1][uint3(uv, fog)] + view[0];
}";

fn reflect(folder: &Folder, line: &str) -> Value {
    serde_json::from_str(&folder.run(&format!("reflect {line}"), 0).stdout).unwrap()
}

/// Of each element of an array, these fields.
fn pick(array: &Value, fields: &[&str]) -> Value {
    let row = |element: &Value| Value::from_iter(fields.iter().map(|field| element[field].clone()));
    array.as_array().unwrap().iter().map(row).collect()
}

fn named<'a>(reflection: &'a Value, name: &str) -> &'a Value {
    reflection["resources"].as_array().unwrap().iter().find(|resource| resource["name"] == name).unwrap()
}

#[test]
fn used_resources_have_their_registers_and_slots() {
    let reflection = reflect(&Folder::with(&[("a.hlsl", SHADER)]), "a.hlsl -T ps_5_0 -fvk-t-shift 100 all");
    assert_eq!(pick(&json!([reflection]), &["version", "stage", "entry"]), json!([[1, "pixel", "main"]]));
    let register = |class, index| json!({"class": class, "index": index, "space": 0});
    let slot = |binding| json!({"set": 0, "binding": binding});
    assert_eq!(
        pick(&reflection["resources"], &["name", "kind", "count", "register", "slot", "counter"]),
        json!([
            ["Frame", "uniform_buffer", 1, register("b", 2), slot(10), null],
            ["layers", "sampled_image", 2, register("t", 3), slot(103), null],
            ["lights", "storage_buffer", 1, register("u", 1), slot(8), slot(0)],
        ])
    );
    let image = json!({"dimension": "2d", "arrayed": true, "multisampled": false, "scalar": "uint32"});
    assert_eq!(named(&reflection, "layers")["image"], image);
}

#[test]
fn layouts_and_signatures_are_the_same_from_source_and_from_bytecode() {
    let folder = Folder::with(&[("a.hlsl", SHADER)]);
    folder.run("compile a.hlsl -T ps_5_0 --to dxbc -o a.dxbc", 0);
    for line in ["a.hlsl -T ps_5_0", "a.hlsl -T ps_6_0", "a.dxbc"] {
        let reflection = reflect(&folder, line);
        let (frame, lights) = (named(&reflection, "Frame"), named(&reflection, "lights"));
        assert_eq!(
            pick(
                &frame["members"],
                &["name", "offset", "size", "rows", "columns", "matrix_order", "default"]
            ),
            json!([
                ["unused", 0, 4, 1, 1, null, [1f32.to_bits()]],
                ["view", 16, 48, 3, 4, "row_major", null],
                ["light", 64, 36, 1, 1, null, null],
            ]),
            "{line}"
        );
        let fields = ["name", "offset", "lengths", "stride"];
        let packed = |offset, stride| json!([["color", 0, [], null], ["range", offset, [2], stride]]);
        assert_eq!(pick(&frame["members"][2]["members"], &fields), packed(16, 16), "{line}");
        assert_eq!(pick(&lights["members"], &fields), packed(12, 4), "{line}");
        assert_eq!((&frame["size"], &lights["stride"]), (&json!(112), &json!(20)), "{line}");
        let place = |index, component| json!({"index": index, "component": component});
        assert_eq!(
            pick(&reflection["inputs"], &["semantic", "index", "lanes", "builtin", "register", "location"]),
            json!([
                ["SV_Position", 0, 4, "position", place(0, 0), null],
                ["TEXCOORD", 1, 2, null, place(1, 0), place(0, 0)],
                ["FOG", 0, 1, null, place(1, 2), place(0, 2)],
            ]),
            "{line}"
        );
    }
}

#[test]
fn spirv_has_slots_and_offsets_but_no_registers() {
    let folder = Folder::with(&[("a.hlsl", SHADER)]);
    folder.run("compile a.hlsl -T ps_5_0 -o a.spv", 0);
    let reflection = reflect(&folder, "a.spv");
    let frame = named(&reflection, "Frame");
    assert_eq!((&frame["register"], &frame["slot"]["binding"]), (&Value::Null, &json!(10)));
    assert_eq!(
        pick(&frame["members"], &["name", "offset", "size"]),
        json!([["unused", 0, 4], ["view", 16, 48], ["light", 64, 36]])
    );
}

#[test]
fn a_compute_shader_has_its_group_size_and_constants() {
    let source = "[[vk::constant_id(7)]] const int bias = -2;
        struct Arguments { uint count; }; [[vk::push_constant]] Arguments arguments;
        RWBuffer<int> data;
        [numthreads(8, 4, 2)] void main() { data[arguments.count] = bias; }";
    let reflection = reflect(&Folder::with(&[("a.hlsl", source)]), "a.hlsl -T cs_6_0");
    assert_eq!(reflection["group_size"], json!([8, 4, 2]));
    let constant = json!({"name": "bias", "id": 7, "scalar": "int32", "default": -2i32 as u32});
    assert_eq!(reflection["specialization_constants"], json!([constant]));
    assert_eq!(
        pick(&reflection["resources"], &["kind", "slot"]),
        json!([["push_constants", null], ["storage_texel_buffer", {"set": 0, "binding": 3}]])
    );
}

#[test]
fn an_array_of_typed_constant_buffers_keeps_its_members_in_bytecode() {
    let source = "struct Item { float3 color; uint tag; }; ConstantBuffer<Item> items[2];
        float3 main() : SV_Target { return items[1].color; }";
    let folder = Folder::with(&[("a.hlsl", source)]);
    folder.run("compile a.hlsl -T ps_5_1 --to dxbc -o a.dxbc", 0);
    for line in ["a.hlsl -T ps_5_1", "a.dxbc"] {
        let reflection = reflect(&folder, line);
        let members = pick(&named(&reflection, "items")["members"], &["name", "offset"]);
        assert_eq!(members, json!([["color", 0], ["tag", 12]]), "{line}");
    }
}

/// The registers are those of Microsoft's listings.
#[test]
fn arrays_and_matrices_are_packed_as_each_compiler_does() {
    let check = |profile: &str, attributes: &str, fields: &str, expected: &str| {
        let text = format!(
            "struct Pair {{ float a; row_major float3x2 b; }}; struct Input {{ {fields} }};
            {attributes} float4 main(Input input) : {} {{ return 0; }}",
            if attributes.is_empty() { "SV_Target" } else { "SV_Position" }
        );
        let reflection = reflect(&Folder::with(&[("a.hlsl", &text)]), &format!("a.hlsl -T {profile}"));
        let place =
            |input: &Value| format!("{}.{}", input["register"]["index"], input["register"]["component"]);
        let places: Vec<_> = reflection["inputs"].as_array().unwrap().iter().map(place).collect();
        assert_eq!(places.join(" "), expected, "{fields}");
    };
    check("ps_6_0", "", "float a : A; float b : B; float2 c[3] : C;", "0.0 0.1 0.2 1.2 2.2");
    check("ps_6_0", "", "uint3 a[2] : A; bool b : SV_IsFrontFace;", "0.0 1.0 2.0");
    check("ps_6_0", "", "float a : SV_ClipDistance; float b : SV_CullDistance;", "0.0 0.1");
    check(
        "ds_6_0",
        "[domain(\"tri\")]",
        "float2 a[3] : A; float b[3] : SV_TessFactor; float2 c : C; float d : SV_InsideTessFactor;",
        "0.0 1.0 2.0 0.3 1.3 2.3 3.0 3.2",
    );
    // FXC takes no doubles here. Each column needs two registers.
    check("ps_5_0", "", "double4x2 a : A;", "0.0 2.0");
    check("ps_5_0", "", "Pair a[2] : A; float b : B;", "0.0 1.0 2.0 3.0 4.0 0.2 1.2 2.2 0.1");
}
