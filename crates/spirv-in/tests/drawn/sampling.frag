#version 460

layout(location = 0) in Surface { vec4 place; flat int number; vec2 list[2]; } surface;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform sampler2D image;

void main() {
    vec4 place = surface.place;
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 results[] = {
        texture(image, place.xy, 1.0),
        textureProj(image, place),
        textureProjLodOffset(image, place.xyz, 0.0, ivec2(1, -1)),
        textureGrad(image, place.xy, vec2(0.5, 0), vec2(0, 0.5)),
        texelFetchOffset(image, pixel >> 2, 0, ivec2(1)),
        textureGather(image, place.xy, 2),
        textureGatherOffsets(image, place.xy, ivec2[](ivec2(0), ivec2(1, 0), ivec2(-1), ivec2(0, 2)), 1),
        vec4(textureSize(image, 1), textureQueryLevels(image), gl_FragCoord.w),
        vec4(fwidth(place.zw), dFdxFine(surface.list[surface.number])),
        vec4(interpolateAtOffset(surface.list[1], vec2(0.25)), interpolateAtCentroid(surface.place.z), gl_HelperInvocation),
    };
    if (pixel == ivec2(3, 5)) discard;
    colour = results[pixel.x % results.length()];
}
