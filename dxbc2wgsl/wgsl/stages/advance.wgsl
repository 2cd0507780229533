// Moves the buffers of one stream past what has been captured.
@compute @workgroup_size(1)
fn $main() {
  let vertices = d3d_fitting();
  for (var buffer = 0u; buffer < 4u; buffer++) {
    if d3d_is_of_stream(buffer) { d3d_filled[buffer] += vertices; }
  }
}
