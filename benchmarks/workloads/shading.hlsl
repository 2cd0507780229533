// fxc: -T ps_5_0 -O3
// Deferred shading with a GGX microfacet model: a sun with filtered shadows, and point lights.

static const float PI = 3.14159265;

struct Light
{
    float3 position;
    float range;
    float3 color;
    float intensity;
};

cbuffer Scene : register(b0)
{
    float4x4 screenToWorld;
    float4x4 worldToShadow;
    float3 eye;
    uint lightCount;
    float3 toSun;
    float shadowTexel;
    float3 sunColor;
    float exposure;
    float2 pixelSize;
    Light lights[16];
};

Texture2D<float4> albedoMetal : register(t0);
Texture2D<float4> normalRoughness : register(t1);
Texture2D<float> depths : register(t2);
Texture2D<float> shadowMap : register(t3);
SamplerState nearest : register(s0);
SamplerComparisonState nearer : register(s1);

float3 reflected(float3 albedo, float metal, float roughness, float3 n, float3 v, float3 l)
{
    float3 h = normalize(v + l);
    float nl = saturate(dot(n, l));
    float nv = saturate(dot(n, v));
    float nh = saturate(dot(n, h));
    float alpha = roughness * roughness;
    float spread = nh * nh * (alpha * alpha - 1) + 1;
    float distribution = alpha * alpha / (PI * spread * spread);
    float visibility = 0.25 / (lerp(nl, 1, alpha / 2) * lerp(nv, 1, alpha / 2));
    float grazing = 1 - saturate(dot(v, h));
    float squared = grazing * grazing;
    float3 fresnel = lerp(lerp(0.04, albedo, metal), 1, squared * squared * grazing);
    float3 diffuse = (1 - fresnel) * ((1 - metal) / PI) * albedo;
    return (diffuse + fresnel * (distribution * visibility)) * nl;
}

float sunlight(float3 world)
{
    float3 at = mul(worldToShadow, float4(world, 1)).xyz;
    float lit = 0;
    for (int y = -1; y <= 1; y++)
        for (int x = -1; x <= 1; x++)
            lit += shadowMap.SampleCmpLevelZero(nearer, at.xy + float2(x, y) * shadowTexel, at.z);
    return lit / 9;
}

float4 main(float4 position : SV_Position) : SV_Target
{
    float2 uv = position.xy * pixelSize;
    float4 base = albedoMetal.Sample(nearest, uv);
    float4 surface = normalRoughness.Sample(nearest, uv);
    float4 projected = mul(screenToWorld, float4(uv, depths.Sample(nearest, uv), 1));
    float3 world = projected.xyz / projected.w;
    float3 albedo = pow(abs(base.rgb), 2.2);
    float3 n = normalize(surface.xyz * 2 - 1);
    float3 v = normalize(eye - world);

    float3 color = reflected(albedo, base.a, surface.a, n, v, toSun) * sunColor * sunlight(world);
    for (uint i = 0; i < lightCount; i++)
    {
        float3 offset = lights[i].position - world;
        float squared = dot(offset, offset);
        float window = saturate(1 - squared / (lights[i].range * lights[i].range));
        float3 radiance = lights[i].color * (lights[i].intensity * window * window / squared);
        color += reflected(albedo, base.a, surface.a, n, v, offset * rsqrt(squared)) * radiance;
    }
    color *= exposure;
    return float4(color / (1 + color), 1);
}
