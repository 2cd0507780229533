// fxc: -T cs_5_0 -O3
// Blends two streams of vectors that lie in raw buffers.

cbuffer Blend : register(b0)
{
    uint count;
    float weight;
};

ByteAddressBuffer first : register(t0);
ByteAddressBuffer second : register(t1);
RWByteAddressBuffer blended : register(u0);

[numthreads(256, 1, 1)]
void main(uint id : SV_DispatchThreadID)
{
    if (id >= count)
        return;
    float4 a = asfloat(first.Load4(16 * id));
    float4 b = asfloat(second.Load4(16 * id));
    blended.Store4(16 * id, asuint(a + (b - a) * weight));
}
