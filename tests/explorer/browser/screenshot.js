// Remakes docs/images/explorer.png.

import { inRepository, launchBrowser, press, sees, stepTicks, visit } from "./harness.js";

const TICKS = 330;

const browser = await launchBrowser();
try {
  await visit(browser, { hash: "#entities/4v1" }, async (page, server) => {
    await stepTicks(server, TICKS);
    await sees(page, "#tick", String(TICKS));
    for (const name of ["Hull", "Plot Hull.armour", "‹ Last change", "Which system changed it?"])
      await press(page, name);
    await sees(page, ".blame", "hit");
    await page.mouse.move(0, 0);
    await page.screenshot({ path: inRepository("docs/images/explorer.png") });
  });
} finally {
  await browser.close();
}
