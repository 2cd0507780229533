// The list of records is the index buffer, so primitives share their vertices.
fn d3d_drawn(record: u32, slot: u32) -> vec4u {
  return d3d_records[record + slot];
}
