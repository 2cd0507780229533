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
  let v0 = textureSample(albedo, linearClamp, texcoord0.xy);
  let v1 = v0 * material.tint;
  if v0.w * material.tint.w - material.cutoff < 0.0 { discard; }
  let v2 = saturate(dot(normal.xyz, material.lightDir)) + 0.5;
  var v3 = v1.xyz;
  var v4 = 0u;
  while v4 < material.taps {
    v3 = v2 * v3;
    v4 += 1u;
  }
  return vec4f(v3, v1.w);
}
