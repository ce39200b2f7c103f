#pragma once

#ifndef MAX_LIGHTS
#define MAX_LIGHTS 4
#endif

struct Light
{
    float3 position;
    float range;
    float3 color;
};

cbuffer Lights : register(b1)
{
    Light lights[MAX_LIGHTS];
    float3 ambient;
};

float3 Shine(Light light, float3 position, float3 normal)
{
    float3 toLight = light.position - position;
    float falloff = 1 - length(toLight) / light.range;
    if (falloff <= 0)
        return 0;
    return light.color * saturate(dot(normal, normalize(toLight))) * falloff * falloff;
}

float3 Illuminate(float3 position, float3 normal)
{
    float3 sum = ambient;
    for (int i = 0; i < MAX_LIGHTS; i++)
        sum += Shine(lights[i], position, normal);
    return sum;
}
