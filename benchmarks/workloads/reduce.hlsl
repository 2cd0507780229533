// fxc: -T cs_5_0 -O3
// fxc: -T cs_5_0 -O3 -D THREADS=1024 -Fo reduce_1024.dxbc
// Each group sums `span` consecutive values.

#ifndef THREADS
#define THREADS 256
#endif

cbuffer Shape : register(b0)
{
    uint count;
    uint span;
};

StructuredBuffer<float> values : register(t0);
RWStructuredBuffer<float> sums : register(u0);

groupshared float partial[THREADS];

[numthreads(THREADS, 1, 1)]
void main(uint group : SV_GroupID, uint thread : SV_GroupIndex)
{
    uint end = min((group + 1) * span, count);
    float sum = 0;
    for (uint i = group * span + thread; i < end; i += THREADS)
        sum += values[i];
    partial[thread] = sum;
    GroupMemoryBarrierWithGroupSync();
    for (uint reach = THREADS / 2; reach > 0; reach >>= 1)
    {
        if (thread < reach)
            partial[thread] += partial[thread + reach];
        GroupMemoryBarrierWithGroupSync();
    }
    if (thread == 0)
        sums[group] = partial[0];
}
