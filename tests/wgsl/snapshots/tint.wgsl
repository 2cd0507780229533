diagnostic(off, derivative_uniformity);

struct Material {
  tint: vec4f,
  lightDir: vec3f,
  cutoff: f32,
  taps: u32,
}

@group(1) @binding(0) var<uniform> material: Material;
@group(1) @binding(16) var linearClamp: sampler;
@group(1) @binding(32) var albedo: texture_2d<f32>;

@fragment
fn main(@location(1) texcoord0: vec4f, @location(2) normal: vec4f) -> @location(0) vec4f {
  let albedo_texel = textureSample(albedo, linearClamp, texcoord0.xy);
  let v0 = albedo_texel * material.tint;
  if albedo_texel.w * material.tint.w - material.cutoff < 0.0 { discard; }
  let v1 = saturate(dot(normal.xyz, material.lightDir)) + 0.5;
  var color = v0.xyz;
  for (var i = 0u; i < material.taps; i++) {
    color *= v1;
  }
  return vec4f(color, v0.w);
}
