fn d3d_is_of_stream(buffer: u32) -> bool {
  return ((d3d_pass.buffers >> buffer) & 1u) != 0u;
}

// The vertices of the whole primitives for which every buffer of the stream has room.
fn d3d_fitting() -> u32 {
  let rooms = vec4u(d3d_pass.room0, d3d_pass.room1, d3d_pass.room2, d3d_pass.room3);
  var primitives = d3d_lists[d3d_pass.total];
  for (var buffer = 0u; buffer < 4u; buffer++) {
    let left = rooms[buffer] - min(d3d_filled[buffer], rooms[buffer]);
    if d3d_is_of_stream(buffer) { primitives = min(primitives, left / d3d_pass.corners); }
  }
  return primitives * d3d_pass.corners;
}
