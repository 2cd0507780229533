struct Shape { rows: u32, columns: u32 }

@group(0) @binding(0) var<uniform> shape: Shape;
@group(0) @binding(1) var<storage> tokens: array<u32>;
@group(0) @binding(2) var<storage> gradients: array<f32>;
@group(0) @binding(3) var<storage, read_write> totals: array<atomic<u32>>;

fn add_float(index: u32, value: f32) {
  var expected = atomicLoad(&totals[index]);
  loop {
    let sum = bitcast<u32>(bitcast<f32>(expected) + value);
    let result = atomicCompareExchangeWeak(&totals[index], expected, sum);
    if result.exchanged { break; }
    expected = result.old_value;
  }
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x < shape.columns && id.y < shape.rows {
    add_float(tokens[id.y] * shape.columns + id.x, gradients[id.y * shape.columns + id.x]);
  }
}
