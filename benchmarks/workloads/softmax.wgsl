const THREADS = 128u;

struct Shape { columns: u32, causal: u32 }

@group(0) @binding(0) var<uniform> shape: Shape;
@group(0) @binding(1) var<storage> scores: array<f32>;
@group(0) @binding(2) var<storage, read_write> weights: array<f32>;

var<workgroup> partial: array<f32, THREADS>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let first = group.x * shape.columns;
  let seen = select(shape.columns, min(group.x + 1u, shape.columns), shape.causal != 0u);

  var peak = -3e38;
  for (var i = thread; i < seen; i += THREADS) {
    peak = max(peak, scores[first + i]);
  }
  partial[thread] = peak;
  workgroupBarrier();
  for (var reach = THREADS / 2u; reach > 0u; reach >>= 1u) {
    if thread < reach { partial[thread] = max(partial[thread], partial[thread + reach]); }
    workgroupBarrier();
  }
  peak = partial[0];
  workgroupBarrier();

  var sum = 0.0;
  for (var i = thread; i < seen; i += THREADS) {
    sum += exp(scores[first + i] - peak);
  }
  partial[thread] = sum;
  workgroupBarrier();
  for (var reach = THREADS / 2u; reach > 0u; reach >>= 1u) {
    if thread < reach { partial[thread] += partial[thread + reach]; }
    workgroupBarrier();
  }
  let scale = 1.0 / partial[0];

  for (var i = thread; i < shape.columns; i += THREADS) {
    var weight = 0.0;
    if i < seen { weight = exp(scores[first + i] - peak) * scale; }
    weights[first + i] = weight;
  }
}
