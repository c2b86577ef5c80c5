// Starts the example as a user does, and opens it in Chromium.

import { execFileSync, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const inExample = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

/** Resolves to the server's address and a function that stops it. */
export async function serve() {
  const command = [
    "run",
    "--quiet",
    "--locked",
    "--manifest-path",
    inExample("Cargo.toml"),
    "--",
    "--port",
    "0",
  ];
  const server = spawn("cargo", command, { stdio: ["ignore", "pipe", "inherit"] });
  for await (const line of createInterface(server.stdout)) {
    return { url: line.match(/http:\S+/)[0], stop: () => server.kill() };
  }
  throw new Error("the server didn't start");
}

/** Uses the program that `CHROMIUM` names, or else `chromium` on the PATH. */
export function launchBrowser() {
  const executablePath =
    process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** What `examples/boids` prints for this flock. It must have been built, with `--release`. */
export function nativeChecksum({ boids, seed, ticks }) {
  const flags = [`--boids=${boids}`, `--seed=${seed}`, `--ticks=${ticks}`];
  const printed = execFileSync(inExample("../../target/release/examples/boids"), flags, {
    encoding: "utf8",
  });
  return printed.match(/checksum: (\w+)/)[1];
}
