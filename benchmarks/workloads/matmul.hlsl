// fxc: -T cs_5_0 -O3
// product = a * b, in tiles. The steps let either factor be read transposed.

#define TILE 16

cbuffer Shape : register(b0)
{
    uint rows;
    uint columns;
    uint inner;
    float scale;
    uint2 aStep;  // to the next row, and to the next column
    uint2 bStep;
};

StructuredBuffer<float> a : register(t0);
StructuredBuffer<float> b : register(t1);
RWStructuredBuffer<float> product : register(u0);

groupshared float aTile[TILE][TILE];
groupshared float bTile[TILE][TILE];

[numthreads(TILE, TILE, 1)]
void main(uint2 id : SV_DispatchThreadID, uint2 local : SV_GroupThreadID)
{
    float sum = 0;
    for (uint start = 0; start < inner; start += TILE)
    {
        uint2 k = start + local;
        float left = 0;
        float right = 0;
        if (id.y < rows && k.x < inner)
            left = a[id.y * aStep.x + k.x * aStep.y];
        if (id.x < columns && k.y < inner)
            right = b[k.y * bStep.x + id.x * bStep.y];
        aTile[local.y][local.x] = left;
        bTile[local.y][local.x] = right;
        GroupMemoryBarrierWithGroupSync();
        for (uint i = 0; i < TILE; i++)
            sum += aTile[local.y][i] * bTile[i][local.x];
        GroupMemoryBarrierWithGroupSync();
    }
    if (id.y < rows && id.x < columns)
        product[id.y * columns + id.x] = sum * scale;
}
