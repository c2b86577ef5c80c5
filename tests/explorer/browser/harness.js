// Starts `examples/explorer`, and opens its page in Chromium.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const inRepository = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));

/** The program that `EXPLORER` names, or else a debug build that is made now. */
function build() {
  const command = [
    "build",
    "--quiet",
    "--locked",
    "-p",
    "explorer",
    "--message-format=json-render-diagnostics",
  ];
  const messages = execFileSync("cargo", command, {
    cwd: inRepository("."),
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  });
  return messages
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).executable)
    .findLast(Boolean);
}

const program = process.env.EXPLORER ?? build();

/** Resolves to the address, a function that calls the API, and one that stops the program. */
export async function serve(flags, env = {}) {
  const child = spawn(program, ["--port=0", ...flags], {
    stdio: ["ignore", "pipe", "inherit"],
    env: { ...process.env, ...env },
  });
  const exited = once(child, "exit");
  for await (const url of createInterface(child.stdout)) {
    const { origin, searchParams } = new URL(url);
    const headers = { Authorization: `Bearer ${searchParams.get("token")}` };
    const api = async (path, body) =>
      (
        await fetch(`${origin}/api/${path}`, {
          headers,
          ...(body && { method: "POST", body: JSON.stringify(body) }),
        })
      ).json();
    return { url, api, stop: () => (child.kill(), exited) };
  }
  throw new Error("the program didn't start");
}

/** Uses the program that `CHROMIUM` names, or else `chromium` on the PATH. */
export function launchBrowser() {
  const executablePath =
    process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Gives a test a program and its page. The test fails if the page logs an error that isn't `expected`. */
export async function visit(
  browser,
  { flags = ["--paused"], hash = "", env, expected = /^$/, width = 1360 },
  act,
) {
  const server = await serve(flags, env);
  const page = await browser.newPage({ viewport: { width, height: 765 } });
  const errors = [];
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.stack));
  try {
    await page.goto(server.url + hash);
    await act(page, server);
    assert.deepEqual(
      errors.filter((error) => !expected.test(error)),
      [],
    );
  } finally {
    await page.close();
    await server.stop();
  }
}

/** Waits until an element has this text. */
export const sees = (page, selector, hasText) =>
  page.locator(selector, { hasText }).first().waitFor();

export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

export async function stepTicks({ api }, ticks) {
  for (let left = ticks; left > 0; left--) await api("control", { action: "step_tick" });
}
