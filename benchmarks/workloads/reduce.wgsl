const THREADS = 256u;

struct Shape { count: u32, span: u32 }

@group(0) @binding(0) var<uniform> shape: Shape;
@group(0) @binding(1) var<storage> values: array<f32>;
@group(0) @binding(2) var<storage, read_write> sums: array<f32>;

var<workgroup> partial: array<f32, THREADS>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let end = min((group.x + 1u) * shape.span, shape.count);
  var sum = 0.0;
  for (var i = group.x * shape.span + thread; i < end; i += THREADS) {
    sum += values[i];
  }
  partial[thread] = sum;
  workgroupBarrier();
  for (var reach = THREADS / 2u; reach > 0u; reach >>= 1u) {
    if thread < reach { partial[thread] += partial[thread + reach]; }
    workgroupBarrier();
  }
  if thread == 0u { sums[group.x] = partial[0]; }
}
