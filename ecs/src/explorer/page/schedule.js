// The schedule: its picture, the latest ticks, and what each system touches and costs.

import { get } from "./api.js";
import { chart } from "./chart.js";
import { bar, card, h, table } from "./dom.js";
import { colourOf, count, counted, duration } from "./format.js";
import { picture } from "./picture.js";
import { redraw, store } from "./store.js";

let timings = { systems: [], ticks: [], skipped: [] };
/** The position of the system that has been clicked. */
let chosen;

export async function load() {
  timings = await get("timings");
}

function choose(position) {
  chosen = position === chosen ? undefined : position;
  redraw();
}

function stagesView() {
  const marks = {
    timings: timings.systems,
    chosen,
    stepped: store.state.stepped?.position,
    choose,
  };
  let next = 0;
  const stageView = (stage) => {
    next += stage.systems.length;
    return h(
      "div.stage",
      {},
      h("h3", {}, stage.name),
      h("div.sideways", {}, picture(stage, next - stage.systems.length, marks)),
    );
  };
  return h("div.stages", {}, store.schedule.stages.map(stageView));
}

function systemsView() {
  const most = Math.max(0, ...timings.systems.map((it) => it.mean_nanos));
  const row = ({ name, reads, writes, commands }, position) => {
    const timing = timings.systems[position]?.runs ? timings.systems[position] : null;
    const number = (text, properties = {}) => h("td.number", properties, text ?? "–");
    return h(
      "tr",
      {
        "aria-selected": String(position === chosen),
        class: position === store.state.stepped?.position && "stepped",
        onclick: () => choose(position),
      },
      h("td.system", {}, name),
      h("td.list.reads", {}, reads.join(", ")),
      h(
        "td.list",
        {},
        h("span.writes", {}, writes.join(", ")),
        " ",
        h("span.commands", {}, commands.join(", ")),
      ),
      h("td.share", {}, bar(timing && timing.mean_nanos / most, colourOf(position))),
      number(timing && duration(timing.mean_nanos), {
        title: timing && `The longest run took ${duration(timing.longest_nanos)}.`,
      }),
      number(timing?.entities?.toLocaleString("en-US")),
      number(timing?.kernel),
      number(timing?.threads),
      number(timing && count(timing.skipped), { class: timing?.skipped > 0 && "warning" }),
    );
  };
  const headings = [
    "System",
    "Reads",
    "Writes and commands",
    "",
    ">Time",
    ">Entities",
    ">Kernel",
    ">Threads",
    ">Skipped",
  ];
  return table(headings, store.schedule.stages.flatMap((stage) => stage.systems).map(row));
}

function skippedView() {
  const row = ({ tick, system, reason }) =>
    h("tr", {}, h("td", {}, count(tick)), h("td.system", {}, system), h("td.list", {}, reason));
  return card(
    "Skipped commands",
    "the latest first",
    table(["Tick", "System", "Reason"], timings.skipped.toReversed().map(row)),
  );
}

export const view = () =>
  h(
    "div.page",
    { "data-key": "schedule" },
    card(
      store.schedule.name,
      "systems in one column may overlap; point at an arrow for its cause",
      stagesView(),
    ),
    card(
      "Recent ticks",
      `${counted(timings.ticks.length, "tick")}; grey is the time outside systems, as for profiling`,
      chart(timings.ticks, chosen),
    ),
    card("Systems", "mean time in a tick, with commands", systemsView()),
    timings.skipped.length !== 0 && skippedView(),
  );
