// A run is the vertices between two cuts. This is the count of primitives in one of some length.
fn d3d_finished(vertices: u32) -> u32 {
  return select(0u, (vertices - d3d_pass.size) / d3d_pass.step + 1u, vertices >= d3d_pass.size);
}

fn d3d_run_start(position: u32) -> u32 {
  return max(d3d_runs[d3d_pass.starts + position], d3d_runs[d3d_pass.start_sums + position / 256u]);
}
