struct Transform {
  worldViewProjection: mat4x4f,
  world: array<vec4f, 3>,
}

struct Output {
  @builtin(position) position: vec4f,
  @location(1) texcoord0: vec4f,
  @location(2) normal: vec4f,
}

@group(0) @binding(0) var<uniform> transform: Transform;

@vertex
fn main(
  @location(0) position: vec3f,
  @location(1) normal: vec3f,
  @location(2) texcoord0: vec2f,
) -> Output {
  var out: Output;
  let v0 = position.y * transform.worldViewProjection[1] + transform.worldViewProjection[0] * position.x;
  let v1 = normal.y * transform.world[1].xyz + transform.world[0].xyz * normal.x;
  out.position = v0 + transform.worldViewProjection[2] * position.z + transform.worldViewProjection[3];
  out.texcoord0 = vec4f(texcoord0, 0.0, 0.0);
  out.normal = vec4f(v1 + transform.world[2].xyz * normal.z, 0.0);
  return out;
}
