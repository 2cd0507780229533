// The arguments of drawIndexedIndirect, whose first four also serve drawIndirect.
@compute @workgroup_size(1)
fn $main() {
  d3d_arguments[0] = d3d_lists[d3d_pass.total] * d3d_pass.corners;
  d3d_arguments[1] = 1u;
  d3d_arguments[2] = d3d_pass.first;
  d3d_arguments[3] = 0u;
  d3d_arguments[4] = 0u;
}
