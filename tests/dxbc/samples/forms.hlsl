// Each header holds fxc's own listing, which the disassembler must match.
// fxc: -T ps_4_1 -E sampling -Fh ps_4_1.h -Fo ps_4_1.cso
// fxc: -T ps_5_0 -E linkage -Fh ps_5_0.h -Fo ps_5_0.cso
// fxc: -T ps_5_1 -E ranges -D RANGES=1 -enable_unbounded_descriptor_tables -Fh ps_5_1.h -Fo ps_5_1.cso
// fxc: -T cs_5_0 -E memory -Fh cs_5_0.h -Fo cs_5_0.cso

struct Lamp { float3 colour; uint kind; row_major float2x3 cone; };
cbuffer Scene : register(b2) { Lamp lamps[2]; int mode; };
Texture2D picture : register(t3);
Texture2DMS<float4, 4> samples;
SamplerState smooth;
SamplerComparisonState shadow;

static const float2 taps[3] = { float2(-0.5, 1e20), float2(0.25, 0), float2(3, -7) };

float4 sampling(centroid float2 uv : UV, nointerpolation int tap : TAP, uint id : SV_SampleIndex,
                out float depth : SV_Depth) : SV_Target {
    float scratch[4] = { uv, uv * 3 };
    scratch[tap] = lamps[tap].cone[1].z;
    clip(scratch[mode]);
    uint width, height;
    picture.GetDimensions(width, height);
    depth = picture.SampleCmpLevelZero(shadow, uv, 0.5) + picture.CalculateLevelOfDetail(smooth, uv);
    float4 sum = picture.Sample(smooth, taps[tap], int2(-8, 7)) + samples.Load(int2(uv), id);
    [forcecase] switch (mode) {
        case -1: return saturate(-abs(sum) + uv.x);
        case 20000: sum.xy += samples.GetSamplePosition(id); break;
        default: sum += width & 0xff00ff; break;
    }
    return sum;
}

#ifdef RANGES
Texture2D layers[] : register(t8, space3);
ConstantBuffer<Lamp> fill[4] : register(b1, space1);

float4 ranges(float2 uv : UV, uint layer : LAYER) : SV_Target {
    uint status;
    float4 texel = layers[NonUniformResourceIndex(layer)].Sample(smooth, uv, 0, 1.5, status);
    return CheckAccessFullyMapped(status) ? texel : fill[mode].colour.xyzz;
}
#else
interface Filter { float apply(float x); };
class Gain : Filter { float gain; float apply(float x) { return x * gain; } };
class Invert : Filter { float apply(float x) { return 1 - x; } };
Filter filters[2];

min16float4 linkage(min16float2 uv : UV, float level : LEVEL) : SV_Target {
    printf("level\t%f", level);
    precise float exact = level * level + 1;
    min16float rough = abs(uv.x) * uv.y + (min16float)exact;
    return min16float4(rough, filters[mode].apply(level), EvaluateAttributeAtSample(level, 1), 1);
}
#endif

globallycoherent RWStructuredBuffer<double> totals;
RWStructuredBuffer<uint> queue;
RWTexture2D<unorm float4> canvas;
ByteAddressBuffer bytes;
groupshared uint tally[8];

[numthreads(8, 2, 1)]
void memory(uint3 id : SV_DispatchThreadID, uint lane : SV_GroupIndex) {
    tally[lane] = bytes.Load(id.x * 4);
    AllMemoryBarrierWithGroupSync();
    InterlockedMax(tally[0], lane);
    DeviceMemoryBarrier();
    queue[queue.IncrementCounter()] = firstbithigh(tally[1]);
    totals[id.x] = totals[id.y] * -2.5l;
    canvas[id.xy] = float4(0, 0.5, 1, 0);
}
