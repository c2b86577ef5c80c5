// One stage as a picture: a column for each group of systems that may overlap, and arrows for their order.

import { svg } from "./dom.js";
import { colourOf, duration } from "./format.js";

const [HEIGHT, ROW_GAP, COLUMN_GAP, LETTER, PADDING] = [42, 10, 34, 7.6, 4];

function layOut({ systems, waves }) {
  const boxes = [];
  const height = Math.max(1, ...waves.map((wave) => wave.length)) * (HEIGHT + ROW_GAP) - ROW_GAP;
  let x = PADDING;
  for (const wave of waves) {
    const width = Math.max(9, ...wave.map((at) => systems[at].name.length)) * LETTER + 32;
    wave.forEach((at, row) => (boxes[at] = { x, y: PADDING + row * (HEIGHT + ROW_GAP), width }));
    x += width + COLUMN_GAP;
  }
  return { boxes, width: Math.max(0, x - COLUMN_GAP) + PADDING, height: height + 2 * PADDING };
}

function arrow(from, to, title, isLit) {
  const [x0, x1, y1] = [from.x + from.width, to.x - 2, to.y + HEIGHT / 2];
  const y0 = from.y + HEIGHT / 2;
  // An arrow that passes a column runs in the gap under its row.
  const lane = from.y + HEIGHT + ROW_GAP / 2;
  const bend = (xa, ya, xb, yb) => `C${(xa + xb) / 2} ${ya} ${(xa + xb) / 2} ${yb} ${xb} ${yb}`;
  const [out, back] = [x0 + COLUMN_GAP - 6, x1 - COLUMN_GAP + 6];
  const route =
    x1 - x0 < 2 * COLUMN_GAP + 40
      ? bend(x0, y0, x1 - 5, y1)
      : `${bend(x0, y0, out, lane)}H${back}${bend(back, lane, x1 - 5, y1)}`;
  return svg(
    "path",
    { class: isLit ? "arrow lit" : "arrow", d: `M${x0} ${y0}${route}H${x1}m-5 -4l5 4l-5 4` },
    svg("title", {}, title),
  );
}

/** `start` is the position of the stage's first system, and `chosen` and `stepped` are positions too. */
export function picture(stage, start, { timings, chosen, stepped, choose }) {
  const { boxes, width, height } = layOut(stage);
  const arrows = stage.orderings.map(({ before, after, causes }) => {
    const title = `${stage.systems[before].name} before ${stage.systems[after].name}: ${causes.join(", ")}`;
    return arrow(boxes[before], boxes[after], title, [before, after].includes(chosen - start));
  });
  const nodes = stage.systems.map(({ name, condition, exclusive }, at) => {
    const [{ x, y, width }, position] = [boxes[at], start + at];
    const classes = [
      "node",
      condition && "condition",
      exclusive && "exclusive",
      position === chosen && "chosen",
      position === stepped && "stepped",
    ];
    const timing = timings[position];
    return svg(
      "g",
      {
        class: classes.filter(Boolean).join(" "),
        transform: `translate(${x} ${y})`,
        onclick: () => choose(position),
      },
      svg("rect", { width, height: HEIGHT, rx: condition ? HEIGHT / 2 : 9 }),
      svg("circle", { cx: 13, cy: 15, r: 3.5, fill: colourOf(position) }),
      svg("text", { x: 22, y: 19 }, name),
      svg(
        "text",
        { x: 22, y: 33, class: "time" },
        timing?.runs ? duration(timing.mean_nanos) : "not run",
      ),
    );
  });
  return svg(
    "svg",
    { width, height: height + ROW_GAP / 2, role: "img", "aria-label": `The stage ${stage.name}` },
    arrows,
    nodes,
  );
}
