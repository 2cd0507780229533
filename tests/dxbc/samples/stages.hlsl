// Each header holds fxc's own listing, which the disassembler must match.
// fxc: -T gs_4_0 -E geometry4 -Fh gs_4_0.h -Fo gs_4_0.cso
// fxc: -T gs_5_0 -E geometry5 -Fh gs_5_0.h -Fo gs_5_0.cso
// fxc: -T hs_5_0 -E hull -Fh hs_5_0.h -Fo hs_5_0.cso
// fxc: -T ds_5_0 -E domain -Fh ds_5_0.h -Fo ds_5_0.cso

struct Corner { float4 position : SV_Position; float2 uv : UV; };
struct Factors { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; };

[maxvertexcount(3)]
void geometry4(triangle Corner corners[3], uint id : SV_PrimitiveID, inout LineStream<Corner> lines) {
    [loop] for (uint i = 0; i < id % 4; i++) lines.Append(corners[i]);
    lines.RestartStrip();
}

[maxvertexcount(2)] [instance(2)]
void geometry5(line Corner ends[2], uint instance : SV_GSInstanceID,
               inout PointStream<Corner> near, inout PointStream<Corner> far) {
    near.Append(ends[instance]);
    far.Append(ends[1]);
    far.RestartStrip();
}

Factors factors(InputPatch<Corner, 3> patch, const OutputPatch<Corner, 3> moved) {
    Factors result;
    for (int i = 0; i < 3; i++) result.edges[i] = patch[i].uv.x + moved[i].uv.y;
    result.inside = result.edges[0] * result.edges[1] + result.edges[2];
    return result;
}

[domain("tri")] [partitioning("fractional_odd")] [outputtopology("triangle_cw")]
[outputcontrolpoints(3)] [patchconstantfunc("factors")] [maxtessfactor(9)]
Corner hull(InputPatch<Corner, 3> patch, uint id : SV_OutputControlPointID) {
    Corner corner = patch[id];
    corner.uv *= 2;
    return corner;
}

[domain("tri")]
float4 domain(Factors given, float3 at : SV_DomainLocation,
              const OutputPatch<Corner, 3> patch) : SV_Position {
    return patch[0].position * at.x + patch[2].position * at.z + given.inside;
}
