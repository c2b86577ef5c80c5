// The table of entities. Only the rows in sight exist, so its size doesn't matter.

import { get, orRefusal } from "./api.js";
import { blank, button, h, menu } from "./dom.js";
import { counted } from "./format.js";
import { addressOf, change, edit, lock, store } from "./store.js";
import { handle, hasText, pieces, showPieces } from "./values.js";

const ROW_HEIGHT = 30;
/** The rows that are fetched beyond each edge. */
const MARGIN = 30;
/** Browsers limit an element's height, so a longer table scrolls more than a row for each row's height. */
const TALLEST = 8e6;
const WIDEST_CELL = 42;
const FAR = 200;

/** For each component that filters, whether rows must have it or lack it. */
const filter = new Map();
let search = "";
let answer = null;
/** The width of each column. None narrows or goes, so the table stays still, until it has been scrolled far. */
let widths = new Map();
let widthsRow = 0;

const scroller = () => document.querySelector(".scroller");
const question = () => JSON.stringify([[...filter], search]);

/** The first row in sight, and how many rows fit. */
function sight() {
  const { scrollTop = 0, scrollHeight = 0, clientHeight = innerHeight } = scroller() ?? {};
  const fit = Math.max(1, Math.floor(clientHeight / ROW_HEIGHT) - 1);
  const share = Math.min(1, scrollTop / Math.max(1, scrollHeight - clientHeight));
  return [Math.round(share * Math.max(0, (answer?.total ?? 0) - fit)), fit];
}

/** Resolves to whether there is more to come at once. */
export async function load() {
  const [[first, fit], asked] = [sight(), question()];
  const named = (wanted) => [...filter].filter(([, has]) => has === wanted).map(([name]) => name);
  const range = { offset: Math.max(0, first - MARGIN), limit: fit + 2 * MARGIN };
  const fresh = await orRefusal(
    get("entities", {
      with: named(true),
      without: named(false),
      search,
      tick: store.past,
      ...range,
    }),
  );
  if (asked !== answer?.asked || Math.abs(first - widthsRow) > FAR) {
    [widths, widthsRow] = [new Map(), first];
  }
  answer = { asked, total: 0, rows: [], ...fresh };
  return fresh.partial;
}

function refilter() {
  scroller()?.scrollTo(0, 0);
  change();
}

function chip({ name }) {
  const has = filter.get(name);
  const cycle = () => {
    if (has === false) filter.delete(name);
    else filter.set(name, has === undefined);
    refilter();
  };
  const pressed = has === undefined ? "false" : has ? "true" : "mixed";
  return button(name, cycle, {
    class: "chip",
    "aria-pressed": pressed,
    title: "Click for with, and again for without",
  });
}

async function spawn(template) {
  const spawned = await edit({ action: "spawn", template });
  if (spawned) location.hash = addressOf(spawned.entity);
}

/** The pieces of each cell of a row, by the column's key. Components with no text share a column. */
function cellsOf({ components, links }) {
  const cells = new Map();
  const markers = [];
  for (const value of components) {
    if (hasText(value))
      cells.set(`component ${value.name}`, { isOff: !value.enabled, parts: pieces(value, true) });
    else markers.push([value.enabled ? "marker" : "marker is-off", value.name]);
  }
  if (markers.length) cells.set("markers", { parts: markers });
  for (const { name, targets } of links.filter(({ targets }) => targets.length)) {
    const link = (to) => [
      ["mark", " → "],
      ["handle", to.entity],
      ...(hasText(to) ? [["mark", " "], ...pieces(to, true)] : []),
    ];
    cells.set(`relation ${name}`, { parts: targets.flatMap(link) });
  }
  return cells;
}

function columnsFor(rows) {
  for (const [key, { parts }] of rows.flatMap((row) => [...(row?.cells ?? [])])) {
    const width = parts.reduce(
      (sum, [kind, text]) => sum + text.length + (kind.startsWith("marker") ? 3 : 0),
      0,
    );
    widths.set(key, Math.max(widths.get(key) ?? 0, Math.min(width, WIDEST_CELL)));
  }
  const { components, relations } = store.schema;
  const all = [
    ["markers", "Markers"],
    ...components.map(({ name }) => [`component ${name}`, name]),
    ...relations.map(({ name }) => [`relation ${name}`, name]),
  ];
  return all.filter(([key]) => widths.has(key));
}

function rowsView() {
  const [first, fit] = sight();
  const rows = Array.from(
    { length: Math.max(0, Math.min(fit + 1, answer.total - first)) },
    (_, at) => {
      const row = answer.rows[first + at - answer.offset];
      if (row) row.cells ??= cellsOf(row);
      return row;
    },
  );
  const columns = columnsFor(rows);
  const tracks = columns.map(([key, title]) => `${Math.max(widths.get(key), title.length) + 3}ch`);
  const cell = (found) =>
    h("div", { role: "cell", class: found?.isOff && "is-off" }, found && showPieces(found.parts));
  const rowView = (row) =>
    row
      ? h(
          "div.row",
          {
            role: "row",
            "aria-selected": String(row.entity === store.selected),
            onclick: () => (location.hash = addressOf(row.entity)),
          },
          h("div", { role: "cell" }, handle(row.entity)),
          columns.map(([key]) => cell(row.cells.get(key))),
        )
      : h("div.row.pending");
  const style = {
    "--columns": [`${String(answer.rows.at(-1)?.entity ?? "").length + 9}ch`, ...tracks].join(" "),
  };
  return h(
    "div.extent",
    { style: { height: `${Math.min(TALLEST, (answer.total + 1) * ROW_HEIGHT)}px` } },
    h(
      "div.sheet",
      {
        role: "table",
        style: { ...style, "max-height": `${scroller()?.clientHeight ?? innerHeight}px` },
      },
      h(
        "div.row.head",
        { role: "row" },
        ["Entity", ...columns.map(([, title]) => title)].map((title) =>
          h("div", { role: "columnheader" }, title),
        ),
      ),
      rows.map(rowView),
    ),
  );
}

function contents() {
  if (!answer) return null;
  if (answer.refused) return blank("Nothing to show", answer.refused);
  if (answer.total !== 0) return rowsView();
  if (answer.partial)
    return blank(
      "Searching…",
      "A large world is searched a little at a time, so that its ticks go on.",
    );
  if (filter.size || search)
    return blank(
      "No entity matches",
      "Search for text in any value, for a handle, or with a comparison such as Health.now < 10.",
    );
  return blank("The world is empty", "Entities appear here as they are spawned.");
}

export function view() {
  const oninput = ({ target }) => {
    search = target.value.slice(0, 500);
    refilter();
  };
  const templates = store.schema.templates.map((name) => [name, () => spawn(name)]);
  const progress = answer?.partial ? ` so far, ${Math.round(answer.progress * 100)}% searched` : "";
  return h(
    "section.card.fill",
    { "data-key": "entities" },
    h(
      "div.toolbar",
      {},
      h("input", {
        type: "search",
        value: search,
        placeholder: "Search values, or Component.field < 3",
        "aria-label": "Search",
        spellcheck: "false",
        oninput,
      }),
      h("output.quiet", {}, answer && counted(answer.total, "entity", "entities") + progress),
      menu("Spawn", [...templates, ["an empty entity", () => spawn()]], {
        disabled: lock() != null,
        title: lock(),
      }),
    ),
    h("div.chips", {}, store.schema.components.map(chip)),
    h("div.scroller", { tabindex: 0, onscroll: () => change() }, contents()),
  );
}
