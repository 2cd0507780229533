var<workgroup> d3d_partial: array<u32, 256>;

// The sum, or the maximum, over the group's earlier threads, and then with this thread's value.
fn d3d_scan(lane: u32, value: u32, is_maximum: bool) -> vec2u {
  var total = value;
  d3d_partial[lane] = total;
  for (var reach = 1u; reach < 256u; reach <<= 1u) {
    workgroupBarrier();
    let other = select(0u, d3d_partial[(lane - reach) & 255u], lane >= reach);
    total = select(total + other, max(total, other), is_maximum);
    workgroupBarrier();
    d3d_partial[lane] = total;
  }
  workgroupBarrier();
  let before = select(0u, d3d_partial[(lane - 1u) & 255u], lane > 0u);
  workgroupBarrier();
  return vec2u(before, total);
}
