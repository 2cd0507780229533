struct Transform {
  worldViewProjection: mat4x4f,
  world: mat3x4f,
}

struct Output {
  @builtin(position) position: vec4f,
  @location(1) texcoord0: vec4f,
  @location(2) normal: vec4f,
}

@group(0) @binding(0) var<uniform> transform: Transform;

fn to_mat3x3(m: mat3x4f) -> mat3x3f {
  return mat3x3f(m[0].xyz, m[1].xyz, m[2].xyz);
}

@vertex
fn main(
  @location(0) position: vec3f,
  @location(1) normal: vec3f,
  @location(2) texcoord0: vec2f,
) -> Output {
  var out: Output;
  out.position = transform.worldViewProjection * vec4f(position, 1.0);
  out.texcoord0 = vec4f(texcoord0, 0.0, 0.0);
  out.normal = vec4f(to_mat3x3(transform.world) * normal, 0.0);
  return out;
}
