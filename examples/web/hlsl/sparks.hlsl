// fxc: -T cs_5_0 -E move -Fo sparks_cs.dxbc
// fxc: -T vs_5_0 -E vertex -Fo sparks_vs.dxbc
// fxc: -T gs_5_0 -E geometry -Fo sparks_gs.dxbc
// fxc: -T ps_5_0 -E pixel -Fo sparks_ps.dxbc
// A fountain: a compute shader places points, and a geometry shader makes a square of each.
#include "scene.hlsl"

struct Spark {
    float3 place : PLACE;
    float age : AGE;
};

struct Sprite {
    float4 position : SV_Position;
    float2 corner : CORNER;
    float3 glow : COLOR;
};

cbuffer Clock : register(b1) {
    float time;
};

RWStructuredBuffer<Spark> sparks;

[numthreads(64, 1, 1)]
void move(uint index : SV_DispatchThreadID) {
    float3 random = (index * uint3(2654435769, 3242174889, 2447445413) >> 8) / 16777216.0;
    float age = frac(0.3 * time + random.x);
    float2 heading = float2(cos(6.2832 * random.y), sin(6.2832 * random.y)) * (0.3 + random.z);
    Spark spark = {float3(heading * age, 10 * age * (1 - 0.85 * age) - 0.3).xzy, age};
    sparks[index] = spark;
}

Spark vertex(Spark spark) {
    return spark;
}

[maxvertexcount(4)]
void geometry(point Spark spark[1], inout TriangleStream<Sprite> strip) {
    float3 forward = normalize(spark[0].place - eye);
    float3 right = normalize(cross(float3(0, 1, 0), forward));
    for (uint i = 0; i < 4; i++) {
        float2 corner = float2(i / 2, i % 2) * 2 - 1;
        float3 world = spark[0].place + 0.06 * (corner.x * right + corner.y * cross(forward, right));
        Sprite sprite = {mul(float4(world, 1), viewProjection), corner, float3(5, 1.6, 0.3) * (1 - spark[0].age)};
        strip.Append(sprite);
    }
}

float4 pixel(Sprite sprite) : SV_Target {
    float falloff = saturate(1 - length(sprite.corner));
    return float4(sprite.glow * falloff * falloff, 0);
}
