#version 460
#extension GL_NV_compute_shader_derivatives : require

layout(local_size_x = 2, local_size_y = 2, derivative_group_quadsNV) in;
layout(binding = 0) uniform sampler2D image;
layout(binding = 1) buffer Results { vec4 results[]; };

void main() {
    results[gl_LocalInvocationIndex] = texture(image, vec2(gl_LocalInvocationID.xy));
}
