// Draws the flock: fading trails on one canvas, and the boids themselves on another above it.

const SHADES = 36;
const FADE = 0.045;
/** The colours of the compass. A boid takes that of its heading. */
const COMPASS = [
  [40, 225, 245],
  [60, 130, 255],
  [160, 95, 255],
  [255, 75, 170],
  [255, 135, 85],
  [255, 210, 100],
  [70, 240, 170],
];

const PALETTE = Array.from({ length: SHADES }, (_, shade) => {
  const turn = (shade / SHADES) * COMPASS.length;
  const [from, to] = [0, 1].map((next) => COMPASS[(Math.floor(turn) + next) % COMPASS.length]);
  return `rgb(${from.map((level, channel) => level + (to[channel] - level) * (turn % 1))})`;
});

/** Sorts the boids by colour, so that each colour is painted once. */
function byShade(boids) {
  const groups = PALETTE.map(() => []);
  for (let at = 0; at < boids.length; at += 4) {
    const turn = Math.atan2(boids[at + 3], boids[at + 2]) / (2 * Math.PI) + 1;
    groups[Math.floor(turn * SHADES) % SHADES].push(at);
  }
  return groups;
}

export class Sky {
  #trails;
  #birds;
  /** CSS pixels for a unit of the sky, and where its origin is. */
  #view = { scale: 1, left: 0, top: 0 };
  /** The tick that the trails reach to. */
  #trailed;

  constructor(trails, birds) {
    this.#trails = trails.getContext("2d", { alpha: false });
    this.#birds = birds.getContext("2d");
  }

  pointAt({ offsetX, offsetY }) {
    const { scale, left, top } = this.#view;
    return [(offsetX - left) / scale, (offsetY - top) / scale];
  }

  draw({ boids, report }) {
    this.#cover(report.sky);
    const groups = byShade(boids);
    if (report.stepped === null && report.ticks !== this.#trailed) {
      this.#extendTrails(boids, groups, report.sky);
      this.#trailed = report.ticks;
    }
    this.#birds.clearRect(0, 0, ...report.sky);
    this.#drawBirds(boids, groups);
    if (report.selected) this.#ring(report.selected.at);
  }

  /** Makes the sky fill the canvases, and has them draw in its units. */
  #cover([skyWidth, skyHeight]) {
    const { clientWidth, clientHeight } = this.#birds.canvas;
    const scale = Math.max(clientWidth / skyWidth, clientHeight / skyHeight);
    const [left, top] = [
      (clientWidth - skyWidth * scale) / 2,
      (clientHeight - skyHeight * scale) / 2,
    ];
    this.#view = { scale, left, top };
    const density = Math.min(devicePixelRatio, 2);
    const [width, height] = [clientWidth, clientHeight].map((length) =>
      Math.round(length * density),
    );
    for (const pen of [this.#trails, this.#birds]) {
      // Setting a size wipes the canvas, even if it is the same.
      if (pen.canvas.width !== width || pen.canvas.height !== height)
        Object.assign(pen.canvas, { width, height });
      pen.setTransform(...[scale, 0, 0, scale, left, top].map((term) => term * density));
    }
  }

  #extendTrails(boids, groups, size) {
    const pen = this.#trails;
    Object.assign(pen, {
      globalCompositeOperation: "source-over",
      globalAlpha: FADE,
      fillStyle: "black",
    });
    pen.fillRect(0, 0, ...size);
    // Rounding stops that fade short of black. This takes off one more level.
    Object.assign(pen, {
      globalCompositeOperation: "color-burn",
      globalAlpha: 1,
      fillStyle: "#fefefe",
    });
    pen.fillRect(0, 0, ...size);
    Object.assign(pen, { globalCompositeOperation: "lighter", globalAlpha: 0.6, lineWidth: 0.055 });
    groups.forEach((group, shade) => {
      pen.beginPath();
      for (const at of group) {
        pen.moveTo(boids[at] - boids[at + 2], boids[at + 1] - boids[at + 3]);
        pen.lineTo(boids[at], boids[at + 1]);
      }
      pen.strokeStyle = PALETTE[shade];
      pen.stroke();
    });
  }

  #drawBirds(boids, groups) {
    const pen = this.#birds;
    groups.forEach((group, shade) => {
      pen.beginPath();
      for (const at of group) {
        const [x, y] = [boids[at], boids[at + 1]];
        const stretch = 0.07 / Math.hypot(boids[at + 2], boids[at + 3]);
        const [dx, dy] = [boids[at + 2] * stretch, boids[at + 3] * stretch];
        pen.moveTo(x + 2.4 * dx, y + 2.4 * dy);
        pen.lineTo(x - dx - dy, y - dy + dx);
        pen.lineTo(x - dx + dy, y - dy - dx);
      }
      pen.fillStyle = PALETTE[shade];
      pen.fill();
    });
  }

  /** The circle is as far as the boid can see. */
  #ring([x, y]) {
    const pen = this.#birds;
    Object.assign(pen, {
      strokeStyle: "white",
      fillStyle: "#ffffff1c",
      lineWidth: 1.5 / this.#view.scale,
    });
    pen.beginPath();
    pen.arc(x, y, 1, 0, 2 * Math.PI);
    pen.fill();
    pen.stroke();
    pen.beginPath();
    pen.arc(x, y, 0.14, 0, 2 * Math.PI);
    pen.fillStyle = "white";
    pen.fill();
  }
}
