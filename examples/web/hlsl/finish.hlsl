// fxc: -T vs_5_0 -E vertex -Fo finish_vs.dxbc
// fxc: -T ps_5_0 -E pixel -Fo finish_ps.dxbc
// Tone mapping and a vignette.

Texture2D scene;
SamplerState smooth;
float exposure;

struct Screen {
    float4 position : SV_Position;
    float2 uv : TEXCOORD;
};

Screen vertex(uint corner : SV_VertexID) {
    float2 uv = float2(corner % 2, corner / 2) * 2;
    Screen result = {float4(uv * float2(2, -2) + float2(-1, 1), 0, 1), uv};
    return result;
}

float4 pixel(Screen screen) : SV_Target {
    float2 offset = screen.uv - 0.5;
    float3 light = scene.Sample(smooth, screen.uv).rgb * (1 - 1.3 * dot(offset, offset));
    return float4(sqrt(1 - exp(-exposure * light)), 1);
}
