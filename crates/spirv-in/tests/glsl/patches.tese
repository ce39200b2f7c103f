#version 460

layout(quads, fractional_odd_spacing, cw) in;
layout(location = 0) in vec3 patch_normals[];
layout(location = 1) patch in vec3 centre;
layout(location = 0) out vec3 normal;

void main() {
    gl_Position = mix(gl_in[0].gl_Position, gl_in[3].gl_Position, gl_TessCoord.x) + vec4(centre, gl_TessLevelOuter[2]);
    normal = mix(patch_normals[1], patch_normals[2], gl_TessCoord.y);
}
