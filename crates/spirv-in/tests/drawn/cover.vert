#version 460

layout(location = 0) out Surface { vec4 place; flat int number; vec2 list[2]; } surface;

void main() {
    vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0;
    gl_Position = vec4(corner * 2.0 - 1.0, 0.5, 1.0);
    surface.place = vec4(corner, corner.x + 1.25, corner.y + 1.5);
    surface.number = gl_VertexIndex + 1;
    for (int i = 0; i < 2; i++) surface.list[i] = corner * float(i + 2);
}
