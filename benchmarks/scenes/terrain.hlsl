// Quad patches, each cut into `size.x` squares a side and displaced by a height map.
// fxc: -T vs_5_0 -E vertex -Fo terrain_vertex.dxbc
// fxc: -T hs_5_0 -E hull -Fo terrain_hull.dxbc
// fxc: -T ds_5_0 -E domain -Fo terrain_domain.dxbc
// fxc: -T ps_5_0 -E pixel -Fo terrain_pixel.dxbc

cbuffer Scene : register(b0) { float4x4 transform; float2 size; };
Texture2D ground : register(t0);  // a colour, and the height
SamplerState filtered : register(s0);

struct Point { float2 uv : POSITION; };
struct Factors { float edges[4] : SV_TessFactor; float inside[2] : SV_InsideTessFactor; };
struct Surface { float4 position : SV_Position; float3 color : COLOR; };

Point vertex(Point p) { return p; }

Factors constants() {
    Factors f = { size.xxxx, size.xx };
    return f;
}

[domain("quad")] [partitioning("integer")] [outputtopology("triangle_cw")]
[outputcontrolpoints(4)] [patchconstantfunc("constants")]
Point hull(InputPatch<Point, 4> p, uint i : SV_OutputControlPointID) { return p[i]; }

[domain("quad")]
Surface domain(Factors f, OutputPatch<Point, 4> p, float2 at : SV_DomainLocation) {
    float2 uv = lerp(lerp(p[0].uv, p[1].uv, at.x), lerp(p[2].uv, p[3].uv, at.x), at.y);
    float4 texel = ground.SampleLevel(filtered, uv, 0);
    Surface o = { mul(transform, float4(uv * 2 - 1, texel.w, 1)), texel.rgb };
    return o;
}

float4 pixel(Surface s) : SV_Target { return float4(s.color, 1); }
