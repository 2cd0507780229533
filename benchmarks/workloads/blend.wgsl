struct Blend { count: u32, weight: f32 }

@group(0) @binding(0) var<uniform> blend: Blend;
@group(0) @binding(1) var<storage> first: array<vec4f>;
@group(0) @binding(2) var<storage> second: array<vec4f>;
@group(0) @binding(3) var<storage, read_write> blended: array<vec4f>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= blend.count { return; }
  blended[id.x] = mix(first[id.x], second[id.x], blend.weight);
}
