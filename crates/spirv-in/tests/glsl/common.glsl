// What the compute shaders share. The first row of the buffer is input, and each `put` fills the next.

layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { uint words[]; };

uint cursor = 0;
void put(uint value) { words[16 * ++cursor + gl_LocalInvocationIndex] = value; }
void put(int value) { put(uint(value)); }
void put(bool value) { put(uint(value)); }
void put(float value) { put(int(floor(value * 64.0 + 0.37))); }
void put(vec3 value) { put(value.x); put(value.y); put(value.z); }

uint seed() { return words[gl_LocalInvocationIndex]; }
float fraction(uint shift) { return float(seed() >> shift & 63u) / 64.0 + 0.0078125; }
vec3 direction(uint shift) { return vec3(fraction(shift), fraction(shift + 3) - 0.5, fraction(shift + 7)); }
