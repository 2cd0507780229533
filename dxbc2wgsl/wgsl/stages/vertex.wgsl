var<private> d3d_vertex: u32;
var<private> d3d_instance: u32;

fn d3d_vertex_id() -> u32 {
  return d3d_vertex;
}

fn d3d_instance_id() -> u32 {
  return d3d_instance;
}

// A thread for each position of the batch. Positions run on from one instance into the next.
@compute @workgroup_size(256)
fn $main(@builtin(global_invocation_id) thread: vec3u) {
  let position = (d3d_pass.first + thread.x) % d3d_pass.count;
  if thread.x >= d3d_pass.positions || position >= d3d_attributes[0].x { return; }
  d3d_instance = d3d_pass.instance + (d3d_pass.first + thread.x) / d3d_pass.count;
  d3d_vertex = position;
  if d3d_pass.index_bytes != 0u {
    d3d_vertex = d3d_index(position);
    if d3d_vertex == d3d_cut_index { return; }
  }
  d3d_record = thread.x * ${output_size}u;
  d3d_shader();
}
