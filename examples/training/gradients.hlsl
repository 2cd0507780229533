// fxc: -T cs_5_0 -O3 -E crossEntropy -Fo cross_entropy.dxbc
// fxc: -T cs_5_0 -O3 -E softmaxBackward -Fo softmax_backward.dxbc
// The derivatives that are not matrix products. One thread takes each row.

cbuffer Shape : register(b0)
{
    uint rows;
    uint columns;
};

StructuredBuffer<float> weights : register(t0);  // a softmax's result
StructuredBuffer<uint> answers : register(t1);
StructuredBuffer<float> weightGradients : register(t2);
RWStructuredBuffer<float> scoreGradients : register(u0);
RWStructuredBuffer<float> losses : register(u1);

[numthreads(64, 1, 1)]
void crossEntropy(uint row : SV_DispatchThreadID)
{
    if (row >= rows)
        return;
    uint first = row * columns;
    losses[row] = -log(weights[first + answers[row]]) / rows;
    for (uint i = 0; i < columns; i++)
        scoreGradients[first + i] = (weights[first + i] - (i == answers[row])) / rows;
}

[numthreads(64, 1, 1)]
void softmaxBackward(uint row : SV_DispatchThreadID)
{
    if (row >= rows)
        return;
    uint first = row * columns;
    uint i;
    float mean = 0;
    for (i = first; i < first + columns; i++)
        mean += weights[i] * weightGradients[i];
    for (i = first; i < first + columns; i++)
        scoreGradients[i] = weights[i] * (weightGradients[i] - mean);
}
