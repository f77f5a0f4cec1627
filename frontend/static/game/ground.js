// The outline of the ground that a game is known to have used. A replay holds no terrain.

/** @import { Ground } from "./scene.js" */

const SHORE = 4.5;

/**
 * Marching squares, in cells. Whole squares in a row are joined, which keeps the path short.
 * @param {Ground} ground
 */
export function outline({ left, bottom, step, across, levels }) {
  const path = new Path2D();
  for (let row = 0; row < levels.length / across - 1; row++) {
    const y = bottom + row * step;
    for (let column = 0, run = 0; column < across; column++) {
      const [x, at] = [left + column * step, row * across + column];
      const last = column === across - 1;
      const corners = [
        [x, y, levels[at]],
        [x + step, y, levels[at + 1]],
        [x + step, y + step, levels[at + across + 1]],
        [x, y + step, levels[at + across]],
      ];
      const dry = last ? 0 : corners.filter((corner) => corner[2] > SHORE).length;
      if (dry === 4) {
        run += 1;
        continue;
      }
      if (run) path.rect(x - run * step, y, run * step, step);
      run = 0;
      if (dry) addShore(path, corners);
    }
  }
  return path;
}

/**
 * @param {Path2D} path
 * @param {number[][]} corners Each is x, y and its level.
 */
function addShore(path, corners) {
  const points = corners.flatMap(([x, y, level], i) => {
    const [nextX, nextY, next] = corners[(i + 1) % 4];
    const share = (SHORE - level) / (next - level);
    const crossing = [x + (nextX - x) * share, y + (nextY - y) * share];
    return [...(level > SHORE ? [[x, y]] : []), ...(share > 0 && share < 1 ? [crossing] : [])];
  });
  points.forEach(([x, y], i) => (i ? path.lineTo(x, y) : path.moveTo(x, y)));
}
