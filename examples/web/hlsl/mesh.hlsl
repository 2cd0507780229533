// fxc: -T vs_5_0 -E vertex -Fo mesh_vs.dxbc
// fxc: -T ps_5_0 -E pixel -Fo mesh_ps.dxbc
// fxc: -T vs_5_0 -E shadow -Fo shadow_vs.dxbc
#include "scene.hlsl"

cbuffer Object : register(b1) {
    float4x4 placement;
    float3 color;
};

Surface vertex(float3 position : POSITION, float3 normal : NORMAL) {
    float4 world = mul(float4(position, 1), placement);
    Surface result = {mul(world, viewProjection), world.xyz, mul(normal, (float3x3)placement), color};
    return result;
}

float4 pixel(Surface surface) : SV_Target {
    return float4(shade(surface), 1);
}

float4 shadow(float3 position : POSITION) : SV_Position {
    return mul(mul(float4(position, 1), placement), sunProjection);
}
