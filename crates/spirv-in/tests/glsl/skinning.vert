#version 460
#extension GL_EXT_multiview : require

layout(location = 0) in vec3 position;
layout(location = 1) in uvec4 joints;
layout(location = 2, component = 1) in vec2 coordinates;
layout(location = 4) in mat3 frame;
layout(location = 0) out vec2 surface_coordinates;
layout(location = 0, component = 2) out float depth;
layout(location = 1) flat out ivec2 numbers;
layout(location = 2) out Lighting { noperspective vec3 normal; centroid vec4 colours[2]; } lighting;
layout(location = 6) out mat2 turn;
invariant gl_Position;
out float gl_ClipDistance[2];

layout(set = 1, binding = 7) uniform Camera { mat4 view_projection[2]; vec4 plane; } camera;
layout(set = 2, binding = 0) readonly buffer Bones { mat4x3 bones[]; };
layout(push_constant) uniform Draw { layout(offset = 16) vec4 tint; uint first_bone; } draw;

void main() {
    precise vec3 world = bones[draw.first_bone + joints.x] * vec4(position, 1.0) + position * draw.tint.w;
    gl_Position = camera.view_projection[gl_ViewIndex] * vec4(world, 1.0);
    gl_PointSize = 2.0;
    for (int i = 0; i < 2; i++) gl_ClipDistance[i] = dot(camera.plane.xyz, world) + float(i);
    surface_coordinates = coordinates;
    depth = gl_Position.z;
    numbers = ivec2(gl_VertexIndex - gl_BaseVertex, gl_InstanceIndex - gl_BaseInstance + gl_DrawID);
    lighting.normal = frame * position;
    lighting.colours[joints.y] = draw.tint;
    lighting.colours[1 - joints.y] = vec4(frame[joints.z], 1.0);
    turn = mat2(frame);
}
