#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

void put(mat3 m) { put(m[0]); put(m[1]); put(m[2]); }

void main() {
    vec3 u = direction(0), v = direction(5), w = direction(13);
    mat3 m = mat3(u, v, w) + mat3(2.0);
    mat2x3 n = mat2x3(w, u);
    put(m * u); put(u * m); put((m * n)[1]); put((u * n).xyy); put(n * v.xy); put(m * 0.5);
    put(transpose(n)[2].xyy); put(outerProduct(u, v.xy)[1]); put(matrixCompMult(m, m)); put(n * transpose(n));
    put(determinant(m)); put(inverse(m));
    mat2 small = mat2(m);
    put(determinant(small)); put(mat3(inverse(small)));
    mat4 large = mat4(m) + outerProduct(vec4(w, 0.25), vec4(0.125, v)) * 0.25;
    put(determinant(large)); put(mat3(inverse(large))); put(inverse(large)[3].yzw);
    m[seed() % 3][seed() / 3 % 3] = 9.0;
    put(m); put(n[seed() & 1]); put((u + v)[seed() % 3]);
}
