// The ticks that can be gone back to.

import { button, h } from "./dom.js";
import { bytes, count, counted } from "./format.js";
import { change, control, lookAt, shownTick, store } from "./store.js";

/** The ticks of the history, and then the live one. */
export const knownTicks = () => [
  ...store.state.history.ticks.filter((tick) => tick < store.state.tick),
  store.state.tick,
];

async function rewind() {
  if (store.state.stepped) await control("step_tick");
  if (await control("rewind", store.past)) change({ past: null });
}

function limits() {
  const externals = store.schema.resources.filter((it) => it.external).map((it) => it.name);
  return h(
    "div.card",
    { id: "limits", popover: true, "data-key": "limits" },
    h("h2", {}, "Outside time travel"),
    h(
      "p",
      {},
      "A snapshot holds the world and the schedule. Going back doesn't undo or replay these:",
    ),
    h(
      "ul",
      {},
      h(
        "li",
        {},
        `External resources${externals.length ? `: ${externals.join(", ")}` : ", of which this schema has none"}.`,
      ),
      h("li", {}, "Inputs: inboxes, and whatever the program does to the world between ticks."),
      h("li", {}, "A clock that the program supplied, statics, files, the network and the screen."),
    ),
    h(
      "p",
      {},
      "Snapshots are taken only while this page is open. Their budget doesn't count what values own on the heap.",
    ),
  );
}

export function view() {
  const { history } = store.state;
  if (!history)
    return h(
      "div.timeline",
      {},
      h("h2", {}, "Timeline"),
      h("span.quiet", {}, "Time travel is off. To turn it on, call with_history on the explorer."),
    );
  const ticks = knownTicks();
  const at = ticks.indexOf(shownTick());
  const move = (label, name, to) =>
    button(label, () => lookAt(ticks[to]), {
      class: "icon",
      "aria-label": name,
      title: name,
      disabled: !(to in ticks),
    });
  const usage =
    history.snapshot_bytes > history.budget
      ? `A snapshot takes ${bytes(history.snapshot_bytes)}, and the budget is ${bytes(history.budget)}`
      : `${counted(ticks.length - 1, "tick")} in ${bytes(history.bytes)} of ${bytes(history.budget)}`;
  return h(
    "div.timeline",
    { "data-key": "timeline" },
    h("h2", {}, "Timeline"),
    move("‹", "Tick before", at - 1),
    h("input", {
      type: "range",
      "aria-label": "Timeline",
      min: 0,
      max: ticks.length - 1,
      value: at,
      disabled: ticks.length === 1,
      oninput: ({ target }) => lookAt(ticks[target.value]),
    }),
    move("›", "Tick after", at + 1),
    store.past == null
      ? h("span.usage.quiet", {}, usage)
      : h(
          "span.usage",
          {},
          h("output.tag.past", {}, `tick ${count(store.past)}`),
          button("Rewind to here", rewind, {
            title:
              "Makes this tick the live one, to edit or to run on from, and drops those after it",
          }),
          button("Back to now", () => change({ past: null })),
        ),
    button("?", null, {
      class: "icon",
      popovertarget: "limits",
      "aria-label": "What is outside time travel",
      title: "What is outside time travel",
    }),
    limits(),
  );
}
