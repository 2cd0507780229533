// 32-bit integers.

fn d3d_udiv(a: vecNu, b: vecNu) -> vecNu {
  return select(a / b, vecNu(0xffffffffu), b == vecNu(0u));
}

fn d3d_umod(a: vecNu, b: vecNu) -> vecNu {
  return select(a % b, vecNu(0xffffffffu), b == vecNu(0u));
}

// FXC divides the magnitudes, so a divisor of 0 gives all ones, and then the dividend's sign.
fn d3d_idiv(a: vecNi, b: vecNi) -> vecNi {
  return select(a / b, select(vecNi(-1i), vecNi(1i), a < vecNi(0i)), b == vecNi(0i));
}

// Vulkan leaves the signed % undefined for negative operands.
fn d3d_imod(a: vecNi, b: vecNi) -> vecNi {
  let rest = vecNi(d3d_umod(vecNu(abs(a)), vecNu(abs(b))));
  return select(rest, -rest, a < vecNi(0i));
}

// Long multiplication in 16-bit digits. No sum here can overflow.
fn d3d_umul_hi(a: vecNu, b: vecNu) -> vecNu {
  let digit = vecNu(16u);
  let low = vecNu(0xffffu);
  let first = (a >> digit) * (b & low) + (((a & low) * (b & low)) >> digit);
  let second = (a & low) * (b >> digit) + (first & low);
  return (a >> digit) * (b >> digit) + (first >> digit) + (second >> digit);
}

// Read as unsigned, a negative factor is 2^32 too large: that adds the other factor to the high word.
fn d3d_imul_hi(a: vecNi, b: vecNi) -> vecNi {
  let excess = ((a >> vecNu(31u)) & b) + ((b >> vecNu(31u)) & a);
  return vecNi(d3d_umul_hi(vecNu(a), vecNu(b))) - excess;
}

fn d3d_carry(a: vecNu, b: vecNu) -> vecNu {
  return vecNu(a + b < a);
}

fn d3d_borrow(a: vecNu, b: vecNu) -> vecNu {
  return vecNu(a < b);
}

fn d3d_firstbit_hi(a: vecNu) -> vecNu {
  return select(countLeadingZeros(a), vecNu(0xffffffffu), a == vecNu(0u));
}

fn d3d_firstbit_shi(a: vecNi) -> vecNu {
  return d3d_firstbit_hi(vecNu(a ^ (a >> vecNu(31u))));
}

// extractBits and insertBits take one width and offset for all components, so these use shifts.

fn d3d_ubfe(width: vecNu, offset: vecNu, a: vecNu) -> vecNu {
  return (a >> (offset % 32u)) & ((vecNu(1u) << (width % 32u)) - 1u);
}

fn d3d_ibfe(width: vecNu, offset: vecNu, a: vecNi) -> vecNi {
  let unused = (32u - width) % 32u;
  return select(((a >> (offset % 32u)) << unused) >> unused, vecNi(0i), unused == vecNu(0u));
}

fn d3d_bfi(width: vecNu, offset: vecNu, field: vecNu, base: vecNu) -> vecNu {
  let mask = ((vecNu(1u) << (width % 32u)) - 1u) << (offset % 32u);
  return ((field << (offset % 32u)) & mask) | (base & ~mask);
}

// Direct3D allows the sum to wrap.
fn d3d_msad(pattern: vecNu, source: vecNu, start: vecNu) -> vecNu {
  var sum = start;
  for (var shift = 0u; shift < 32u; shift += 8u) {
    let a = (pattern >> vecNu(shift)) & vecNu(0xffu);
    let b = (source >> vecNu(shift)) & vecNu(0xffu);
    sum += select(max(a, b) - min(a, b), vecNu(0u), a == vecNu(0u));
  }
  return sum;
}
