// -T as_6_5
#include "stages.hlsli"

groupshared Payload payload;

[numthreads(3, 1, 1)]
void main(uint thread : SV_GroupIndex)
{
    payload.corners[thread] = thread;
    InterlockedAdd(payload.index, 1);
    DispatchMesh(chosen, 1, 1, payload);
}
