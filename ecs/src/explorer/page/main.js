// The page's frame, and the loop that keeps it up to date.

import { get, Refusal } from "./api.js";
import { button, h, morph } from "./dom.js";
import { closeDraft } from "./editor.js";
import * as entities from "./entities.js";
import { count } from "./format.js";
import * as inspector from "./inspector.js";
import * as memory from "./memory.js";
import * as plot from "./plot.js";
import * as resources from "./resources.js";
import * as schedule from "./schedule.js";
import { change, changes, redraw, store } from "./store.js";
import * as timeline from "./timeline.js";
import * as transport from "./transport.js";
import * as tree from "./tree.js";

const SCREENS = { entities, tree, resources, schedule, memory };
const [REFRESH_MS, RETRY_MS] = [150, 1000];
const TROUBLES = {
  0: "The program has gone. Trying to reconnect…",
  401: "This page's token is missing or out of date. Open the address that the program printed.",
  503: "The program isn't answering: it is in a long tick, or isn't calling the explorer. Waiting…",
};

/** What is wrong with the connection, if anything is. */
let trouble = null;
let isStale = false;
let wake = () => {};

const hasInspector = () => ["entities", "tree"].includes(store.screen);

function banners() {
  const { stepped, failure } = store.state ?? {};
  return h(
    "div.banners",
    {},
    trouble && h("p.banner.bad", { role: "alert", id: "trouble" }, trouble),
    failure && h("p.banner.bad", {}, `The last tick failed: ${failure}`),
    stepped &&
      h(
        "p.banner",
        { id: "stepped" },
        `Within tick ${count(store.state.tick)}, after ${stepped.commands ? "the commands of " : ""}`,
        h("strong", {}, stepped.system),
        ` in ${stepped.stage}`,
      ),
  );
}

function view() {
  const isReady = store.schema != null;
  const tab = (name) => {
    const href = `#${[name, store.selected].filter(Boolean).join("/")}`;
    return h(
      "a",
      { href, "aria-current": name === store.screen && "page" },
      name[0].toUpperCase() + name.slice(1),
    );
  };
  return [
    h(
      "header.top",
      {},
      h(
        "h1",
        {},
        h("img", { src: "icon.svg", alt: "" }),
        store.schema?.name ?? "ecs",
        h("span", {}, "explorer"),
      ),
      isReady && [h("nav", {}, Object.keys(SCREENS).map(tab)), transport.view()],
    ),
    banners(),
    h(
      "main",
      { class: trouble && "stale" },
      isReady && [SCREENS[store.screen].view(), hasInspector() && inspector.view()],
    ),
    isReady && h("footer.card", { class: trouble && "stale" }, plot.view(), timeline.view()),
    store.notice &&
      h(
        "div.notice",
        { role: "alert" },
        store.notice,
        button("×", () => change({ notice: null }), { class: "icon", "aria-label": "Dismiss" }),
      ),
  ];
}

/** Resolves to whether a screen has more to come at once. */
async function load() {
  // After a break it may be another build of the program that answers.
  if (!store.schema || trouble) {
    const [schema, schedule, state] = await Promise.all([
      get("schema"),
      get("schedule"),
      get("state"),
    ]);
    if (
      store.schema &&
      JSON.stringify([schema, schedule]) !== JSON.stringify([store.schema, store.schedule])
    )
      location.reload();
    Object.assign(store, { schema, schedule, state });
    document.title = `${schema.name} · ecs explorer`;
  }
  const [state, hasMore] = await Promise.all([
    get("state"),
    SCREENS[store.screen].load(),
    hasInspector() && inspector.load(),
    plot.load(),
  ]);
  store.state = state;
  if (
    store.past != null &&
    !(state.history && timeline.knownTicks().slice(0, -1).includes(store.past))
  )
    store.past = null;
  return hasMore;
}

async function keepUpToDate() {
  for (;;) {
    isStale = false;
    // A hidden tab costs the program nothing, but it keeps the program's pause alive.
    if (!document.hidden || store.state?.paused) {
      try {
        isStale = (await load()) || isStale;
        trouble = null;
      } catch (error) {
        if (!(error instanceof Refusal)) console.error(error);
        trouble = TROUBLES[error.status] ?? error.message;
      }
      redraw();
    }
    if (isStale && !trouble) continue;
    await new Promise((resolve) => setTimeout((wake = resolve), trouble ? RETRY_MS : REFRESH_MS));
  }
}

function followAddress() {
  const [screen, selected] = location.hash.slice(1).split("/");
  closeDraft();
  change({
    screen: Object.hasOwn(SCREENS, screen) ? screen : "entities",
    selected: selected || null,
    notice: null,
  });
}

changes.addEventListener("redraw", () =>
  morph(document.getElementById("app"), h("div", {}, view())),
);
changes.addEventListener("reload", () => {
  isStale = true;
  wake();
});
addEventListener("hashchange", followAddress);
addEventListener("resize", () => change());
followAddress();
keepUpToDate();
