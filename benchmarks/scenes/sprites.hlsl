// A camera-facing square for each point.
// fxc: -T vs_5_0 -E vertex -Fo sprites_vertex.dxbc
// fxc: -T gs_5_0 -E geometry -Fo sprites_geometry.dxbc
// fxc: -T ps_5_0 -E pixel -Fo sprites_pixel.dxbc

cbuffer Scene : register(b0) { float4x4 transform; float2 size; };

struct Particle { float4 position : SV_Position; float4 color : COLOR; };
struct Corner { float4 position : SV_Position; float4 color : COLOR; float2 uv : TEXCOORD; };

Particle vertex(float3 position : POSITION, float4 color : COLOR) {
    Particle o = { mul(transform, float4(position, 1)), color };
    return o;
}

[maxvertexcount(4)]
void geometry(point Particle p[1], inout TriangleStream<Corner> corners) {
    [unroll] for (uint i = 0; i < 4; i++) {
        float2 uv = float2(i & 1, i >> 1) * 2 - 1;
        Corner o = { p[0].position + float4(uv * size, 0, 0), p[0].color, uv };
        corners.Append(o);
    }
}

float4 pixel(Corner c) : SV_Target { return c.color * saturate(1.5 - dot(c.uv, c.uv)); }
