#version 460
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_samplerless_texture_functions : require

layout(location = 0) in vec4 place;
layout(location = 1) flat in ivec4 texel;
layout(location = 0) out vec4 colour;
layout(location = 1) out uvec4 numbers;

layout(binding = 0) uniform sampler2D albedo;
layout(binding = 1) uniform texture2D layers[];
layout(binding = 2) uniform sampler filters[2];
layout(binding = 3) uniform sampler2DShadow shadow;
layout(binding = 4) uniform samplerCubeArrayShadow shadows;
layout(binding = 5) uniform usampler3D volume;
layout(binding = 6) uniform sampler2DMS samples;
layout(binding = 7) uniform isamplerBuffer table;
layout(binding = 8) uniform sampler1DArray ramps;
layout(binding = 9) uniform samplerCube sky[3];
layout(set = 1, binding = 0, r32ui) uniform uimage2D counts;
layout(set = 1, binding = 1, rgba8) uniform writeonly image2DArray slices;
layout(set = 1, binding = 2, rgba16f) uniform readonly imageBuffer history;
layout(set = 1, binding = 3, input_attachment_index = 2) uniform subpassInput beneath;

vec4 blur(sampler2D source, vec2 at) { return texture(source, at, 1.0) + textureOffset(source, at, ivec2(1, -2)); }

void main() {
    colour = blur(albedo, place.xy) + textureLod(albedo, place.xy, 2.0) + textureProj(albedo, place);
    colour += textureGrad(albedo, place.xy, place.zw, place.wz) + texelFetchOffset(albedo, texel.xy, 1, ivec2(1));
    colour += texture(nonuniformEXT(sampler2D(layers[texel.x], filters[1])), place.xy) + texelFetch(layers[2], texel.xy, 0);
    colour += texture(shadow, place.xyz) + textureProjLod(shadow, place, 0.0) + texture(shadows, place, 0.5);
    colour += textureGather(albedo, place.xy, 2) + textureGatherOffset(shadow, place.xy, 0.5, texel.zw);
    colour += textureGatherOffsets(albedo, place.xy, ivec2[](ivec2(0), ivec2(1), ivec2(2), ivec2(3)));
    colour += texelFetch(samples, texel.xy, texel.z) + texture(ramps, place.xy) + texture(sky[texel.w], place.xyz);
    colour += imageLoad(history, texel.x) + subpassLoad(beneath) + textureQueryLod(albedo, place.xy).xyxy;
    numbers = texture(volume, place.xyz) + uvec4(texelFetch(table, texel.x)) + imageAtomicAdd(counts, texel.xy, 1u);
    numbers += uvec4(textureSize(volume, 1), textureQueryLevels(albedo)) + uvec4(imageSize(slices), textureSamples(samples));
    numbers += uvec4(textureSize(samples), textureSize(table), imageSize(history)) + imageLoad(counts, texel.zw);
    imageStore(slices, texel.xyz, colour);
}
