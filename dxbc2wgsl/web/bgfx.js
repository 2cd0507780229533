// The uniforms that bgfx sets by itself. The world is left-handed, as in its math library bx, and
// shaders put the matrix first. bgfx has no light, and `u_time` is a convention of its examples.
/** @import * as api from "./bgfx.js" */
/** @import { Scene } from "./engines.js" */
import { cameraOf, inverse, product, projectionOf, sceneOf, transposed, viewOf } from "./space.js";

function matricesOf(/** @type {Scene} */ given) {
  const camera = cameraOf(given.camera);
  const [view, projection] = [viewOf(camera, 1), projectionOf(camera, 0, 1)];
  return { view, projection, both: product(projection, view) };
}

/** @type {typeof api.scene} */
export function scene(given) {
  const { camera, time } = sceneOf(given);
  const [width, height] = camera.size;
  const { view, projection, both } = matricesOf(given);
  return {
    u_viewRect: [0, 0, width, height],
    u_viewTexel: [1 / width, 1 / height, 0, 0],
    u_view: transposed(view),
    u_invView: transposed(inverse(view)),
    u_proj: transposed(projection),
    u_invProj: transposed(inverse(projection)),
    u_viewProj: transposed(both),
    u_invViewProj: transposed(inverse(both)),
    u_alphaRef4: [0, 0, 0, 0],
    u_time: [time, 0, 0, 0],
  };
}

/** @type {typeof api.object} */
export function object(matrix, given) {
  const { view, both } = matricesOf(given);
  const modelView = product(view, matrix);
  return {
    u_model: transposed(matrix),
    u_modelView: transposed(modelView),
    u_invModelView: transposed(inverse(modelView)),
    u_modelViewProj: transposed(product(both, matrix)),
  };
}
