#version 460

layout(vertices = 3) out;
layout(location = 0) patch out Edge { vec4 start; vec4 end; } edges[2];

void main() {
    edges[1].end = gl_in[0].gl_Position;
}
