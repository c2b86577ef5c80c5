// The world's memory, by component and by table.

import { get, orRefusal } from "./api.js";
import { bar, blank, card, h, table } from "./dom.js";
import { bytes, count, counted } from "./format.js";
import { store } from "./store.js";

let answer = null;

export async function load() {
  answer = await orRefusal(get("memory", { tick: store.past }));
}

const numbers = (...texts) => texts.map((text) => h("td.number", {}, text));

function componentsView(components) {
  const size = (it) => it.allocated + it.bookkeeping;
  const most = Math.max(...components.map(size));
  const row = (it) =>
    h(
      "tr",
      {},
      h("td.name", {}, it.name),
      h("td.share", {}, bar(size(it) / most)),
      numbers(count(it.count), bytes(it.used), bytes(it.allocated), bytes(it.bookkeeping)),
    );
  return table(
    ["Component", "", ">Count", ">Used", ">Allocated", ">Bookkeeping"],
    components.toSorted((a, b) => size(b) - size(a)).map(row),
  );
}

function tablesView(tables) {
  if (tables.length === 0)
    return blank("No tables", "A table is made for each set of components that an entity has.");
  const row = (it) =>
    h(
      "tr",
      {},
      h("td.list", {}, it.components.join(", ") || "no components"),
      h("td.share", {}, bar(it.rows / it.capacity)),
      numbers(count(it.rows), count(it.capacity), bytes(it.allocated)),
    );
  return table(["Components", "Full", ">Rows", ">Capacity", ">Allocated"], tables.map(row));
}

export function view() {
  if (!answer?.components) return answer && blank("Nothing to show", answer.refused);
  const { total, entities, table_bookkeeping, table_count, empty_tables, components, tables } =
    answer;
  const figure = (name, value) => h("div.card", {}, h("dt", {}, name), h("dd", {}, value));
  const listed =
    tables.length < table_count
      ? `the largest ${tables.length} of ${count(table_count)}`
      : counted(table_count, "table");
  return h(
    "div.page.halves",
    { "data-key": "memory" },
    h(
      "dl.figures.tiles",
      {},
      figure("In all", bytes(total)),
      figure("Values", bytes(components.reduce((sum, it) => sum + it.used, 0))),
      figure("Finding entities", bytes(entities)),
      figure("Keeping tables", bytes(table_bookkeeping)),
      figure("Empty tables", count(empty_tables)),
    ),
    card("Components", "without what values own on the heap", componentsView(components)),
    card("Tables", listed, tablesView(tables)),
  );
}
