// Edits that are made through the page.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launchBrowser, press, sees, visit } from "./harness.js";

const browser = await launchBrowser();
after(() => browser.close());

async function type(page, field, text) {
  await page.locator(`[data-field="${field}"] code`).click({ position: { x: 2, y: 2 } });
  await page.getByLabel("New value").fill(text);
  await page.keyboard.press("Enter");
}

const components = async ({ api }, entity) =>
  Object.fromEntries((await api(`entity?entity=${entity}`)).components.map((it) => [it.name, it]));

test("fields change, and a refusal gives its reason", () =>
  visit(browser, { hash: "#entities/2v1" }, async (page, server) => {
    await type(page, "Hull.armour", "lots");
    await sees(page, ".refusal", 'invalid type: string "lots", expected u32');
    await press(page, "Cancel");
    assert.equal((await components(server, "2v1")).Hull.value.armour, 5);

    await type(page, "Hull.armour", "9");
    await type(page, "Hull.team", "Blue");
    await sees(page, '.row[aria-selected="true"]', "team: Blue, armour: 9");
    await type(page, "ServesIn.rank", "7");
    await sees(page, '.row[aria-selected="true"]', "rank: 7");

    await page.getByRole("link", { name: "Resources" }).click();
    await type(page, "Seed", "18446744073709551615");
    await sees(page, '[data-field="Seed"] code', /^18446744073709551615$/);
  }));

test("a template is spawned, gains, loses and toggles components, and is despawned", () =>
  visit(browser, {}, async (page, server) => {
    await page.getByLabel("Spawn").selectOption("blue tank");
    await sees(page, '[data-field="Name"]', "Blue recruit");
    await press(page, "Remove Hull");
    await sees(page, ".notice", "would have `Turret` without `Hull`");
    await page.getByRole("switch", { checked: true }).click();
    await page.getByRole("switch", { checked: false }).waitFor();
    await press(page, "Remove Waypoint");
    await page.getByLabel("Add component").selectOption("Wreck");
    await page.getByLabel("Add component").selectOption("Lifetime");
    await page.getByLabel("New value").fill("30");
    await press(page, "Apply");
    await sees(page, '[data-field="Lifetime"] code', "30");
    const held = await components(server, "56v1");
    assert.deepEqual(Object.keys(held), [
      "Name",
      "Hull",
      "Transform",
      "Turret",
      "Motion",
      "Tracks",
      "Lifetime",
      "Wreck",
    ]);
    assert.equal(held.Turret.enabled, false);

    await press(page, "Despawn");
    await sees(page, "aside", "entity 56v1 does not exist");
  }));

test("what is being typed survives while the world runs", () =>
  visit(browser, { flags: ["--tanks=1"], hash: "#entities/2v1" }, async (page) => {
    await page.locator('[data-field="Name"] code').click();
    await page.keyboard.type("Old ");
    const tick = await page.textContent("#tick");
    await page.locator("#tick", { hasNotText: new RegExp(`^${tick}$`) }).waitFor();
    await page.keyboard.type("Faithful\n");
    await sees(page, '[data-field="Name"] code', /^Old Faithful$/);
  }));

test("markup in a value or in the address stays text", () =>
  visit(browser, { hash: "#entities/0v1" }, async (page) => {
    const markup = '<img src=x onerror="alert(1)"><b>';
    await type(page, "Name", markup);
    await sees(page, ".row", markup);
    await page.getByRole("link", { name: "Tree", exact: true }).click();
    await sees(page, ".branch", markup);
    await page.evaluate(() => (location.hash = "#tree/<b>x"));
    await sees(page, "aside", "is no handle");
    assert.equal(await page.locator("main :is(img, b)").count(), 0);
  }));
