const d3d_cut_index = 0xffffffffu;

// Direct3D reads 0 past the end of an index buffer.
fn d3d_index(position: u32) -> u32 {
  let at = d3d_pass.first_index + position;
  if at < position || at >= d3d_pass.index_count { return 0u; }
  if d3d_pass.index_bytes == 4u { return d3d_indices[at]; }
  let index = (d3d_indices[at / 2u] >> (at % 2u * 16u)) & 0xffffu;
  return select(index, d3d_cut_index, index == 0xffffu);
}
