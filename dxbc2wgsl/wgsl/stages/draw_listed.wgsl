// The draw has no indices, so that a vertex can see the whole of its primitive.
fn d3d_drawn(vertex: u32, slot: u32) -> vec4u {
  return d3d_records[d3d_lists[d3d_pass.list + vertex] + slot];
}

fn d3d_primitive_id(vertex: u32) -> u32 {
  return d3d_lists[d3d_pass.ids + vertex / d3d_pass.corners];
}

fn d3d_word(vertex: u32, corner: u32, word: u32) -> u32 {
  return d3d_drawn(vertex - vertex % d3d_pass.corners + corner, word / 4u)[word % 4u];
}

// Whether a cull distance is negative or NaN at every corner.
fn d3d_is_culled(vertex: u32, word: u32) -> bool {
  for (var corner = 0u; corner < d3d_pass.corners; corner++) {
    let bits = d3d_word(vertex, corner, word);
    if bits <= 0x7f800000u || bits == 0x80000000u { return false; }
  }
  return true;
}

// The leading vertex decides, and an index out of range means 0.
fn d3d_is_in_other_layer(vertex: u32, word: u32) -> bool {
  let layer = d3d_word(vertex, 0u, word);
  return select(0u, layer, layer < d3d_pass.layers) != d3d_pass.layer;
}

fn d3d_is_in_other_viewport(vertex: u32, word: u32) -> bool {
  let viewport = d3d_word(vertex, 0u, word);
  return select(0u, viewport, viewport < 16u) != d3d_pass.viewport;
}
