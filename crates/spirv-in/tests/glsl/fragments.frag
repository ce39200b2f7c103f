#version 460
#extension GL_EXT_demote_to_helper_invocation : require

layout(location = 0) in vec2 smooth_value;
layout(location = 1) sample in vec3 sampled_value;
layout(location = 2) in Block { flat uint id; vec2 list[2]; } block;
layout(location = 0, index = 0) out vec4 colour;
layout(location = 0, index = 1) out vec4 blend;
layout(depth_greater) out float gl_FragDepth;
in float gl_ClipDistance[1];

void main() {
    if (smooth_value.x < 0.0) discard;
    if (smooth_value.y < 0.0) demote;
    colour = vec4(dFdx(smooth_value), dFdyFine(smooth_value)) + fwidth(sampled_value.x) + dFdxCoarse(sampled_value.y);
    colour.xy += interpolateAtCentroid(smooth_value) + interpolateAtSample(block.list[1], 2);
    colour.z += interpolateAtOffset(sampled_value.z, gl_SamplePosition - 0.5) + fwidthFine(gl_ClipDistance[0]);
    blend = gl_FrontFacing && !helperInvocationEXT() ? gl_FragCoord : vec4(block.list[block.id], gl_PointCoord);
    blend.w = float(gl_PrimitiveID + gl_SampleID + gl_Layer + gl_ViewportIndex);
    gl_SampleMask[0] = gl_SampleMaskIn[0] & 5;
    gl_FragDepth = gl_FragCoord.z + 0.125;
}
