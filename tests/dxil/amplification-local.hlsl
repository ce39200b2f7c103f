// -T as_6_5
#include "stages.hlsli"

[numthreads(1, 1, 1)]
void main()
{
    Payload payload = (Payload)0;
    payload.corners[chosen] = 1;
    DispatchMesh(1, 1, 1, payload);
}
