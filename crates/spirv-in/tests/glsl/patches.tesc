#version 460

layout(vertices = 4) out;
layout(location = 0) in vec3 normals[];
layout(location = 0) out vec3 patch_normals[];
layout(location = 1) patch out vec3 centre;

void main() {
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID % gl_PatchVerticesIn].gl_Position;
    patch_normals[gl_InvocationID] = normals[gl_InvocationID];
    barrier();
    gl_TessLevelOuter[gl_InvocationID] = length(patch_normals[(gl_InvocationID + 1) % 4]);
    if (gl_InvocationID == 0) {
        centre = gl_out[1].gl_Position.xyz + float(gl_PrimitiveID);
        gl_TessLevelInner[0] = gl_TessLevelInner[1] = 3.0;
    }
}
