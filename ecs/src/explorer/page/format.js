// Numbers as people read them.

export const count = (number) => number.toLocaleString("en-US");

export const counted = (number, one, many = `${one}s`) =>
  `${count(number)} ${number === 1 ? one : many}`;

function scaled(value, step, units) {
  let at = 0;
  for (; value >= step && at < units.length - 1; at++) value /= step;
  return `${value.toFixed(at === 0 || value >= 100 ? 0 : 1)} ${units[at]}`;
}

export const bytes = (size) => scaled(size, 1024, ["B", "KiB", "MiB", "GiB"]);

export const duration = (nanos) => scaled(nanos, 1000, ["ns", "µs", "ms", "s"]);

/** A float with few digits. */
export const rounded = (number) =>
  Math.abs(number) >= 1 || number === 0 ? number.toFixed(2) : String(Number(number.toPrecision(2)));

const COLOURS = [
  "#40e0f0",
  "#9669ff",
  "#ff5fb4",
  "#ffb570",
  "#5fe8a8",
  "#5f9dff",
  "#e8e06a",
  "#d48bff",
  "#ff7a70",
];

/** The colour of the system at this position, on every screen. */
export const colourOf = (position) => COLOURS[position % COLOURS.length];
