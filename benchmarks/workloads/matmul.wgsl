const TILE = 16u;

struct Shape { rows: u32, columns: u32, inner: u32, scale: f32, a_step: vec2u, b_step: vec2u }

@group(0) @binding(0) var<uniform> shape: Shape;
@group(0) @binding(1) var<storage> a: array<f32>;
@group(0) @binding(2) var<storage> b: array<f32>;
@group(0) @binding(3) var<storage, read_write> product: array<f32>;

var<workgroup> a_tile: array<array<f32, TILE>, TILE>;
var<workgroup> b_tile: array<array<f32, TILE>, TILE>;

@compute @workgroup_size(TILE, TILE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) local: vec3u) {
  var sum = 0.0;
  for (var start = 0u; start < shape.inner; start += TILE) {
    let k = start + local.xy;
    var left = 0.0;
    var right = 0.0;
    if id.y < shape.rows && k.x < shape.inner {
      left = a[id.y * shape.a_step.x + k.x * shape.a_step.y];
    }
    if id.x < shape.columns && k.y < shape.inner {
      right = b[k.y * shape.b_step.x + id.x * shape.b_step.y];
    }
    a_tile[local.y][local.x] = left;
    b_tile[local.y][local.x] = right;
    workgroupBarrier();
    for (var i = 0u; i < TILE; i++) {
      sum += a_tile[local.y][i] * b_tile[i][local.x];
    }
    workgroupBarrier();
  }
  if id.y < shape.rows && id.x < shape.columns {
    product[id.y * shape.columns + id.x] = sum * shape.scale;
  }
}
