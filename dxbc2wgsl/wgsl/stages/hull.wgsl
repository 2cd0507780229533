var<private> d3d_phase: u32;
var<private> d3d_instance: u32; // of the phase

fn d3d_is_phase(phase: u32) -> bool {
  return d3d_phase == phase;
}

fn d3d_instance_id() -> u32 {
  return d3d_instance;
}

// Direct3D leaves a factor above the declared largest undefined. Here it would not fit its records.
fn d3d_factor(slot: u32, component: u32) -> u32 {
  let bits = d3d_patch_constant(slot)[component];
  return select(bits, min(bits, bitcast<u32>(${largest_factor}f)), bits <= 0x7f800000u);
}

fn d3d_run_phases() {
  for (var slot = 0u; slot < d3d_pass.constants; slot++) {
    d3d_records[d3d_patch + 2u + slot] = vec4u();
  }
  for (var point = 0u; point < ${passed_points}u; point++) { // with no phase to make them
    for (var slot = 0u; slot < d3d_pass.point_size; slot++) {
      d3d_records[d3d_point_record(point) + slot] = d3d_input(point, slot);
    }
  }
  var instances = array($phase_instances);
  for (d3d_phase = 0u; d3d_phase < ${phases}u; d3d_phase++) {
    for (d3d_instance = 0u; d3d_instance < instances[d3d_phase]; d3d_instance++) {
      d3d_record = select(d3d_patch + 2u, d3d_point_record(d3d_instance), d3d_phase == 0u);
      d3d_shader();
    }
  }
}

// A thread runs every phase of one patch in turn, and so needs no barrier between them.
@compute @workgroup_size(256)
fn $main(@builtin(global_invocation_id) thread: vec3u, @builtin(local_invocation_index) lane: u32) {
  var primitives = 0u;
  if thread.x < d3d_lists[d3d_pass.total] {
    d3d_primitive = thread.x;
    d3d_find_patch(thread.x);
    d3d_run_phases();
    let pattern = d3d_tess_$domain($factors, ${partitioning}u);
    d3d_records[d3d_patch] = pattern.edges;
    d3d_records[d3d_patch + 1u] = vec4u(pattern.inside, pattern.points, pattern.primitives);
    primitives = pattern.$counted;
  }
  let scanned = d3d_scan(lane, primitives, false);
  d3d_lists[d3d_pass.scan + thread.x] = scanned.x;
  if lane == 255u { d3d_lists[d3d_pass.sums + thread.x / 256u] = scanned.y; }
}
