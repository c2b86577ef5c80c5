// Runs the simulation off the page's thread. The first message has its settings. Each later one
// brings the input since the last, and is answered with a frame.

import { start } from "./module.js";

let simulation;

async function load(settings) {
  const response = await fetch("simulation.wasm");
  if (!response.ok) throw new Error(`simulation.wasm didn't load: status ${response.status}`);
  return start(await response.arrayBuffer(), settings);
}

onmessage = async ({ data: { settings, input } }) => {
  try {
    simulation ??= await load(settings);
    for (const [name, ...values] of input) simulation[name](...values);
    const frame = simulation.frame();
    postMessage(frame, [frame.boids.buffer]);
  } catch (error) {
    reportError(error);
  }
};
