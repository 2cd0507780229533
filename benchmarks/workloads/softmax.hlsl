// fxc: -T cs_5_0 -O3
// One group for each row. A causal row sees only the columns up to its own.

#define THREADS 128

cbuffer Shape : register(b0)
{
    uint columns;
    uint causal;
};

StructuredBuffer<float> scores : register(t0);
RWStructuredBuffer<float> weights : register(u0);

groupshared float partial[THREADS];

[numthreads(THREADS, 1, 1)]
void main(uint row : SV_GroupID, uint thread : SV_GroupIndex)
{
    uint first = row * columns;
    uint seen = causal ? min(row + 1, columns) : columns;
    uint i, reach;

    float peak = -3e38;
    for (i = thread; i < seen; i += THREADS)
        peak = max(peak, scores[first + i]);
    partial[thread] = peak;
    GroupMemoryBarrierWithGroupSync();
    for (reach = THREADS / 2; reach > 0; reach >>= 1)
    {
        if (thread < reach)
            partial[thread] = max(partial[thread], partial[thread + reach]);
        GroupMemoryBarrierWithGroupSync();
    }
    peak = partial[0];
    GroupMemoryBarrierWithGroupSync();

    float sum = 0;
    for (i = thread; i < seen; i += THREADS)
        sum += exp(scores[first + i] - peak);
    partial[thread] = sum;
    GroupMemoryBarrierWithGroupSync();
    for (reach = THREADS / 2; reach > 0; reach >>= 1)
    {
        if (thread < reach)
            partial[thread] += partial[thread + reach];
        GroupMemoryBarrierWithGroupSync();
    }
    float scale = 1 / partial[0];

    for (i = thread; i < columns; i += THREADS)
    {
        float weight = 0;
        if (i < seen)
            weight = exp(scores[first + i] - peak) * scale;
        weights[first + i] = weight;
    }
}
