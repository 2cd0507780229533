// fxc: -T cs_5_0 -O3
// Moves each vertex by four bones, which it picks from an array in a constant buffer.

struct Vertex
{
    float4 position;
    float4 weights;
    uint4 joints;
};

cbuffer Pose : register(b0)
{
    float4x4 world;
    float4x3 bones[64];
    float4 tint;
};

StructuredBuffer<Vertex> vertices : register(t0);
RWStructuredBuffer<float4> skinned : register(u0);

[numthreads(256, 1, 1)]
void main(uint id : SV_DispatchThreadID)
{
    Vertex vertex = vertices[id];
    float4x3 blended = 0;
    [unroll] for (uint i = 0; i < 4; i++)
        blended += bones[vertex.joints[i]] * vertex.weights[i];
    skinned[id] = mul(float4(mul(vertex.position, blended), 1), world) * tint;
}
