@group(0) @binding(160) var<storage, read_write> values: array<u32>;
var<workgroup> g1: array<u32, 1>;
var<workgroup> g0: array<u32, 64>;
var<workgroup> d3d_agreed: atomic<u32>;

fn d3d_broadcast(value: u32) -> u32 {
  atomicStore(&d3d_agreed, value);
  return workgroupUniformLoad(&d3d_agreed);
}

fn values_at(i: u32) -> u32 {
  let length = arrayLength(&values);
  return select(0u, values[min(i, length - 1u)], i < length);
}

@compute @workgroup_size(64)
fn main(
  @builtin(local_invocation_index) local_index: u32,
  @builtin(global_invocation_id) thread_id: vec3u,
) {
  let v0 = values_at(thread_id.x);
  if local_index == 0u {
    g1[0] = v0 % 5u;
  }
  workgroupBarrier();
  let v1 = (local_index + 1u) & 63u;
  var v2 = v0;
  var v3 = 0u;
  loop {
    let v4 = d3d_broadcast(select(0u, 0xffffffffu, v3 >= g1[0]));
    if v4 != 0u { break; }
    g0[local_index] = v2;
    workgroupBarrier();
    let v5 = g0[v1];
    workgroupBarrier();
    v2 = v5 * 3u + local_index;
    v3++;
  }
  if thread_id.x < arrayLength(&values) { values[thread_id.x] = v2; }
}
