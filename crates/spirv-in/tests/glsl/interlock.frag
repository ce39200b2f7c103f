#version 460
#extension GL_ARB_fragment_shader_interlock : require

layout(pixel_interlock_ordered) in;
layout(binding = 0, rgba8) coherent uniform image2D layers;
layout(location = 0) in vec4 color;

void main() {
    beginInvocationInterlockARB();
    ivec2 place = ivec2(gl_FragCoord.xy);
    imageStore(layers, place, mix(imageLoad(layers, place), color, color.a));
    endInvocationInterlockARB();
}
