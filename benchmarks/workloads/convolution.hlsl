// fxc: -T ps_5_0 -O3 -E dense -Fo convolution.dxbc
// fxc: -T ps_5_0 -O3 -E depthwise -Fo depthwise.dxbc
// A texel of an image packs two neighbouring pixels by two channels, and lies at
// (pixel pair * channel pairs + channel pair, row).

cbuffer Layer : register(b0)
{
    int2 size;  // of the input, in pixels
    int2 kernel;
    int2 stride;
    int2 padding;
    int2 dilation;
    uint inputPairs;
    uint outputPairs;
    float leak;  // the activation's slope below zero
};

Texture2D<float4> image : register(t0);
Texture2D<float4> weights : register(t1);
Texture2D<float4> biases : register(t2);  // xy of (channel pair, 0)

float2 channels(int x, int y, uint pair)
{
    float2 found = 0;
    if (x >= 0 && x < size.x)
    {
        float4 texel = image[uint2((x >> 1) * inputPairs + pair, y)];
        found = (x & 1) ? texel.zw : texel.xy;
    }
    return found;
}

float4 activate(float4 sum, uint pair)
{
    float4 biased = sum + biases[uint2(pair, 0)].xyxy;
    return max(biased, biased * leak);
}

// A weight texel packs two inputs by two outputs, at (output pair, tap * input pairs + input pair).
float4 dense(float4 position : SV_Position) : SV_Target
{
    uint2 at = uint2(position.xy);
    uint pair = at.x % outputPairs;
    int2 corner = int2(at.x / outputPairs * 2, at.y) * stride - padding;
    float4 sum = 0;
    for (int row = 0; row < kernel.y; row++)
    {
        int y = corner.y + row * dilation.y;
        if (y < 0 || y >= size.y)
            continue;
        for (int column = 0; column < kernel.x; column++)
        {
            int x = corner.x + column * dilation.x;
            uint tap = (row * kernel.x + column) * inputPairs;
            for (uint source = 0; source < inputPairs; source++)
            {
                float4 values = float4(channels(x, y, source), channels(x + stride.x, y, source));
                float4 weight = weights[uint2(pair, tap + source)];
                sum += values.xxzz * weight.xyxy + values.yyww * weight.zwzw;
            }
        }
    }
    return activate(sum, pair);
}

// The weights are xy of (channel pair, tap).
float4 depthwise(float4 position : SV_Position) : SV_Target
{
    uint2 at = uint2(position.xy);
    uint pair = at.x % outputPairs;
    int2 corner = int2(at.x / outputPairs * 2, at.y) * stride - padding;
    float4 sum = 0;
    for (int row = 0; row < kernel.y; row++)
    {
        int y = corner.y + row * dilation.y;
        if (y < 0 || y >= size.y)
            continue;
        for (int column = 0; column < kernel.x; column++)
        {
            int x = corner.x + column * dilation.x;
            float4 values = float4(channels(x, y, pair), channels(x + stride.x, y, pair));
            sum += values * weights[uint2(pair, row * kernel.x + column)].xyxy;
        }
    }
    return activate(sum, pair);
}
