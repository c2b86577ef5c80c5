// Pausing, stepping, time travel, and a program that goes away.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launchBrowser, press, sees, serve, stepTicks, visit } from "./harness.js";

const browser = await launchBrowser();
after(() => browser.close());

test("the program steps by a system and by a tick, resumes and pauses", () =>
  visit(browser, { hash: "#entities/2v1" }, async (page, server) => {
    await press(page, "Step system");
    await sees(page, "#stepped", "Within tick 1, after drive in manoeuvre");
    assert.ok(await page.getByRole("button", { name: "Despawn" }).isDisabled());
    await press(page, "Step tick");
    await page.locator("#stepped").waitFor({ state: "detached" });
    assert.equal(await page.textContent("#tick"), "1");
    await press(page, "Resume");
    await sees(page, "#tick", /\d\d/);
    await press(page, "Pause");
    await sees(page, "#pause", "Resume");
    assert.equal((await server.api("state")).paused, true);
  }));

test("a field is plotted, its change is traced to a system, and the world runs on from before", () =>
  visit(browser, { hash: "#entities/2v1" }, async (page, server) => {
    await stepTicks(server, 6);
    await sees(page, ".usage", "6 ticks");
    await press(page, "Plot Transform.position.0");
    await press(page, "‹ Last change");
    await sees(page, ".tag.past", "tick 5");
    await press(page, "Which system changed it?");
    await sees(page, ".blame", /^changed by travel/);
    assert.ok(await page.getByRole("button", { name: "Despawn" }).isDisabled());

    await page.getByRole("slider").fill("0");
    await sees(page, '[data-field="Transform.position.0"] code', /^3\.0$/);
    await press(page, "Rewind to here");
    await sees(page, "#tick", /^0$/);
    await press(page, "Step tick");
    await sees(page, ".usage", /^1 tick in/);

    await press(page, "What is outside time travel");
    await sees(page, "#limits", "External resources");
  }));

test("the page says when the program has gone, and reconnects", () => {
  const env = { ECS_EXPLORER_TOKEN: "onlyForThisTest0123" };
  return visit(browser, { env, expected: /net::ERR_/ }, async (page, server) => {
    await sees(page, "#population", "56");
    await server.stop();
    await sees(page, "#trouble", "The program has gone");
    const again = await serve([`--port=${new URL(server.url).port}`, "--paused", "--tanks=0"], env);
    try {
      await sees(page, "main", "The world is empty");
      assert.equal(await page.locator("#trouble").count(), 0);
    } finally {
      await again.stop();
    }
  });
});

test("a page with the wrong token says which address to open", () =>
  visit(browser, { expected: /status of 401/ }, async (page, server) => {
    await page.goto(server.url.replace(/token=.*/, "token=wrong"));
    await sees(page, "#trouble", "Open the address that the program printed");
    assert.equal(await page.locator(".row").count(), 0);
  }));
