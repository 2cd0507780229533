// fxc: -T cs_5_0 -O3 -Fo scan_1024.dxbc
// Each group takes the running sums of its block, doubling the reach in each round.

#define THREADS 1024

StructuredBuffer<uint> values : register(t0);
RWStructuredBuffer<uint> sums : register(u0);

groupshared uint block[THREADS];

[numthreads(THREADS, 1, 1)]
void main(uint id : SV_DispatchThreadID, uint thread : SV_GroupIndex)
{
    uint sum = values[id];
    for (uint reach = 1; reach < THREADS; reach <<= 1)
    {
        block[thread] = sum;
        GroupMemoryBarrierWithGroupSync();
        if (thread >= reach)
            sum += block[thread - reach];
        GroupMemoryBarrierWithGroupSync();
    }
    sums[id] = sum;
}
