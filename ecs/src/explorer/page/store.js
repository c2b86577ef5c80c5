// What all parts of the page share, and the ways to change it.

import { post } from "./api.js";

export const store = {
  /** The answers of `/api/schema`, `/api/schedule` and `/api/state`. */
  schema: null,
  schedule: null,
  state: null,
  screen: "entities",
  selected: null,
  /** The earlier tick that is being looked at, or null for the live world. */
  past: null,
  /** The field that is plotted. */
  plotted: null,
  /** A message about the last action. */
  notice: null,
};

export const changes = new EventTarget();

/** Draws the page again. */
export const redraw = () => changes.dispatchEvent(new Event("redraw"));

/** Draws the page again, and asks the program for what the page now shows. */
export function change(values = {}) {
  Object.assign(store, values);
  redraw();
  changes.dispatchEvent(new Event("reload"));
}

export const shownTick = () => store.past ?? store.state.tick;

export const memberOf = (kind, name) => store.schema[kind].find((member) => member.name === name);

/** Why the world can't be edited at this moment, or null if it can. */
export function lock() {
  if (store.past != null) return "The past can't be edited. Rewind to here, or go back to now.";
  return store.state.stepped ? "A tick is under way. Step to its end to edit." : null;
}

/** Resolves to the answer, or to nothing after showing the reason for a refusal. */
async function order(route, body, json) {
  try {
    const answer = await post(route, body, json);
    change({ notice: answer.warning ?? null });
    return answer;
  } catch (refusal) {
    change({ notice: refusal.message });
  }
}

export const edit = (body, json) => order("edit", body, json);

export async function control(action, tick) {
  const state = await order("control", { action, tick });
  if (state) change({ state });
  return state;
}

/** Looks at a tick of the history. The program pauses, or else that tick would soon be dropped. */
export function lookAt(tick) {
  if (!store.state.paused) {
    store.state.paused = true;
    control("pause");
  }
  change({ past: tick >= store.state.tick ? null : tick });
}

export const addressOf = (entity) => `#${store.screen === "tree" ? "tree" : "entities"}/${entity}`;
