var<private> d3d_record: u32; // the one being written

fn d3d_output(slot: u32, value: vec4u) {
  d3d_records[d3d_record + slot] = value;
}
