// Each screen shows the world, at a laptop's width and at half of it.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launchBrowser, press, sees, stepTicks, visit } from "./harness.js";

const browser = await launchBrowser();
after(() => browser.close());

const open = (page, name) => page.getByRole("link", { name, exact: true }).click();
const overflows = (page) => page.evaluate(() => document.documentElement.scrollWidth > innerWidth);

test("the table filters by components and searches by value", () =>
  visit(browser, {}, async (page) => {
    await sees(page, "output", /^56 entities/);
    await press(page, "Name");
    await sees(page, "output", /^32 entities/);
    await press(page, "Hull");
    await press(page, "Hull");
    await sees(page, "output", /^8 entities/);
    await page.getByRole("searchbox").fill("blue squad");
    await sees(page, "output", /^3 entities/);
    await page.getByRole("searchbox").fill("Squad.losses > 0");
    await sees(page, ".blank", "No entity matches");
  }));

test("a million entities scroll to the last, with only a screenful of rows", () =>
  visit(browser, { flags: ["--paused", "--tanks=0", "--grass=1000000"] }, async (page) => {
    await sees(page, "output", /^1,000,000 entities$/);
    await page.$eval(".scroller", (scroller) => (scroller.scrollTop = scroller.scrollHeight));
    await page.getByRole("link", { name: "999999v1" }).click();
    assert.ok((await page.locator(".row").count()) < 30);
    await sees(page, 'aside [aria-label="Grass"]', "read-only");
    assert.equal(
      await page.locator('[data-field="Grass.height"] [title="Click to edit"]').count(),
      0,
    );
  }));

test("the tree opens and closes, and handles and links can be followed", () =>
  visit(browser, { hash: "#tree" }, async (page) => {
    await page.getByText("Red 3", { exact: true }).click();
    await sees(page, '[data-field="ServesIn.rank"]', "3");
    await page.locator('aside [aria-label="ServesIn"] a').click();
    await sees(page, '[data-field="Name"]', "Red squad 1");
    await page.locator('[data-field="Squad.army"] a').click();
    await sees(page, '[data-field="Name"]', "Red army");
    await page.goBack();
    await sees(page, '[data-field="Name"]', "Red squad 1");
    await press(page, "Sources of 0v1");
    await page.getByText("Red 3", { exact: true }).waitFor({ state: "detached" });
  }));

test("resources, queues, the schedule and memory follow the world", () =>
  visit(browser, { hash: "#resources" }, async (page, server) => {
    await sees(page, '[aria-label="Reinforcement"]', "0 waiting");
    await server.api("edit", {
      action: "set",
      entity: "2v1",
      member: "Hull",
      field: "armour",
      value: 0,
    });
    await stepTicks(server, 2);
    await sees(page, '[aria-label="Reinforcement"]', /tick 151.*name: Red 1/);

    await open(page, "Schedule");
    await sees(page, "tr", /^travelMotionTransform .*s\d+(avx2|portable)10$/);
    await sees(page, ".arrow", "grip before travel: Motion");
    await sees(page, '[aria-label="Recent ticks"]', "2 ticks");

    await open(page, "Memory");
    await sees(page, "tr", /^Hull23/);
    await sees(page, "tr", /^Transform, Tree24/);
  }));

for (const width of [1360, 680]) {
  test(`an empty world has every screen at a width of ${width}`, () =>
    visit(browser, { flags: ["--paused", "--tanks=0", "--history=0"], width }, async (page) => {
      const expected = {
        Entities: "The world is empty",
        Tree: "No links",
        Resources: "Tally",
        Schedule: "No ticks yet",
        Memory: "No tables",
      };
      for (const [screen, text] of Object.entries(expected)) {
        await open(page, screen);
        await sees(page, "main", text);
        assert.equal(await overflows(page), false, screen);
      }
      await sees(page, ".timeline", "Time travel is off");
    }));
}
