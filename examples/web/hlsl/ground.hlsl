// fxc: -T vs_5_0 -E vertex -Fo ground_vs.dxbc
// fxc: -T hs_5_0 -E hull -Fo ground_hs.dxbc
// fxc: -T ds_5_0 -E domain -Fo ground_ds.dxbc
// Square patches that are cut finer near the eye. They are shaded as the meshes are.
#include "scene.hlsl"

struct Corner {
    float2 place : PLACE;
};

struct Factors {
    float edges[4] : SV_TessFactor;
    float inside[2] : SV_InsideTessFactor;
};

Corner vertex(uint corner : SV_VertexID, uint tile : SV_InstanceID) {
    Corner result = {2.0 * float2(tile % 8 + corner % 2, tile / 8 + corner / 2) - 8};
    return result;
}

// Neighbours work it out from the same two corners, so no crack opens between them.
float detail(float2 a, float2 b) {
    return clamp(70 / distance(eye, float3((a + b) / 2, 0).xzy), 1, 16);
}

Factors factors(InputPatch<Corner, 4> p) {
    float middle = detail(p[0].place, p[3].place);
    Factors result = {
        detail(p[0].place, p[2].place), detail(p[0].place, p[1].place),
        detail(p[1].place, p[3].place), detail(p[2].place, p[3].place), middle, middle,
    };
    return result;
}

[domain("quad")]
[partitioning("fractional_even")]
[outputtopology("triangle_ccw")]
[outputcontrolpoints(4)]
[patchconstantfunc("factors")]
[maxtessfactor(16)]
Corner hull(InputPatch<Corner, 4> p, uint index : SV_OutputControlPointID) {
    return p[index];
}

float height(float2 p) {
    return 0.3 * sin(1.1 * p.x + 1) * cos(0.9 * p.y) + 0.07 * sin(2.9 * p.x + 2.3 * p.y) - 0.4;
}

[domain("quad")]
Surface domain(Factors unused, float2 uv : SV_DomainLocation, const OutputPatch<Corner, 4> p) {
    float2 place = lerp(p[0].place, p[3].place, uv);
    float3 world = float3(place.x, height(place), place.y);
    float2 slope = (float2(height(place + float2(0.01, 0)), height(place + float2(0, 0.01))) - world.y) * 100;
    float3 albedo = lerp(float3(0.10, 0.22, 0.08), float3(0.45, 0.38, 0.20), saturate(1.5 * world.y + 1));
    Surface result = {mul(float4(world, 1), viewProjection), world, float3(-slope.x, 1, -slope.y), albedo};
    return result;
}
