struct Vertex { position: vec4f, weights: vec4f, joints: vec4u }
struct Pose { world: mat4x4f, bones: array<mat3x4f, 64>, tint: vec4f }

@group(0) @binding(0) var<uniform> pose: Pose;
@group(0) @binding(1) var<storage> vertices: array<Vertex>;
@group(0) @binding(2) var<storage, read_write> skinned: array<vec4f>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= arrayLength(&skinned) { return; }
  let vertex = vertices[id.x];
  let blended = pose.bones[vertex.joints.x] * vertex.weights.x
    + pose.bones[vertex.joints.y] * vertex.weights.y
    + pose.bones[vertex.joints.z] * vertex.weights.z
    + pose.bones[vertex.joints.w] * vertex.weights.w;
  skinned[id.x] = vec4(vertex.position * blended, 1.0) * pose.world * pose.tint;
}
