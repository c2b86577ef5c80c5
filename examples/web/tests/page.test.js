// The page, in headless Chromium.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { launchBrowser, nativeChecksum, serve } from "./harness.js";
import { pause, press, ticks, until, untilTick } from "./user.js";

const browser = await launchBrowser();
after(() => browser.close());
const server = await serve();
after(server.stop);

/** Opens the page for a test, which then fails if anything is logged as an error or a warning. */
async function open(t, query) {
  const page = await browser.newPage({ viewport: { width: 1000, height: 700 } });
  const complaints = [];
  page.on(
    "console",
    (line) => ["error", "warning"].includes(line.type()) && complaints.push(line.text()),
  );
  page.on("pageerror", (error) => complaints.push(error.message));
  t.after(async () => {
    await page.close();
    assert.deepEqual(complaints, []);
  });
  await page.goto(server.url + query);
  return page;
}

const picture = (page) => page.$eval("#birds", (canvas) => canvas.toDataURL());
const pastTick = (page, tick) =>
  page.waitForFunction(
    (tick) => document.getElementById("ticks").textContent.replaceAll(",", "") > tick,
    tick,
  );

async function letFramesPass(page) {
  await page.evaluate(async () => {
    for (let frame = 0; frame < 20; frame++) await new Promise(requestAnimationFrame);
  });
}

/** The place on the screen of a boid that the panel doesn't cover, found by its pixels. */
function findBoid(page) {
  return page.$eval("#birds", (canvas) => {
    // One at the top edge might come back by the bottom in the next tick.
    const top = 100;
    const width = document.querySelector("aside").offsetLeft - 20;
    const { data } = canvas.getContext("2d").getImageData(0, top, width, canvas.height - 2 * top);
    const pixel = Math.floor(data.findIndex((level, at) => at % 4 === 3 && level === 255) / 4);
    if (pixel < 0) throw new Error("no boid is drawn");
    return [pixel % width, top + Math.floor(pixel / width)];
  });
}

test("the boids move, pause, step and resume", async (t) => {
  const page = await open(t, "?boids=1200&seed=5");
  await until(page, "entities", "1,200");
  assert.equal(page.workers().length, 1);
  const [first, firstTick] = [await picture(page), await ticks(page)];
  await pastTick(page, firstTick + 5);
  assert.ok((await picture(page)) !== first, "the boids move");

  await pause(page);
  const [paused, tick] = [await picture(page), await ticks(page)];
  await letFramesPass(page);
  assert.equal(await ticks(page), tick);
  assert.ok((await picture(page)) === paused, "the boids stand still");

  await press(page, "Step tick");
  await untilTick(page, tick + 1);
  await letFramesPass(page);
  assert.equal(await ticks(page), tick + 1);
  assert.ok((await picture(page)) !== paused, "a step moves the boids");
  assert.equal(
    await page.textContent("#checksum"),
    nativeChecksum({ boids: 1200, seed: 5, ticks: tick + 1 }),
  );

  for (const system of ["flee", "weather", "steer", "drift"]) {
    await press(page, "Step system");
    await page.locator("#profile .stepped", { hasText: system }).waitFor();
  }
  assert.equal(await page.textContent("#profile tr:last-child .time"), "–");

  await press(page, "Resume");
  await pastTick(page, tick + 5);
});

test("the profile has each system's entities and time, and the slider sets the count", async (t) => {
  const page = await open(t, "?boids=2000");
  await until(page, "kernel", "simd128");
  const steer = page.locator("#profile tr", { hasText: "steer" });
  assert.equal(await steer.locator(".entities").textContent(), "2,000");
  await steer.locator(".time", { hasText: /[1-9].* [µm]s/ }).waitFor();

  await page.getByLabel("Flock size").fill("750");
  await until(page, "entities", /^750$/);
  await steer.locator(".entities", { hasText: /^750$/ }).waitFor();
});

test("a click shows a boid's components, and they follow it", async (t) => {
  const page = await open(t, "?boids=1200");
  await until(page, "entities", "1,200");
  await pause(page);
  const [x, y] = await findBoid(page);
  await page.mouse.click(x, y);
  await until(page, "entity", /\d/);
  assert.deepEqual((await page.locator("#components dt").allTextContents()).sort(), [
    "Crowd",
    "Position",
    "Selected",
    "Velocity",
  ]);

  const position = () =>
    page.locator("#components div", { hasText: "Position" }).locator("dd").textContent();
  const [entity, before, tick] = [
    await page.textContent("#entity"),
    await position(),
    await ticks(page),
  ];
  await page.keyboard.press("t");
  await untilTick(page, tick + 1);
  assert.equal(await page.textContent("#entity"), entity);
  assert.notEqual(await position(), before);

  await page.mouse.down();
  await page.mouse.move(x + 10, y + 10);
  await page.mouse.up();
  await until(page, "components", "Startled");
});

test("a bad setting is explained", async (t) => {
  const page = await open(t, "?boids=many");
  await until(page, "failure", '"boids" takes a whole number from 1 to 100000, not "many"');
});
