// fxc: -T cs_5_0 -O3
// fxc: -T cs_5_0 -O3 -D THREADS=1024 -Fo sort_1024.dxbc
// Each group sorts its block of keys with a bitonic network.

#ifndef THREADS
#define THREADS 256
#endif
#define KEYS (2 * THREADS)

StructuredBuffer<uint> keys : register(t0);
RWStructuredBuffer<uint> sorted : register(u0);

groupshared uint block[KEYS];

[numthreads(THREADS, 1, 1)]
void main(uint group : SV_GroupID, uint thread : SV_GroupIndex)
{
    uint first = group * KEYS + thread;
    block[thread] = keys[first];
    block[thread + THREADS] = keys[first + THREADS];
    GroupMemoryBarrierWithGroupSync();
    for (uint run = 2; run <= KEYS; run <<= 1)
    {
        for (uint gap = run >> 1; gap > 0; gap >>= 1)
        {
            uint low = 2 * thread - (thread & (gap - 1));
            uint a = block[low];
            uint b = block[low + gap];
            if ((a > b) == ((low & run) == 0))
            {
                block[low] = b;
                block[low + gap] = a;
            }
            GroupMemoryBarrierWithGroupSync();
        }
    }
    sorted[first] = block[thread];
    sorted[first + THREADS] = block[thread + THREADS];
}
