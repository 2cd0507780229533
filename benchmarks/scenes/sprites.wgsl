// An instance of a four-vertex strip for each point.
struct Scene { transform: mat4x4f, size: vec2f }
struct Corner { @builtin(position) position: vec4f, @location(0) color: vec4f, @location(1) uv: vec2f }

@group(0) @binding(0) var<uniform> scene: Scene;

@vertex
fn vertex(@builtin(vertex_index) i: u32, @location(0) at: vec3f, @location(1) color: vec4f) -> Corner {
  let uv = vec2f(f32(i & 1u), f32(i >> 1u)) * 2.0 - 1.0;
  return Corner(scene.transform * vec4f(at, 1.0) + vec4f(uv * scene.size, 0.0, 0.0), color, uv);
}

@fragment
fn fragment(c: Corner) -> @location(0) vec4f {
  return c.color * saturate(1.5 - dot(c.uv, c.uv));
}
