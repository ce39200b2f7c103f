#version 460
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_shader_explicit_arithmetic_types : require

layout(buffer_reference) buffer Node;
layout(buffer_reference, std430) buffer Node { Node next; layout(row_major) mat3x2 frame; uint visits; vec4 points[]; };
layout(push_constant) uniform Draw { Node first; uint64_t other; };

void main() {
    gl_Position = Node(other).points[1];
    for (Node node = first; uint64_t(node) != 0; node = node.next) {
        gl_Position += node.points[gl_VertexIndex] + node.frame[atomicAdd(node.visits, 1)].xyxy;
    }
}
