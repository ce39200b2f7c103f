#version 460
#extension GL_EXT_scalar_block_layout : require
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

struct Item { vec3 position; uint id; mat2x3 frame; };

layout(binding = 1, std140) uniform Padded {
    float scale;
    layout(offset = 32) uint list[3];
    layout(row_major) mat2x3 rows;
    mat3 columns[2];
    layout(row_major) Item item;
} padded;

layout(binding = 2, std430) buffer Packed {
    uint header;
    layout(row_major) mat3x2 rows[16];
    Item items[];
} items;

layout(binding = 3, scalar) readonly buffer Tight { uint first; vec3 points[16]; mat3 turn; };

void put_bits(vec3 value) { for (int i = 0; i < 3; i++) put(floatBitsToUint(value[i])); }

void main() {
    uint lane = gl_LocalInvocationIndex;
    put(padded.list[lane % 3]); put_bits(padded.rows[lane & 1]); put_bits(padded.columns[lane & 1][lane % 3]);
    put_bits(vec3(padded.scale, padded.rows[1][lane % 3], padded.item.frame[lane & 1].z));
    put_bits(points[lane]); put_bits(turn[lane % 3]);
    put(items.items.length()); put(items.items[lane].id);
    items.items[lane] = padded.item;
    items.rows[lane] = transpose(padded.rows);
    items.rows[lane][lane % 3] = points[lane].zx;
    items.rows[lane][1][lane & 1] = turn[0].y;
}
