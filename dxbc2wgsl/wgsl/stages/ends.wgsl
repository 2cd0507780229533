// Counts the primitives that are finished before each position.
@compute @workgroup_size(256)
fn $main(@builtin(global_invocation_id) thread: vec3u, @builtin(local_invocation_index) lane: u32) {
  var finishes = 0u;
  if thread.x < d3d_pass.count && d3d_index(thread.x) != d3d_cut_index {
    let before = thread.x - d3d_run_start(thread.x);
    finishes = d3d_finished(before + 1u) - d3d_finished(before);
  }
  let scanned = d3d_scan(lane, finishes, false);
  d3d_runs[d3d_pass.numbers + thread.x] = scanned.x;
  if lane == 255u { d3d_runs[d3d_pass.number_sums + thread.x / 256u] = scanned.y; }
}
