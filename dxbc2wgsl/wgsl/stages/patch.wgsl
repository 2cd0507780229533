// A patch's record has two rows for the tessellator, then its constants, then its control points.
var<private> d3d_patch: u32;

fn d3d_patch_constant(slot: u32) -> vec4u {
  if slot >= d3d_pass.constants { return vec4u(); }
  return d3d_records[d3d_patch + 2u + slot];
}

fn d3d_point_record(point: u32) -> u32 {
  return d3d_patch + 2u + d3d_pass.constants + point * d3d_pass.point_size;
}

fn d3d_control_point(point: u32, slot: u32) -> vec4u {
  if point >= d3d_pass.points || slot >= d3d_pass.point_size { return vec4u(); }
  return d3d_records[d3d_point_record(point) + slot];
}

fn d3d_find_patch(number: u32) {
  let size = 2u + d3d_pass.constants + d3d_pass.points * d3d_pass.point_size;
  d3d_patch = d3d_pass.patches + number * size;
}
