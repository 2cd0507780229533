// The test pictures, each as its colour at a point. y runs downwards, and both go from 0 to 1.

export const ATLAS_TEXELS = 256;
/** The side of the colour cube that post-processes look their grading up in. */
export const GRADING_STEPS = 32;
// TextMeshPro's default _GradientScale: the texels from a glyph's edge to where its field ends.
const SPREAD_TEXELS = 5;
// The strokes of the word TEXT.
const STROKES = [
  [0, 0, 4, 0],
  [2, 0, 2, 8],
  [6, 0, 6, 8],
  [6, 0, 9, 0],
  [6, 4, 8.5, 4],
  [6, 8, 9, 8],
  [11, 0, 15, 8],
  [15, 0, 11, 8],
  [17, 0, 21, 0],
  [19, 0, 19, 8],
];

/** A sun at the top left, hills, and a strip of colours: any flip or tint shows. @param {number} x @param {number} y */
function landscape(x, y) {
  if (y > 0.8) {
    const bar = 7 - Math.floor(8 * x);
    return [(bar >> 1) & 1, bar >> 2, bar & 1, 1].map((each, at) =>
      at < 3 ? 0.1 + 0.8 * each : 1,
    );
  }
  if (y > 0.58 + 0.07 * Math.sin(9 * x)) {
    const shade = (Math.floor(16 * x) + Math.floor(16 * y)) % 2 ? 1 : 0.8;
    return [0.3 * shade, 0.62 * shade, 0.25 * shade, 1];
  }
  if (Math.hypot(x - 0.32, y - 0.3) < 0.11) return [1, 0.85, 0.3, 1];
  return [0.25 + 0.7 * y, 0.5 + 0.6 * y, 0.95, 1];
}

/** @param {number} x @param {number} y */
function glyphs(x, y) {
  const [across, down] = [25 * x - 2, 25 * y - 8.5];
  const distances = STROKES.map(([x0, y0, x1, y1]) => {
    const [dx, dy] = [x1 - x0, y1 - y0];
    const along = Math.min(
      Math.max(((across - x0) * dx + (down - y0) * dy) / (dx * dx + dy * dy), 0),
      1,
    );
    return Math.hypot(across - x0 - along * dx, down - y0 - along * dy);
  });
  const texelsInside = ((0.55 - Math.min(...distances)) * ATLAS_TEXELS) / 25;
  return [1, 1, 1, 0.5 + texelsInside / (2 * SPREAD_TEXELS)];
}

/** Changes no colour. Blue picks one of the squares that lie side by side. @param {number} x @param {number} y */
function grading(x, y) {
  const [column, last] = [Math.floor(x * GRADING_STEPS ** 2), GRADING_STEPS - 1];
  const steps = [
    column % GRADING_STEPS,
    Math.floor(y * GRADING_STEPS),
    Math.floor(column / GRADING_STEPS),
  ];
  return [...steps.map((each) => each / last), 1];
}

/**
 * The faces of a cube are +x, -x, +y, -y, +z and -z. Rough surfaces reflect the smaller mips.
 * @param {number} x @param {number} y @param {number} face @param {number} mip
 */
function surroundings(x, y, face, mip) {
  const [s, t] = [2 * x - 1, 2 * y - 1];
  const [dx, dy, dz] = [
    [1, -t, -s],
    [-1, -t, s],
    [s, 1, t],
    [s, -1, -t],
    [s, -t, 1],
    [-s, -t, -1],
  ][face];
  const height = dy / Math.hypot(dx, dy, dz);
  const up = Math.sqrt(Math.max(height, 0));
  const sky = [0.62 - 0.4 * up, 0.68 - 0.32 * up, 0.76 - 0.1 * up, 1];
  const isDark = mip < 2 && height < -0.1 && (Math.floor(dx / dy) + Math.floor(dz / dy)) % 2 !== 0;
  const ground = isDark ? [0.24, 0.22, 0.2, 1] : [0.32, 0.3, 0.27, 1];
  const share = Math.min(Math.max(0.5 + (40 * height) / 2 ** mip, 0), 1);
  return sky.map((each, at) => share * each + (1 - share) * ground[at]);
}

/**
 * @typedef {object} Picture
 * @property {number[]} size
 * @property {(x: number, y: number, layer: number, mip: number) => number[]} colorAt
 * @property {number} [mips]
 * @property {number} [samples]
 * @property {boolean} [isTopDown] in every engine
 * @property {boolean} [isData] and so never sRGB
 */

/** @type {Record<string, Picture>} */
export const PICTURES = {
  landscape: { size: [256, 256, 1], colorAt: landscape },
  backdrop: { size: [256, 256, 1], isTopDown: true, colorAt: landscape },
  // Engines keep data in alpha, such as a material's kind, and 1 is seldom a valid value.
  translucent: { size: [256, 256, 1], colorAt: (x, y) => [...landscape(x, y).slice(0, 3), x] },
  multisampled: { size: [256, 256, 1], samples: 4, colorAt: landscape },
  sprite: {
    size: [256, 256, 1],
    colorAt: (x, y) => [...landscape(x, y).slice(0, 3), 100 * (0.5 - Math.hypot(x - 0.5, y - 0.5))],
  },
  glyphs: { size: [ATLAS_TEXELS, ATLAS_TEXELS, 1], colorAt: glyphs },
  grading: {
    size: [GRADING_STEPS ** 2, GRADING_STEPS, 1],
    isTopDown: true,
    isData: true,
    colorAt: grading,
  },
  surroundings: { size: [128, 128, 6], mips: 7, isTopDown: true, colorAt: surroundings },
};
