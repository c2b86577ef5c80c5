// The WebAssembly module that the example serves, with no browser.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, test } from "node:test";

import { start } from "../page/module.js";
import { inExample, nativeChecksum, serve } from "./harness.js";

const server = await serve();
after(server.stop);
const bytes = await (await fetch(`${server.url}simulation.wasm`)).arrayBuffer();

const repeat = (times, act) => Array.from({ length: times }, () => act());
const componentsOf = ({ report }) => report.selected.components.map(({ name }) => name);

test("a seed gives the checksum that it does natively", async () => {
  for (const flock of [
    { boids: 5000, seed: 1n, ticks: 300 },
    { boids: 333, seed: 2n ** 64n - 1n, ticks: 2000 },
  ]) {
    const simulation = await start(bytes, flock);
    repeat(flock.ticks, simulation.step_tick);
    assert.equal(simulation.frame().report.checksum, nativeChecksum(flock));
  }
});

test("stepping by systems, and selecting, leave the flock's course alone", async () => {
  const flock = { boids: 500, seed: 7n, ticks: 20 };
  const simulation = await start(bytes, flock);
  const { boids, report } = simulation.frame();
  simulation.step_system();
  simulation.click(boids[0], boids[1]);
  repeat((flock.ticks - 2) * report.profile.length, simulation.step_system);
  const last = simulation.frame().report;
  assert.ok(last.selected);
  assert.deepEqual([last.ticks, last.checksum], [flock.ticks, nativeChecksum(flock)]);
});

test("a kernel works on four boids at once", () => {
  const module = inExample("target/wasm32-unknown-unknown/release/simulation.wasm");
  const listing = execFileSync("wasm-objdump", ["--disassemble", module], {
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  const kernels = listing
    .split(/^\w+ func/m)
    .filter((body) => body.split("\n", 1)[0].includes("__system_fly"));
  // `fly` takes one square root for each boid, so a vector of them spans boids.
  const fly = ["v128.load", "f32x4.sqrt", "v128.store"];
  assert.ok(kernels.some((body) => fly.every((instruction) => body.includes(instruction))));
});

test("a scare startles the boids near it for a while", async () => {
  const simulation = await start(bytes, { boids: 500, seed: 1n });
  const [x, y] = simulation.frame().boids;
  simulation.click(x, y);
  simulation.scare(x + 0.5, y);
  assert.ok(componentsOf(simulation.frame()).includes("Startled"));
  repeat(60, simulation.step_tick);
  assert.ok(!componentsOf(simulation.frame()).includes("Startled"));
});

test("the flock can grow, and shrink to nothing under a selection", async () => {
  const simulation = await start(bytes, { boids: 1, seed: 1n });
  simulation.populate(300);
  const { boids, report } = simulation.frame();
  assert.equal(report.entities, 300);
  simulation.click(boids[0], boids[1]);
  assert.ok(simulation.frame().report.selected);
  simulation.populate(0);
  const { entities, selected } = simulation.frame().report;
  assert.deepEqual([entities, selected], [0, null]);
});

test("the server has only the page's files", async () => {
  for (const path of ["Cargo.toml", "..%2FCargo.toml", "page/main.js"]) {
    assert.equal((await fetch(server.url + path)).status, 404, path);
  }
});
