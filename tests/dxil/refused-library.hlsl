// -T lib_6_3
// ray pipelines and work graphs
RWBuffer<float> results;

[shader("raygeneration")]
void main() { results[DispatchRaysIndex().x] = 1; }
