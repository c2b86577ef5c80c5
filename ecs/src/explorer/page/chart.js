// The latest ticks as stacked bars, with a colour for each system.

import { blank, h, svg } from "./dom.js";
import { colourOf, count, duration } from "./format.js";

const SLOTS = 120;

export function chart(ticks, chosen) {
  if (ticks.length === 0) return blank("No ticks yet", "Ticks are timed while this page is open.");
  // Systems that overlap can add up to more than their tick.
  const heights = ticks.map(({ nanos, systems }) =>
    Math.max(
      nanos,
      systems.reduce((sum, it) => sum + it, 0),
    ),
  );
  // One slow tick mustn't flatten all the others.
  const sorted = heights.toSorted((a, b) => a - b);
  const top = Math.max(1, Math.min(sorted.at(-1), 2 * sorted[Math.floor(sorted.length * 0.9)]));
  const floors = ticks.map(() => 0);
  const layer = (nanosOf) =>
    ticks
      .map((tick, at) => {
        const [floor, height] = [floors[at], (100 * nanosOf(tick)) / top];
        floors[at] += height;
        return `M${SLOTS - ticks.length + at} ${(100 - floor).toFixed(2)}v${(-height).toFixed(2)}h.75v${height.toFixed(2)}z`;
      })
      .join("");
  const whole = svg("path", { d: layer((tick) => tick.nanos), fill: "#ffffff1f" });
  floors.fill(0);
  const layers = ticks.at(-1).systems.map((_, position) =>
    svg("path", {
      d: layer((tick) => tick.systems[position] ?? 0),
      fill: colourOf(position),
      opacity: chosen == null || chosen === position ? 0.9 : 0.2,
    }),
  );
  return h(
    "div.chart",
    {},
    h("div.scale", {}, h("span", {}, duration(top)), h("span", {}, "0")),
    svg(
      "svg",
      {
        viewBox: `0 0 ${SLOTS} 100`,
        preserveAspectRatio: "none",
        role: "img",
        "aria-label": `The times of ticks ${count(ticks[0].tick)} to ${count(ticks.at(-1).tick)}`,
      },
      whole,
      layers,
    ),
  );
}
