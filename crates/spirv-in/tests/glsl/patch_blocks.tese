#version 460

layout(triangles) in;
layout(location = 0) patch in Edge { vec4 start; vec4 end; } edges[2];

void main() {
    gl_Position = edges[1].end;
}
