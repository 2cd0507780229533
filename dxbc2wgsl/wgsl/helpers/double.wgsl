// IEEE 754 doubles in software: a vec2u, low word first. Results round to nearest, ties to even,
// and denormals count. A `sign` is 0 or 0x80000000.

// A finite magnitude, digits * 2^scale. The highest set bit of `digits` is bit 62.
struct d3d_Unpacked {
  digits: vec2u,
  scale: i32,
}

fn d3d_dabs(a: vec2u) -> vec2u {
  return vec2u(a.x, a.y & 0x7fffffffu);
}

fn d3d_dneg(a: vec2u) -> vec2u {
  return vec2u(a.x, a.y ^ 0x80000000u);
}

fn d3d_double_is_zero(a: vec2u) -> bool {
  return (a.x | (a.y << 1u)) == 0u;
}

fn d3d_double_is_finite(a: vec2u) -> bool {
  return (a.y & 0x7ff00000u) != 0x7ff00000u;
}

fn d3d_double_is_nan(a: vec2u) -> bool {
  return ((a.y & 0x7fffffffu) | u32(a.x != 0u)) > 0x7ff00000u;
}

// A product or quotient that is zero, infinite, or NaN where it would be both.
fn d3d_double_special(sign: u32, zero: bool, infinite: bool) -> vec2u {
  return vec2u(0u, sign | select(0u, select(0x7ff00000u, 0x7ff80000u, zero), infinite));
}

// Zero unpacks to no digits, at a scale below that of any other value.
fn d3d_double_unpack(a: vec2u) -> d3d_Unpacked {
  let exponent = extractBits(a.y, 20u, 11u);
  let digits = vec2u(a.x, (a.y & 0xfffffu) | select(0x100000u, 0u, exponent == 0u));
  let shift = d3d_u64_leading_zeros(digits) - 1u;
  return d3d_Unpacked(d3d_u64_shl(digits, shift), i32(max(exponent, 1u)) - 1075 - i32(shift));
}

// The double nearest to digits * 2^scale. Inexact digits have at least 55 bits, the last sticky.
fn d3d_double_round(sign: u32, digits: vec2u, scale: i32) -> vec2u {
  let shift = d3d_u64_leading_zeros(digits);
  if shift == 64u { return vec2u(0u, sign); }
  let exponent = scale - i32(shift) + 1086;
  if exponent >= 0x7ff { return vec2u(0u, sign | 0x7ff00000u); }
  let aligned = d3d_u64_shr_sticky(d3d_u64_shl(digits, shift), u32(max(1 - exponent, 0)));
  let kept = vec2u((aligned.x >> 11u) | (aligned.y << 21u), aligned.y >> 11u);
  let up = (aligned.x & 0x7ffu) + (kept.x & 1u) > 0x400u;
  // The leading digit, and any carry from rounding, add to the exponent field.
  return d3d_u64_add(kept, vec2u(u32(up), sign | (u32(max(exponent - 1, 0)) << 20u)));
}

fn d3d_dadd(a: vec2u, b: vec2u) -> vec2u {
  let swap = d3d_u64_less(d3d_dabs(a), d3d_dabs(b));
  let larger = select(a, b, swap);
  let subtract = (a.y ^ b.y) >= 0x80000000u;
  let cancel = all(a == d3d_dneg(b));
  if !d3d_double_is_finite(larger) { return select(larger, vec2u(0u, 0x7ff80000u), cancel); }
  let x = d3d_double_unpack(larger);
  let y = d3d_double_unpack(select(b, a, swap));
  let aligned = d3d_u64_shr_sticky(y.digits, u32(x.scale - y.scale));
  let sum = select(d3d_u64_add(x.digits, aligned), d3d_u64_sub(x.digits, aligned), subtract);
  return d3d_double_round(select(larger.y & 0x80000000u, 0u, cancel), sum, x.scale);
}

fn d3d_dmul(a: vec2u, b: vec2u) -> vec2u {
  let sign = (a.y ^ b.y) & 0x80000000u;
  if !(d3d_double_is_finite(a) & d3d_double_is_finite(b)) {
    let nan = d3d_double_is_nan(a) | d3d_double_is_nan(b);
    return d3d_double_special(sign, nan | d3d_double_is_zero(a) | d3d_double_is_zero(b), true);
  }
  let x = d3d_double_unpack(a);
  let y = d3d_double_unpack(b);
  let product = d3d_u128_product(x.digits, y.digits);
  let sticky = vec2u(u32((product.x | product.y) != 0u), 0u);
  return d3d_double_round(sign, product.zw | sticky, x.scale + y.scale + 64);
}

// The product stays exact in 128 bits, so the sum is rounded once.
fn d3d_dfma(a: vec2u, b: vec2u, c: vec2u) -> vec2u {
  var sign = (a.y ^ b.y) & 0x80000000u;
  let zero = d3d_double_is_zero(a) | d3d_double_is_zero(b);
  let infinite = !(d3d_double_is_finite(a) & d3d_double_is_finite(b));
  if zero | infinite | !d3d_double_is_finite(c) {
    let nan = d3d_double_is_nan(a) | d3d_double_is_nan(b);
    return d3d_dadd(d3d_double_special(sign, zero | nan, infinite), c);
  }
  let x = d3d_double_unpack(a);
  let y = d3d_double_unpack(b);
  let z = d3d_double_unpack(c);
  let scale = max(x.scale + y.scale, z.scale - 64);
  let exact = d3d_u128_product(x.digits, y.digits);
  let product = d3d_u128_shr_sticky(exact, u32(scale - x.scale - y.scale));
  let addend = d3d_u128_shr_sticky(vec4u(0u, 0u, z.digits), u32(scale - z.scale + 64));
  let subtract = (sign ^ c.y) >= 0x80000000u;
  var sum = d3d_u128_add(product, select(addend, d3d_u128_negate(addend), subtract));
  if all(sum == vec4u(0u)) { return vec2u(0u); }
  if subtract & (sum.w >= 0x80000000u) {
    sum = d3d_u128_negate(sum);
    sign ^= 0x80000000u;
  }
  let excess = 64u - d3d_u64_leading_zeros(sum.zw);
  return d3d_double_round(sign, d3d_u128_shr_sticky(sum, excess).xy, scale + i32(excess));
}

// Long division, a bit at a time.
fn d3d_ddiv(a: vec2u, b: vec2u) -> vec2u {
  let sign = (a.y ^ b.y) & 0x80000000u;
  let nan = d3d_double_is_nan(a) | d3d_double_is_nan(b);
  let zero = nan | d3d_double_is_zero(a) | !d3d_double_is_finite(b);
  let infinite = nan | d3d_double_is_zero(b) | !d3d_double_is_finite(a);
  if zero | infinite { return d3d_double_special(sign, zero, infinite); }
  let x = d3d_double_unpack(a);
  let y = d3d_double_unpack(b);
  var rest = x.digits;
  var quotient = vec2u(0u);
  for (var bit = 0u; bit < 56u; bit++) {
    let fits = !d3d_u64_less(rest, y.digits);
    quotient = d3d_u64_shl(quotient, 1u) | vec2u(u32(fits), 0u);
    rest = d3d_u64_shl(select(rest, d3d_u64_sub(rest, y.digits), fits), 1u);
  }
  quotient.x |= u32((rest.x | rest.y) != 0u);
  return d3d_double_round(sign, quotient, x.scale - y.scale - 55);
}

fn d3d_drcp(a: vec2u) -> vec2u {
  return d3d_ddiv(vec2u(0u, 0x3ff00000u), a);
}

fn d3d_deq(a: vec2u, b: vec2u) -> bool {
  return (all(a == b) & !d3d_double_is_nan(a)) | d3d_double_is_zero(a | b);
}

fn d3d_dne(a: vec2u, b: vec2u) -> bool {
  return !d3d_deq(a, b);
}

// As unsigned integers the bits order two positive values, and any other pair in reverse.
fn d3d_dlt(a: vec2u, b: vec2u) -> bool {
  let less = select(d3d_u64_less(a, b), d3d_u64_less(b, a), (a.y | b.y) >= 0x80000000u);
  return less & !(d3d_double_is_nan(a) | d3d_double_is_nan(b) | d3d_double_is_zero(a | b));
}

fn d3d_dge(a: vec2u, b: vec2u) -> bool {
  return !(d3d_dlt(a, b) | d3d_double_is_nan(a) | d3d_double_is_nan(b));
}

fn d3d_dmin(a: vec2u, b: vec2u) -> vec2u {
  return select(b, a, d3d_dlt(a, b) | d3d_double_is_nan(b));
}

fn d3d_dmax(a: vec2u, b: vec2u) -> vec2u {
  return select(b, a, d3d_dge(a, b) | d3d_double_is_nan(b));
}

fn d3d_dsaturate(a: vec2u) -> vec2u {
  let capped = select(a, vec2u(0u, 0x3ff00000u), a.y >= 0x3ff00000u);
  return select(capped, vec2u(0u), (a.y >= 0x80000000u) | d3d_double_is_nan(a));
}

// Floats travel as their bits, which keeps their denormals.

fn d3d_dtof(a: vec2u) -> u32 {
  let sign = a.y & 0x80000000u;
  let exponent = i32(extractBits(a.y, 20u, 11u)) - 896;
  if exponent >= 0xff { return sign | select(0x7f800000u, 0x7fc00000u, d3d_double_is_nan(a)); }
  let digits = vec2u(a.x, (a.y & 0xfffffu) | 0x100000u);
  let aligned = d3d_u64_shr_sticky(digits, 27u + u32(max(1 - exponent, 0))).x;
  let kept = aligned >> 2u;
  let up = (aligned & 3u) + (kept & 1u) > 2u;
  return sign | (kept + u32(up) + (u32(max(exponent - 1, 0)) << 23u));
}

fn d3d_ftod(bits: u32) -> vec2u {
  let sign = bits & 0x80000000u;
  let exponent = extractBits(bits, 23u, 8u);
  let fraction = bits & 0x7fffffu;
  if exponent == 0xffu { return d3d_double_special(sign, fraction != 0u, true); }
  let digits = fraction | select(0x800000u, 0u, exponent == 0u);
  return d3d_double_widen(sign, digits, i32(max(exponent, 1u)) - 150);
}

// digits * 2^scale, which needs no rounding.
fn d3d_double_widen(sign: u32, digits: u32, scale: i32) -> vec2u {
  if digits == 0u { return vec2u(0u, sign); }
  let shift = countLeadingZeros(digits);
  let top = digits << shift;
  return vec2u(top << 21u, sign | (((u32(1053 + scale) - shift) << 20u) + (top >> 11u)));
}

fn d3d_utod(a: u32) -> vec2u {
  return d3d_double_widen(0u, a, 0);
}

fn d3d_itod(a: i32) -> vec2u {
  return d3d_double_widen(u32(a) & 0x80000000u, select(u32(a), 0u - u32(a), a < 0), 0);
}

fn d3d_dtou(a: vec2u) -> u32 {
  if (a.y < 0x3ff00000u) | (a.y >= 0x80000000u) | d3d_double_is_nan(a) { return 0u; }
  if a.y >= 0x41f00000u { return 0xffffffffu; }
  return (0x80000000u | (a.y << 11u) | (a.x >> 21u)) >> (1054u - (a.y >> 20u));
}

fn d3d_dtoi(a: vec2u) -> i32 {
  let size = d3d_dtou(d3d_dabs(a));
  return i32(select(min(size, 0x7fffffffu), 0u - min(size, 0x80000000u), a.y >= 0x80000000u));
}
