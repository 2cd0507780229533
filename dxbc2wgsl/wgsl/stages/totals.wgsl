// The second half of a scan: turns each group's total into that of the groups before it.
// A workgroup takes one row of totals.
@compute @workgroup_size(256)
fn $main(@builtin(workgroup_id) row: vec3u, @builtin(local_invocation_index) lane: u32) {
  let is_maximum = d3d_pass.is_maximum != 0u;
  let sums = d3d_pass.sums + row.x * d3d_pass.groups;
  let share = (d3d_pass.groups + 255u) / 256u;
  let end = min(lane * share + share, d3d_pass.groups);
  var total = 0u;
  for (var i = lane * share; i < end; i++) {
    let sum = d3d_lists[sums + i];
    total = select(total + sum, max(total, sum), is_maximum);
  }
  let scanned = d3d_scan(lane, total, is_maximum);
  total = scanned.x;
  for (var i = lane * share; i < end; i++) {
    let sum = d3d_lists[sums + i];
    d3d_lists[sums + i] = total;
    total = select(total + sum, max(total, sum), is_maximum);
  }
  if lane == 255u { d3d_lists[d3d_pass.total + row.x] = scanned.y; }
}
