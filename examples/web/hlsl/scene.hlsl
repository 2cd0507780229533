// What every pass shares. Matrices take a row vector, as in DirectXMath.

cbuffer Scene : register(b0) {
    row_major float4x4 viewProjection;
    row_major float4x4 sunProjection;
    float3 eye;
    float3 toSun;
};

Texture2D<float> shadowMap : register(t0);
SamplerComparisonState shadowSampler : register(s0);

struct Surface {
    float4 position : SV_Position;
    float3 world : WORLD;
    float3 normal : NORMAL;
    float3 albedo : COLOR;
};

static const float3 SKY = float3(0.10, 0.14, 0.26);

float3 shade(Surface surface) {
    float3 normal = normalize(surface.normal);
    float3 fromSun = mul(float4(surface.world + 0.04 * normal, 1), sunProjection).xyz;
    float2 uv = fromSun.xy * float2(0.5, -0.5) + 0.5;
    float sunlit = shadowMap.SampleCmpLevelZero(shadowSampler, uv, fromSun.z - 0.002);
    float3 light = SKY + float3(1.9, 1.5, 1.1) * sunlit * saturate(dot(normal, toSun));
    return lerp(surface.albedo * light, SKY, smoothstep(4.5, 7.5, length(surface.world.xz)));
}
