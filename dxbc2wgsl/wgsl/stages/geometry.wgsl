var<private> d3d_thread: u32;
var<private> d3d_emitted: u32; // vertices, over all streams
var<private> d3d_strip: u32; // vertices since the last cut
var<private> d3d_marked: u32; // primitives, over all streams
var<private> d3d_counts: vec4u; // primitives, by stream
var<workgroup> d3d_threads: u32;

fn d3d_instance_id() -> u32 {
  return d3d_thread % ${instances}u;
}

// A vertex that finishes a primitive leaves a mark: its number, the parity and the stream.
fn d3d_emit(stream: u32) {
  d3d_strip++;
  if d3d_strip >= ${corners}u {
    let mark = (d3d_emitted << 3u) | (((d3d_strip - ${corners}u) & 1u) << 2u) | stream;
    d3d_marked++;
    d3d_lists[d3d_pass.marks + d3d_marked * d3d_pass.groups * 256u + d3d_thread] = mark;
    d3d_counts[stream]++;
  }
  d3d_emitted++;
  d3d_record += ${output_size}u;
}

fn d3d_cut() {
  d3d_strip = 0u;
}

fn d3d_is_full() -> bool {
  return d3d_emitted >= ${most_vertices}u;
}

// A thread for each instance of each primitive. It has records of its own for all it may emit.
// They lie together: interleaving the threads' would speed these writes, but slow the draw by more.
@compute @workgroup_size(256)
fn $main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  if lane == 0u {
    let left = max(d3d_lists[d3d_pass.total], d3d_pass.skipped) - d3d_pass.skipped;
    d3d_threads = min(left, d3d_pass.primitives) * ${instances}u;
  }
  let threads = workgroupUniformLoad(&d3d_threads);
  d3d_thread = group.x * 256u + lane;
  if d3d_thread < threads && !d3d_is_full() {
    d3d_primitive = d3d_pass.skipped + d3d_thread / ${instances}u;
    d3d_record = d3d_pass.records + d3d_thread * ${most_vertices}u * ${output_size}u;
    d3d_shader();
  }
  d3d_lists[d3d_pass.marks + d3d_thread] = d3d_marked;
  for (var stream = 0u; stream < ${streams}u; stream++) {
    var scanned = vec2u();
    if group.x * 256u < threads { scanned = d3d_scan(lane, d3d_counts[stream], false); }
    let row = stream * d3d_pass.groups + group.x;
    d3d_lists[d3d_pass.scan + row * 256u + lane] = scanned.x;
    if lane == 255u { d3d_lists[d3d_pass.sums + row] = scanned.y; }
  }
}
