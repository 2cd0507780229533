// Stream output to one buffer.
@compute @workgroup_size(256)
fn $main(@builtin(global_invocation_id) thread: vec3u) {
  let vertices = d3d_fitting();
  for (var i = thread.x; i < vertices; i += d3d_pass.groups * 256u) {
    let record = d3d_lists[d3d_pass.list + i];
    let row = (d3d_filled[$buffer] + i) * d3d_pass.stride;
$copies
  }
}
