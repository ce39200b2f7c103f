/* Shaders that between them fill every field of the reflection interfaces. */
static const struct shader { const char *profile, *text; } shaders[] = {
    {"ps_5_0",
     "struct Light { float3 direction; row_major float2x3 cone; int flags[2]; };\n"
     "cbuffer Scene : register(b2) { Light lights[2]; Light sun; float4x4 view; bool unused; };\n"
     "cbuffer Packed { float2 late : packoffset(c1.z); uint early : packoffset(c0); };\n"
     "tbuffer Bones { float4 bones[3]; };\n"
     "float4 tint = float4(1, 2, 3, 4); double scale;\n"
     "Texture2D<float2> pages[2] : register(t4); Texture2DMS<uint, 4> marks; TextureCube sky;\n"
     "SamplerState filter; SamplerComparisonState shadow;\n"
     "float4 main(float4 position : SV_Position, sample float2 uv : TEXCOORD3, bool front : SV_IsFrontFace,\n"
     "            out float depth : SV_Depth, out uint coverage : SV_Coverage) : SV_Target1 {\n"
     "    depth = sky.SampleCmpLevelZero(shadow, sun.direction, late.x); coverage = marks.Load(0, early);\n"
     "    return mul(tint, view) * pages[1].Sample(filter, uv).y + bones[lights[1].flags[front]] + (float)(scale * scale); }\n"},
    {"vs_4_0",
     "struct Pair { float a; int2 b; }; Pair pair; float4x3 world;\n"
     "float4 main(float3 p : POSITION, uint id : SV_VertexID, out float2 clip : SV_ClipDistance) : SV_Position {\n"
     "    clip = id + pair.b; return mul(world, p); }\n"},
    {"cs_5_1",
     "struct Item { float3 position; uint tag; };\n"
     "StructuredBuffer<Item> source : register(t1, space3); AppendStructuredBuffer<Item> target;\n"
     "RWByteAddressBuffer raw; RWTexture3D<unorm float4> volume; ConstantBuffer<Item> presets[2];\n"
     "[numthreads(8, 4, 2)] void main(uint3 id : SV_DispatchThreadID) {\n"
     "    target.Append(source[id.x]); raw.InterlockedAdd(0, presets[1].tag); GroupMemoryBarrierWithGroupSync(); volume[id] = 1; }\n"},
    {"ps_5_1",
     "struct Item { float4 color; }; tbuffer Table : register(t9) { float4 row; }; cbuffer Frame : register(b3) { uint at; };\n"
     "ConstantBuffer<Item> one : register(b1); ConstantBuffer<Item> many[] : register(b0, space1); Texture2D all[] : register(t0, space1);\n"
     "float4 main() : SV_Target { return row + one.color + many[at].color + all[at].Load(0); }\n"},
    {"gs_5_0",
     "struct A { float4 p : SV_Position; }; struct B { min16float2 uv : UV; };\n"
     "[maxvertexcount(5)] [instance(3)] void main(lineadj A v[4], inout PointStream<A> a, inout PointStream<B> b) {\n"
     "    a.Append(v[2]); b.Append((B)1); }\n"},
    {"hs_5_0",
     "struct V { float3 p : P; }; struct F { float edges[4] : SV_TessFactor; float inside[2] : SV_InsideTessFactor; };\n"
     "F constants() { return (F)2; }\n"
     "[domain(\"quad\")] [partitioning(\"pow2\")] [outputtopology(\"triangle_ccw\")] [outputcontrolpoints(4)]\n"
     "[patchconstantfunc(\"constants\")] V main(InputPatch<V, 3> v) { return v[1]; }\n"},
    {"ds_5_0",
     "[domain(\"isoline\")] float4 main(float factors[2] : SV_TessFactor, float2 uv : SV_DomainLocation) : SV_Position {\n"
     "    return factors[1] * uv.x; }\n"},
    {"ps_4_1", "float4 main(uint index : SV_SampleIndex) : SV_Target { return index; }\n"},
    {"ps_5_0", "[earlydepthstencil] float4 main() : SV_Target { return 1; }\n"},
    {"ps_4_0_level_9_3", "float4 main() : SV_Target { return 1; }\n"},
    {"vs_4_0_level_9_1", "float4 main() : SV_Position { return 1; }\n"},
    {"ps_5_0",
     "interface IShade { float shade(); }; class Base : IShade { float level; float shade() { return level; } };\n"
     "class Derived : Base { float2 more; }; IShade shades[2]; IShade last; Derived derived;\n"
     "float main() : SV_Target { return shades[1].shade() + last.shade() + derived.more.y; }\n"},
};
