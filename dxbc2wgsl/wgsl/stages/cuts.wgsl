// Finds where the run of each position starts: just after the last cut before it.
@compute @workgroup_size(256)
fn $main(@builtin(global_invocation_id) thread: vec3u, @builtin(local_invocation_index) lane: u32) {
  let is_cut = thread.x < d3d_pass.count && d3d_index(thread.x) == d3d_cut_index;
  let scanned = d3d_scan(lane, select(0u, thread.x + 1u, is_cut), true);
  d3d_runs[d3d_pass.starts + thread.x] = scanned.x;
  if lane == 255u { d3d_runs[d3d_pass.start_sums + thread.x / 256u] = scanned.y; }
}
