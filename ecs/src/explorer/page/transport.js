// The figures and buttons at the top of the page: pause, step a tick, step a system.

import { button, h } from "./dom.js";
import { count, duration } from "./format.js";
import { control, store } from "./store.js";

function run(action) {
  store.past = null;
  control(action);
}

export function view() {
  const { tick, entities, paused, tick_nanos } = store.state;
  const figure = (name, id, value) => h("div", {}, h("dt", {}, name), h("dd", { id }, value));
  return [
    h(
      "dl.figures",
      {},
      figure("Tick", "tick", count(tick)),
      figure("Entities", "population", count(entities)),
      figure("Tick time", "tick-time", tick_nanos == null ? "–" : duration(tick_nanos)),
    ),
    h(
      "div.buttons",
      {},
      button(paused ? "Resume" : "Pause", () => run(paused ? "resume" : "pause"), {
        class: paused ? "primary paused" : "primary",
        id: "pause",
      }),
      button("Step tick", () => run("step_tick")),
      button("Step system", () => run("step_system")),
    ),
  ];
}
