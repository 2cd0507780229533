const THREADS = 256u;
const KEYS = 2u * THREADS;

@group(0) @binding(0) var<storage> keys: array<u32>;
@group(0) @binding(1) var<storage, read_write> sorted: array<u32>;

var<workgroup> block: array<u32, KEYS>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let first = group.x * KEYS + thread;
  block[thread] = keys[first];
  block[thread + THREADS] = keys[first + THREADS];
  workgroupBarrier();
  for (var run = 2u; run <= KEYS; run <<= 1u) {
    for (var gap = run >> 1u; gap > 0u; gap >>= 1u) {
      let low = 2u * thread - (thread & (gap - 1u));
      let a = block[low];
      let b = block[low + gap];
      if (a > b) == ((low & run) == 0u) {
        block[low] = b;
        block[low + gap] = a;
      }
      workgroupBarrier();
    }
  }
  sorted[first] = block[thread];
  sorted[first + THREADS] = block[thread + THREADS];
}
