// A ready-made indexed grid, which the vertex shader displaces.
struct Scene { transform: mat4x4f, size: vec2f }
struct Surface { @builtin(position) position: vec4f, @location(0) color: vec3f }

@group(0) @binding(0) var<uniform> scene: Scene;
@group(0) @binding(1) var ground: texture_2d<f32>;
@group(0) @binding(2) var filtered: sampler;

@vertex
fn vertex(@location(0) uv: vec2f) -> Surface {
  let texel = textureSampleLevel(ground, filtered, uv, 0.0);
  return Surface(scene.transform * vec4f(uv * 2.0 - 1.0, texel.w, 1.0), texel.rgb);
}

@fragment
fn fragment(s: Surface) -> @location(0) vec4f {
  return vec4f(s.color, 1.0);
}
