// Remakes docs/images/boids.jpg.

import { inExample, launchBrowser, serve } from "./harness.js";
import { pause, ticks, until, untilTick } from "./user.js";

const MOMENT = 490;
/** The ticks before it that are each drawn, for the trails. */
const DRAWN = 90;

const browser = await launchBrowser();
const server = await serve();
try {
  const page = await browser.newPage({
    viewport: { width: 1360, height: 765 },
    deviceScaleFactor: 1.5,
  });
  await page.goto(server.url);
  await until(page, "entities", /\d/);
  await pause(page);
  const stepTo = async (tick) => {
    const steps = tick - (await ticks(page));
    await page.$eval(
      "[data-input=step_tick]",
      (button, steps) => Array.from({ length: steps }, () => button.click()),
      steps,
    );
    await untilTick(page, tick);
  };
  for (let tick = MOMENT - DRAWN; tick <= MOMENT; tick++) await stepTo(tick);
  await page.mouse.click(560, 440);
  await until(page, "entity", /\d/);
  await page.screenshot({ path: inExample("../../docs/images/boids.jpg"), quality: 82 });
} finally {
  await browser.close();
  server.stop();
}
