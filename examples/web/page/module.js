// The boundary with the WebAssembly module. It needs no browser, so the tests use it too.

/** Starts a simulation. Returns its exports, of which `frame` gives `{ boids, report }`. */
export async function start(bytes, { boids, seed }) {
  let latest;
  const text = (at, length) =>
    new TextDecoder().decode(new Uint8Array(exports.memory.buffer, at, length));
  const host = {
    milliseconds: () => performance.now(),
    receive_frame(boids, floats, report, length) {
      latest = {
        boids: new Float32Array(exports.memory.buffer, boids, floats).slice(),
        report: JSON.parse(text(report, length)),
      };
    },
    receive_panic(message, length) {
      throw new Error(text(message, length));
    },
  };
  const { exports } = (await WebAssembly.instantiate(bytes, { host })).instance;
  exports.start(boids, seed);
  return {
    ...exports,
    frame() {
      exports.frame();
      return latest;
    },
  };
}
