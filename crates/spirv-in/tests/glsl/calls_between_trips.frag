#version 460

layout(location = 0) flat in ivec4 limits;
layout(location = 0) out vec4 colour;

// It is called in a continue construct, and doesn't always return.
int next(int i) {
    if (i == limits.z) discard;
    if (i == limits.w) for (;;) {}
    return i + 1;
}

void main() {
    colour = vec4(0);
    for (int i = 0; i < limits.x; i = next(i)) {
        if (i == limits.y) {
            if (colour.x > 2) continue;
            colour.z += 2;
        }
        if (++colour.x > 7) continue;
        colour.y += 1;
    }
}
