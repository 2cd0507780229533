// Up to 32 bits that need not be aligned.
fn d3d_vertex_bits(word: u32, bit: u32, width: u32) -> u32 {
  let shift = bit % 32u;
  var bits = d3d_vertices[word + bit / 32u] >> shift;
  if shift + width > 32u { bits |= d3d_vertices[word + bit / 32u + 1u] << (32u - shift); }
  return extractBits(bits, 0u, width);
}

// Floats of 16, 11 and 10 bits all have five of exponent. Only the first has a sign.
fn d3d_small_float(bits: u32, width: u32) -> u32 {
  let half = bits << (15u - min(width, 15u));
  let magnitude = half & 0x7fffu;
  var wide = (magnitude << 13u) + select(0x38000000u, 0x70000000u, magnitude >= 0x7c00u);
  if magnitude < 0x400u { wide = bitcast<u32>(f32(magnitude) * 0x1p-24f); }
  return wide | ((half & 0x8000u) << 16u);
}

fn d3d_channel(bits: u32, width: u32, reading: u32) -> u32 {
  if width == 32u { return bits; }
  let signed = extractBits(i32(bits), 0u, width);
  let most = (1u << width) - 1u;
  switch reading {
    case 0u { return bits; }
    case 1u { return u32(signed); }
    case 2u { return bitcast<u32>(select(f32(bits) / f32(most), 1.0, bits == most)); }
    case 3u {
      let is_extreme = u32(abs(signed)) >= most / 2u;
      return bitcast<u32>(select(f32(signed) / f32(most / 2u), f32(sign(signed)), is_extreme));
    }
    default { return d3d_small_float(bits, width); }
  }
}

// An element out of range reads as 0 in the channels that its format has.
fn d3d_attribute(slot: u32) -> vec4u {
  let place = d3d_attributes[1u + 2u * slot]; // offset, stride, elements, instances for each
  let format = d3d_attributes[2u + 2u * slot]; // a byte for each width, reading, is blue first
  var element = d3d_vertex + d3d_pass.base_vertex;
  if place.w != 0u { element = d3d_pass.base_instance + d3d_instance / place.w; }
  let byte = place.x + element * place.y;
  var bit = byte % 4u * 8u;
  var value = vec4u(0u, 0u, 0u, select(0x3f800000u, 1u, format.y < 2u));
  for (var channel = 0u; channel < 4u; channel++) {
    let width = (format.x >> (8u * channel)) & 255u;
    if width == 0u { break; }
    var bits = 0u;
    if element < place.z { bits = d3d_vertex_bits(byte / 4u, bit, width); }
    value[channel] = d3d_channel(bits, width, format.y);
    bit += width;
  }
  return select(value, value.zyxw, format.z != 0u);
}
