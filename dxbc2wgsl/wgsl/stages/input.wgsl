var<private> d3d_primitive: u32; // its place in the list

fn d3d_input(vertex: u32, slot: u32) -> vec4u {
  if vertex >= ${inputs}u || slot >= d3d_pass.input_size { return vec4u(); }
  return d3d_records[d3d_lists[d3d_pass.list + d3d_primitive * ${inputs}u + vertex] + slot];
}

fn d3d_primitive_id() -> u32 {
  return d3d_lists[d3d_pass.ids + d3d_primitive];
}
