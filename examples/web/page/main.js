// Passes input to the worker, and its frames to the canvas and the panel.

import { Panel } from "./panel.js";
import { Sky } from "./sky.js";

const TICK_MS = 1000 / 60;
const MOST_BOIDS = 100_000;
const DRAG_PIXELS = 5;

const $ = (id) => document.getElementById(id);
const sky = new Sky($("trails"), $("birds"));
const panel = new Panel();

/** Each entry names an export of the module, and then its arguments. */
const input = [];

function readSettings() {
  const query = new URLSearchParams(location.search);
  const number = (name, usual, least, most) => {
    const text = query.get(name) ?? `${usual}`;
    if (/^\d+$/.test(text) && least <= BigInt(text) && BigInt(text) <= most) return BigInt(text);
    throw new Error(`"${name}" takes a whole number from ${least} to ${most}, not "${text}"`);
  };
  return {
    boids: Number(number("boids", 5000, 1, MOST_BOIDS)),
    seed: number("seed", 1, 0, 2n ** 64n - 1n),
  };
}

function listenToControls(boids) {
  for (const button of document.querySelectorAll("button[data-input]")) {
    button.onclick = () => input.push([button.dataset.input]);
  }
  onkeydown = ({ key, ctrlKey, metaKey, altKey }) => {
    if (ctrlKey || metaKey || altKey) return;
    document.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}" i]`)?.click();
  };
  Object.assign($("population"), { max: 2 * boids, value: boids });
  $("population").oninput = ({ target }) => input.push(["populate", target.valueAsNumber]);
}

function listenToPointer() {
  let press;
  $("birds").onpointerdown = (event) => {
    press = { x: event.x, y: event.y, dragged: false };
    event.target.setPointerCapture(event.pointerId);
  };
  $("birds").onpointermove = (event) => {
    if (!press) return;
    press.dragged ||= Math.hypot(event.x - press.x, event.y - press.y) > DRAG_PIXELS;
    if (press.dragged) input.push(["scare", ...sky.pointAt(event)]);
  };
  $("birds").onpointerup = (event) => {
    if (press && !press.dragged) input.push(["click", ...sky.pointAt(event)]);
  };
  $("birds").onlostpointercapture = () => (press = undefined);
}

/** Asks for a frame only once the last is drawn, so a slow machine builds up no backlog. */
function run(settings) {
  const worker = new Worker("worker.js", { type: "module" });
  let due = 0;
  const request = (now) => {
    // The slack keeps a 60 Hz display from missing every other frame.
    if (now < due - TICK_MS / 4) return requestAnimationFrame(request);
    due = Math.max(due + TICK_MS, now);
    worker.postMessage({ input: input.splice(0) });
  };
  worker.onmessage = ({ data: frame }) => {
    sky.draw(frame);
    panel.show(frame.report);
    requestAnimationFrame(request);
  };
  worker.onerror = ({ message }) => panel.fail(message ?? "The worker didn't start.");
  worker.postMessage({ settings, input: [] });
}

try {
  const settings = readSettings();
  listenToControls(settings.boids);
  listenToPointer();
  run(settings);
} catch (error) {
  panel.fail(error.message);
}
