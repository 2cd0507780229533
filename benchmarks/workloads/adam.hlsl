// fxc: -T cs_5_0 -O3
// One step of Adam, four parameters to a thread.

cbuffer Step : register(b0)
{
    float2 decay;
    float2 correction;  // 1 / (1 - decay^step)
    float rate;
    float epsilon;
    uint count;
};

struct Moments
{
    float4 mean;
    float4 square;
};

StructuredBuffer<float4> gradients : register(t0);
RWStructuredBuffer<Moments> moments : register(u0);
RWStructuredBuffer<float4> parameters : register(u1);

[numthreads(256, 1, 1)]
void main(uint i : SV_DispatchThreadID)
{
    if (i >= count)
        return;
    float4 gradient = gradients[i];
    Moments m = moments[i];
    m.mean = lerp(gradient, m.mean, decay.x);
    m.square = lerp(gradient * gradient, m.square, decay.y);
    moments[i] = m;
    parameters[i] -= rate * correction.x * m.mean / (sqrt(m.square * correction.y) + epsilon);
}
