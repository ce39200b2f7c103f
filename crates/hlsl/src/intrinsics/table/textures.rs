//! The methods of textures, typed buffers and input attachments, and Direct3D 9's `tex` functions.

use prismc_base::Stage;
use prismc_ir::Dimension::{Cube, One, Three, Two};
use prismc_ir::Op;

use crate::intrinsics::Action::{Direct, Texture};
use crate::intrinsics::Legacy::*;
use crate::intrinsics::Texture::QueryLevel;
use crate::intrinsics::Texture::{Dimensions, Gather, Legacy, Load, Sample, SampleLevelZero, SamplePosition};
use crate::intrinsics::row::{Receivers, Row, function, method};

const GATHERED: Receivers = Receivers::PLANE.union(Receivers::CUBE);
const COMPARED: Receivers = GATHERED.union(Receivers::LINE);
const SAMPLED: Receivers = COMPARED.union(Receivers::VOLUME);
const MIPPED: Receivers = SAMPLED.difference(Receivers::CUBE);
const INDEXED: Receivers = MIPPED.union(Receivers::MULTISAMPLED).union(Receivers::TYPED_BUFFER);
const WITH_SAMPLES: Receivers = Receivers::MULTISAMPLED.union(Receivers::MULTISAMPLED_STORAGE);
const TEXTURES: Receivers = SAMPLED.union(INDEXED).union(WITH_SAMPLES).union(Receivers::STORAGE);

#[rustfmt::skip]
pub(super) const METHODS: &[Row] = &[
    method(SAMPLED, "Element Sample(SamplerState sampler, float<coordinates> location, int<axes> offset?, float clamp?, out uint status?)", Texture(Sample)),
    method(SAMPLED, "Element SampleBias(SamplerState sampler, float<coordinates> location, float bias, int<axes> offset?, float clamp?, out uint status?)", Texture(Sample)),
    method(SAMPLED, "Element SampleLevel(SamplerState sampler, float<coordinates> location, float level, int<axes> offset?, out uint status?)", Texture(Sample)),
    method(SAMPLED, "Element SampleGrad(SamplerState sampler, float<coordinates> location, float<axes> ddx, float<axes> ddy, int<axes> offset?, float clamp?, out uint status?)", Texture(Sample)),
    method(COMPARED, "float SampleCmp(SamplerComparisonState sampler, float<coordinates> location, float reference, int<axes> offset?, float clamp?, out uint status?)", Texture(Sample)).since(4, 0),
    method(COMPARED, "float SampleCmpLevelZero(SamplerComparisonState sampler, float<coordinates> location, float reference, int<axes> offset?, out uint status?)", Texture(SampleLevelZero)).since(4, 0),
    method(COMPARED, "float SampleCmpLevel(SamplerComparisonState sampler, float<coordinates> location, float reference, float level, int<axes> offset?, out uint status?)", Texture(Sample)).since(6, 7),
    method(COMPARED, "float SampleCmpBias(SamplerComparisonState sampler, float<coordinates> location, float reference, float bias, int<axes> offset?, float clamp?, out uint status?)", Texture(Sample)).since(6, 8),
    method(COMPARED, "float SampleCmpGrad(SamplerComparisonState sampler, float<coordinates> location, float reference, float<axes> ddx, float<axes> ddy, int<axes> offset?, float clamp?, out uint status?)", Texture(Sample)).since(6, 8),

    method(SAMPLED, "float CalculateLevelOfDetail(SamplerState sampler, float<axes> location)", Texture(QueryLevel(0))).since(4, 1),
    method(SAMPLED, "float CalculateLevelOfDetail(SamplerComparisonState sampler, float<axes> location)", Texture(QueryLevel(0))).since(6, 8),
    method(SAMPLED, "float CalculateLevelOfDetailUnclamped(SamplerState sampler, float<axes> location)", Texture(QueryLevel(1))).since(4, 1),
    method(SAMPLED, "float CalculateLevelOfDetailUnclamped(SamplerComparisonState sampler, float<axes> location)", Texture(QueryLevel(1))).since(6, 8),

    method(GATHERED, "texel4 Gather(SamplerState sampler, float<coordinates> location, int<axes> offset?, out uint status?)", Texture(Gather(0))).since(4, 1),
    method(GATHERED, "texel4 GatherCmp(SamplerComparisonState sampler, float<coordinates> location, float reference, int<axes> offset?, out uint status?)", Texture(Gather(0))).since(5, 0),
    method(Receivers::PLANE, "texel4 GatherRaw(SamplerState sampler, float<coordinates> location, int<axes> offset?, out uint status?)", Texture(Gather(0))).since(6, 7),
    method(GATHERED, "texel4 GatherRed(SamplerState sampler, float<coordinates> location, int<axes> offset?, out uint status?)", Texture(Gather(0))).since(4, 1),
    method(Receivers::PLANE, "texel4 GatherRed(SamplerState sampler, float<coordinates> location, int2 offset, int2 offset2, int2 offset3, int2 offset4, out uint status?)", Texture(Gather(0))).since(4, 1),
    method(GATHERED, "texel4 GatherCmpRed(SamplerComparisonState sampler, float<coordinates> location, float reference, int<axes> offset?, out uint status?)", Texture(Gather(0))).since(5, 0),
    method(Receivers::PLANE, "texel4 GatherCmpRed(SamplerComparisonState sampler, float<coordinates> location, float reference, int2 offset, int2 offset2, int2 offset3, int2 offset4, out uint status?)", Texture(Gather(0))).since(5, 0),
    method(GATHERED, "texel4 GatherGreen(SamplerState sampler, float<coordinates> location, int<axes> offset?, out uint status?)", Texture(Gather(1))).since(5, 0),
    method(Receivers::PLANE, "texel4 GatherGreen(SamplerState sampler, float<coordinates> location, int2 offset, int2 offset2, int2 offset3, int2 offset4, out uint status?)", Texture(Gather(1))).since(5, 0),
    method(GATHERED, "texel4 GatherCmpGreen(SamplerComparisonState sampler, float<coordinates> location, float reference, int<axes> offset?, out uint status?)", Texture(Gather(1))).since(5, 0),
    method(Receivers::PLANE, "texel4 GatherCmpGreen(SamplerComparisonState sampler, float<coordinates> location, float reference, int2 offset, int2 offset2, int2 offset3, int2 offset4, out uint status?)", Texture(Gather(1))).since(5, 0),
    method(GATHERED, "texel4 GatherBlue(SamplerState sampler, float<coordinates> location, int<axes> offset?, out uint status?)", Texture(Gather(2))).since(5, 0),
    method(Receivers::PLANE, "texel4 GatherBlue(SamplerState sampler, float<coordinates> location, int2 offset, int2 offset2, int2 offset3, int2 offset4, out uint status?)", Texture(Gather(2))).since(5, 0),
    method(GATHERED, "texel4 GatherCmpBlue(SamplerComparisonState sampler, float<coordinates> location, float reference, int<axes> offset?, out uint status?)", Texture(Gather(2))).since(5, 0),
    method(Receivers::PLANE, "texel4 GatherCmpBlue(SamplerComparisonState sampler, float<coordinates> location, float reference, int2 offset, int2 offset2, int2 offset3, int2 offset4, out uint status?)", Texture(Gather(2))).since(5, 0),
    method(GATHERED, "texel4 GatherAlpha(SamplerState sampler, float<coordinates> location, int<axes> offset?, out uint status?)", Texture(Gather(3))).since(5, 0),
    method(Receivers::PLANE, "texel4 GatherAlpha(SamplerState sampler, float<coordinates> location, int2 offset, int2 offset2, int2 offset3, int2 offset4, out uint status?)", Texture(Gather(3))).since(5, 0),
    method(GATHERED, "texel4 GatherCmpAlpha(SamplerComparisonState sampler, float<coordinates> location, float reference, int<axes> offset?, out uint status?)", Texture(Gather(3))).since(5, 0),
    method(Receivers::PLANE, "texel4 GatherCmpAlpha(SamplerComparisonState sampler, float<coordinates> location, float reference, int2 offset, int2 offset2, int2 offset3, int2 offset4, out uint status?)", Texture(Gather(3))).since(5, 0),

    method(MIPPED, "Element Load(int<location> location, int<axes> offset?, out uint status?)", Texture(Load)).since(4, 0),
    method(Receivers::MULTISAMPLED, "Element Load(int<coordinates> location, int sample, int<axes> offset?, out uint status?)", Texture(Load)).since(4, 0),
    method(Receivers::TYPED_BUFFER.union(Receivers::STORAGE), "Element Load(int<coordinates> location, out uint status?)", Texture(Load)).since(4, 0),
    method(Receivers::MULTISAMPLED_STORAGE, "Element Load(int<coordinates> location, int sample, out uint status?)", Texture(Load)).since(6, 7),
    method(INDEXED, "Element operator[](uint<coordinates> location)", Texture(Load)).since(4, 0),
    method(MIPPED, "Element mips[][](uint level, uint<coordinates> location)", Texture(Load)).since(4, 0),
    method(Receivers::MULTISAMPLED, "Element sample[][](uint sample, uint<coordinates> location)", Texture(Load)).since(4, 0),
    method(Receivers::SUBPASS, "Element SubpassLoad()", Texture(Load)).only_in(&[Stage::Pixel]),
    method(Receivers::MULTISAMPLED_SUBPASS, "Element SubpassLoad(int sample)", Texture(Load)).only_in(&[Stage::Pixel]),

    method(TEXTURES, "void GetDimensions(out uint width, out uint height, out uint depth, out uint layers, out uint samples)", Texture(Dimensions)).since(4, 0),
    method(SAMPLED, "void GetDimensions(uint level, out uint width, out uint height, out uint depth, out uint layers, out uint levels)", Texture(Dimensions)).since(4, 0),
    method(WITH_SAMPLES, "float2 GetSamplePosition(int sample)", Texture(SamplePosition)).since(4, 1),
    function("bool CheckAccessFullyMapped(uint status)", Direct(Op::IsResident)).since(5, 0),
];

#[rustfmt::skip]
pub(super) const LEGACY: &[Row] = &[
    function("float4 tex1D(sampler1D sampler, float location)", Texture(Legacy(One, Plain))),
    function("float4 tex1D(sampler1D sampler, float location, float ddx, float ddy)", Texture(Legacy(One, Plain))),
    function("float4 tex1Dgrad(sampler1D sampler, float location, float ddx, float ddy)", Texture(Legacy(One, Plain))),
    function("float4 tex1Dbias(sampler1D sampler, float4 location)", Texture(Legacy(One, Bias))),
    function("float4 tex1Dlod(sampler1D sampler, float4 location)", Texture(Legacy(One, Level))),
    function("float4 tex1Dproj(sampler1D sampler, float4 location)", Texture(Legacy(One, Divisor))),
    function("float4 tex2D(sampler2D sampler, float2 location)", Texture(Legacy(Two, Plain))),
    function("float4 tex2D(sampler2D sampler, float2 location, float2 ddx, float2 ddy)", Texture(Legacy(Two, Plain))),
    function("float4 tex2Dgrad(sampler2D sampler, float2 location, float2 ddx, float2 ddy)", Texture(Legacy(Two, Plain))),
    function("float4 tex2Dbias(sampler2D sampler, float4 location)", Texture(Legacy(Two, Bias))),
    function("float4 tex2Dlod(sampler2D sampler, float4 location)", Texture(Legacy(Two, Level))),
    function("float4 tex2Dproj(sampler2D sampler, float4 location)", Texture(Legacy(Two, Divisor))),
    function("float4 tex3D(sampler3D sampler, float3 location)", Texture(Legacy(Three, Plain))),
    function("float4 tex3D(sampler3D sampler, float3 location, float3 ddx, float3 ddy)", Texture(Legacy(Three, Plain))),
    function("float4 tex3Dgrad(sampler3D sampler, float3 location, float3 ddx, float3 ddy)", Texture(Legacy(Three, Plain))),
    function("float4 tex3Dbias(sampler3D sampler, float4 location)", Texture(Legacy(Three, Bias))),
    function("float4 tex3Dlod(sampler3D sampler, float4 location)", Texture(Legacy(Three, Level))),
    function("float4 tex3Dproj(sampler3D sampler, float4 location)", Texture(Legacy(Three, Divisor))),
    function("float4 texCUBE(samplerCUBE sampler, float3 location)", Texture(Legacy(Cube, Plain))),
    function("float4 texCUBE(samplerCUBE sampler, float3 location, float3 ddx, float3 ddy)", Texture(Legacy(Cube, Plain))),
    function("float4 texCUBEgrad(samplerCUBE sampler, float3 location, float3 ddx, float3 ddy)", Texture(Legacy(Cube, Plain))),
    function("float4 texCUBEbias(samplerCUBE sampler, float4 location)", Texture(Legacy(Cube, Bias))),
    function("float4 texCUBElod(samplerCUBE sampler, float4 location)", Texture(Legacy(Cube, Level))),
    function("float4 texCUBEproj(samplerCUBE sampler, float4 location)", Texture(Legacy(Cube, Divisor))),
];
