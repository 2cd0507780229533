var<private> d3d_id: u32;
var<private> d3d_uv: vec2f;

fn d3d_primitive_id() -> u32 {
  return d3d_id;
}

fn d3d_location() -> vec4u {
  return bitcast<vec4u>(vec4f(d3d_uv, $third, 0.0));
}

// A workgroup for each patch: it shades the points, and lists the primitives between them.
@compute @workgroup_size(256)
fn $main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  if group.x >= d3d_lists[d3d_pass.total] { return; }
  d3d_find_patch(group.x);
  d3d_id = d3d_lists[d3d_pass.ids + group.x];
  let rest = d3d_records[d3d_patch + 1u];
  let pattern = d3d_tess_patch(d3d_records[d3d_patch], rest.xy, rest.z, rest.w);
  let first = d3d_pass.records + group.x * d3d_pass.most_points * ${output_size}u;
  for (var point = lane; point < pattern.points; point += 256u) {
    d3d_uv = d3d_tess_${domain}_point(pattern, point);
    d3d_record = first + point * ${output_size}u;
    d3d_shader();
  }
  let corners = d3d_pass.corners;
  let before = d3d_lists[d3d_pass.sums + group.x / 256u] + d3d_lists[d3d_pass.scan + group.x];
  for (var i = lane; i < select(pattern.primitives, pattern.points, corners == 1u); i += 256u) {
    var points = vec3u(i);
    if corners > 1u { points = vec3u(d3d_tess_${domain}_primitive(pattern, i)$padding); }
    if d3d_pass.is_reversed != 0u { points = points.xzy; }
    d3d_lists[d3d_pass.new_ids + before + i] = d3d_id;
    for (var corner = 0u; corner < corners; corner++) {
      let record = first + points[corner] * ${output_size}u;
      d3d_lists[d3d_pass.new_list + (before + i) * corners + corner] = record;
    }
  }
}
