struct Parameters {
  factor: f32,
  bias: f32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(32) var<storage> values: array<f32>;
@group(0) @binding(160) var<storage, read_write> scaled: array<f32>;

fn values_at(i: u32) -> f32 {
  let length = arrayLength(&values);
  return select(0.0, values[min(i, length - 1u)], i < length);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread_id: vec3u) {
  let v0 = values_at(thread_id.x) * parameters.factor + parameters.bias;
  if thread_id.x < arrayLength(&scaled) { scaled[thread_id.x] = v0; }
}
