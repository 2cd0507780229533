// 32-bit floats.

// Tint rejects a constant expression that is infinite or NaN; a call is not one.
fn d3d_from_bits(bits: vecNu) -> vecNf {
  return bitcast<vecNf>(bits);
}

// A tiny negative input rounds up to 1. A min would swallow NaN, as SwiftShader's fract does.
fn d3d_frc(x: vecNf) -> vecNf {
  let f = x - floor(x);
  return select(f, vecNf(0x1.fffffep-1f), f == vecNf(1.0));
}

// WGSL bounds the error of sin and cos only between -pi and pi. 2 pi comes off in two parts, the
// first so short that its product is exact. An angle too large for that has no digits left to keep.
fn d3d_wrap_angle(x: vecNf) -> vecNf {
  let turns = round(x * 0.15915494);
  let rest = x - turns * 6.28125 - turns * 0.0019353072;
  return select(rest, vecNf(0.0), abs(rest) > vecNf(8.0));
}

// HLSL's lerp. WGSL's mix need not give a where a equals b, and its error grows with t.
fn d3d_lerp(a: vecNf, b: vecNf, t: f32) -> vecNf {
  return a + t * (b - a);
}

fn d3d_lerp_each(a: vecNf, b: vecNf, t: vecNf) -> vecNf {
  return a + t * (b - a);
}

// WGSL's own smoothstep may give anything for equal ends, where HLSL's is a step.
fn d3d_smoothstep(low: vecNf, high: vecNf, x: vecNf) -> vecNf {
  let t = saturate((x - low) * (1.0 / (high - low)));
  return t * t * (3.0 - 2.0 * t);
}

// HLSL's gives 0 for NaN, as from a ray of no length, and WGSL's need not.
fn d3d_refract(ray: vecNf, normal: vecNf, eta: f32) -> vecNf {
  let cosine = dot(ray, normal);
  let k = 1.0 - eta * eta * (1.0 - cosine * cosine);
  return select(vecNf(0.0), eta * ray - (eta * cosine + sqrt(k)) * normal, k >= 0.0);
}

// Just past a multiple of y, WGSL's % may have the wrong sign.
fn d3d_fmod(x: vecNf, y: vecNf) -> vecNf {
  return modf(x / y).fract * y;
}

fn d3d_mod(x: vecNf, y: vecNf) -> vecNf {
  let divisor = select(-y, y, x * y >= vecNf(0.0));
  return d3d_frc(x * (1.0 / divisor)) * divisor;
}

// Direct3D 9's arithmetic.

// Direct3D 9's games expect 0 times 1 / 0 to be 0, so the largest float stands for infinity.
fn d3d_safe_rcp(x: vecNf) -> vecNf {
  return select(1.0 / x, vecNf(0x1.fffffep127f), abs(x) < vecNf(0x1p-126f));
}

// As in Direct3D 9: of the magnitude, and never infinite.
fn d3d_safe_rsq(x: vecNf) -> vecNf {
  return select(inverseSqrt(abs(x)), vecNf(0x1.fffffep127f), abs(x) < vecNf(0x1p-126f));
}

// As in Direct3D 9: never infinite.
fn d3d_safe_exp(x: vecNf) -> vecNf {
  return select(exp2(x), vecNf(0x1.fffffep127f), x >= vecNf(128.0));
}

// As in Direct3D 9: of the magnitude, and never infinite.
fn d3d_safe_log(x: vecNf) -> vecNf {
  return select(log2(abs(x)), vecNf(-0x1.fffffep127f), abs(x) < vecNf(0x1p-126f));
}

// As in Direct3D 9: of the magnitude, never infinite, and 1 for 0 to the power of 0.
fn d3d_safe_pow(x: vecNf, y: vecNf) -> vecNf {
  let power = min(pow(abs(x), y), vecNf(0x1.fffffep127f));
  let is_zero = (x == vecNf(0.0)) & (y > vecNf(0.0));
  return select(select(power, vecNf(0.0), is_zero), vecNf(1.0), y == vecNf(0.0));
}

// FXC's own approximations, which are too far from WGSL's functions for those to stand in.

fn d3d_acos(x: vecNf) -> vecNf {
  let a = abs(x);
  let angle = (((a * -0.0187293 + 0.074261) * a - 0.2121144) * a + 1.5707288) * sqrt(1.0 - a);
  return select(angle, 3.1415927 - angle, x < -x);
}

fn d3d_asin(x: vecNf) -> vecNf {
  return 1.5707964 - d3d_acos(x);
}

fn d3d_atan(x: vecNf) -> vecNf {
  return d3d_atan2(x, vecNf(1.0));
}

fn d3d_atan2(y: vecNf, x: vecNf) -> vecNf {
  let r = min(abs(y), abs(x)) * (1.0 / max(abs(y), abs(x)));
  let s = r * r;
  var a = r * ((((s * 0.0208351 - 0.085133) * s + 0.180141) * s - 0.3302995) * s + 0.999866);
  a = select(a, 1.5707964 - a, abs(x) < abs(y));
  a = select(a, a - 3.1415927, x < -x);
  let low = min(x, y);
  let high = max(x, y);
  return select(a, -a, (low < -low) & (high >= -high));
}

// WGSL stops at the last float below the limit, and leaves NaN open. NaN fails both comparisons.
fn d3d_ftoi(x: vecNf) -> vecNi {
  let whole = select(vecNi(0i), vecNi(x), abs(x) >= vecNf(1.0));
  return select(whole, vecNi(0x7fffffffi), x >= vecNf(0x1p31f));
}

fn d3d_ftou(x: vecNf) -> vecNu {
  let whole = select(vecNu(0u), vecNu(x), x >= vecNf(1.0));
  return select(whole, vecNu(0xffffffffu), x >= vecNf(0x1p32f));
}

// Direct3D truncates, so a finite input never becomes infinite. pack2x16float may round.
fn d3d_f32tof16(x: vecNf) -> vecNu {
  let bits = bitcast<vecNu>(x);
  let size = bits & vecNu(0x7fffffffu);
  var h = min((size - 0x38000000u) >> vecNu(13u), vecNu(0x7bffu));
  h = select(h, vecNu(abs(x) * 0x1p24f), size < vecNu(0x38800000u)); // denormal
  h = select(h, vecNu(0x7c00u), size == vecNu(0x7f800000u)); // infinite
  h = select(h, vecNu(0x7e00u), size > vecNu(0x7f800000u)); // NaN
  return h | ((bits >> vecNu(16u)) & vecNu(0x8000u));
}

// unpack2x16float may flush denormals.
fn d3d_f16tof32(h: vecNu) -> vecNf {
  let size = h & vecNu(0x7fffu);
  let bias = select(vecNu(0x38000000u), vecNu(0x70000000u), size >= vecNu(0x7c00u));
  let denormal = bitcast<vecNu>(vecNf(size) * 0x1p-24f);
  let bits = select((size << vecNu(13u)) + bias, denormal, size < vecNu(0x400u));
  return bitcast<vecNf>(bits | ((h & vecNu(0x8000u)) << vecNu(16u)));
}

// The rest serve the exact mode. They test bits, since a driver may assume that no float is NaN.

fn d3d_is_nan(x: vecNf) -> vecNb {
  return (bitcast<vecNu>(x) & vecNu(0x7fffffffu)) > vecNu(0x7f800000u);
}

fn d3d_zero_nan(x: vecNf) -> vecNf {
  return select(x, vecNf(0.0), d3d_is_nan(x));
}

fn d3d_flush(x: vecNf) -> vecNf {
  let bits = bitcast<vecNu>(x);
  let denormal = (bits & vecNu(0x7f800000u)) == vecNu(0u);
  return bitcast<vecNf>(select(bits, bits & vecNu(0x80000000u), denormal));
}

fn d3d_exact_min(x: vecNf, y: vecNf) -> vecNf {
  let a = d3d_flush(x);
  let b = d3d_flush(y);
  return select(b, a, ((a < b) | d3d_is_nan(y)) & !d3d_is_nan(x));
}

fn d3d_exact_max(x: vecNf, y: vecNf) -> vecNf {
  let a = d3d_flush(x);
  let b = d3d_flush(y);
  return select(b, a, ((a >= b) | d3d_is_nan(y)) & !d3d_is_nan(x));
}

// As unsigned integers, negative floats and NaN lie above infinity.
fn d3d_exact_saturate(x: vecNf) -> vecNf {
  let bits = bitcast<vecNu>(x);
  let zero = (bits < vecNu(0x00800000u)) | (bits > vecNu(0x7f800000u));
  return bitcast<vecNf>(select(min(bits, vecNu(0x3f800000u)), vecNu(0u), zero));
}

fn d3d_exact_ne(x: vecNf, y: vecNf) -> vecNb {
  return (d3d_flush(x) != d3d_flush(y)) | d3d_is_nan(x) | d3d_is_nan(y);
}

fn d3d_exact_exp(x: vecNf) -> vecNf {
  return select(d3d_flush(exp2(d3d_flush(x))), x, d3d_is_nan(x));
}

// WGSL defines log2 only above 0.
fn d3d_exact_log(x: vecNf) -> vecNf {
  let a = d3d_flush(x);
  let bits = bitcast<vecNu>(a);
  let result = select(bitcast<vecNu>(log2(a)), vecNu(0x7fc00000u), bits > vecNu(0x7f800000u));
  return bitcast<vecNf>(select(result, vecNu(0xff800000u), (bits << vecNu(1u)) == vecNu(0u)));
}
