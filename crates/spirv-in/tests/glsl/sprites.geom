#version 460

layout(lines, invocations = 2) in;
layout(triangle_strip, max_vertices = 6) out;
layout(location = 0) in vec4 colours[];
layout(location = 1) in Extra { float size; vec2 corners[2]; } extra[];
layout(location = 3) out vec4 colour;

void main() {
    for (int i = 0; i < 2; i++) {
        for (int corner = 0; corner < 3; corner++) {
            gl_Position = gl_in[i].gl_Position + vec4(extra[i].corners[corner & 1], 0.0, 0.0) * extra[i].size;
            gl_Layer = gl_InvocationID;
            gl_PrimitiveID = gl_PrimitiveIDIn;
            colour = colours[i];
            EmitVertex();
        }
        EndPrimitive();
    }
}
