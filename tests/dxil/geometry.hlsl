// -T gs_6_0
#include "stages.hlsli"

struct Mark { float4 color : COLOR; };

[maxvertexcount(3)] [instance(2)]
void main(triangle Vertex corners[3], uint id : SV_PrimitiveID, uint instance : SV_GSInstanceID,
          inout PointStream<Vertex> points, inout PointStream<Mark> marks)
{
    points.Append(corners[instance]);
    points.RestartStrip();
    marks.Append((Mark)id);
}
