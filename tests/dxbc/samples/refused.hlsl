// Files that are not shader model 4 or 5 programs. Rebuild this folder with fixtures/build.py.
// fxc: -T ps_3_0 -E shade -Fo ps_3_0.cso
// fxc: -T fx_2_0 -Fo fx_2_0.cso

float4 shade(float4 colour : COLOR) : COLOR { return 2 * colour; }
technique Shade { pass { PixelShader = compile ps_2_0 shade(); } }
