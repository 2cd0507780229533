// fxc: -T cs_5_0 -O3
// Adds each row of gradients to its token's row of totals. Tokens repeat, so the add is atomic.

cbuffer Shape : register(b0)
{
    uint rows;
    uint columns;
};

StructuredBuffer<uint> tokens : register(t0);
StructuredBuffer<float> gradients : register(t1);
RWByteAddressBuffer totals : register(u0);

void addFloat(uint address, float value)
{
    uint found = totals.Load(address);
    uint expected;
    [allow_uav_condition] do
    {
        expected = found;
        totals.InterlockedCompareExchange(address, expected, asuint(asfloat(expected) + value), found);
    } while (found != expected);
}

[numthreads(64, 1, 1)]
void main(uint2 id : SV_DispatchThreadID)
{
    if (id.x < columns && id.y < rows)
        addFloat(4 * (tokens[id.y] * columns + id.x), gradients[id.y * columns + id.x]);
}
