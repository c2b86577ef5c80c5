// The links of one relation as a tree, with each entity's sources under it.

import { get, orRefusal } from "./api.js";
import { blank, button, h } from "./dom.js";
import { count, counted } from "./format.js";
import { addressOf, change, store } from "./store.js";
import { handle, hasText, showValue } from "./values.js";

const PAGE = 100;
/** A level with no more rows than this starts out open, down to this depth. */
const [FEW, OPEN_DEPTH] = [4, 2];

let chosen = null;
let roots = null;
/** What the user has opened, closed and paged, by the path from the root. A cycle has no last path. */
const opened = new Map();
const offsets = new Map();

const relation = () =>
  (store.schema.relations.find(({ name }) => name === chosen) ?? store.schema.relations[0])?.name;

async function loadLevel(path, parent, depth) {
  const parameters = {
    relation: relation(),
    parent,
    offset: offsets.get(path),
    limit: PAGE,
    tick: store.past,
  };
  const level = { path, total: 0, rows: [], ...(await orRefusal(get("tree", parameters))) };
  if (level.offset >= level.total) offsets.delete(path);
  const loadBranch = async (row) => {
    row.path = `${path}/${row.entity}`;
    row.isOpen =
      row.children !== 0 && (opened.get(row.path) ?? (level.total <= FEW && depth < OPEN_DEPTH));
    if (row.isOpen) row.below = await loadLevel(row.path, row.entity, depth + 1);
  };
  await Promise.all(level.rows.map(loadBranch));
  return level;
}

export async function load() {
  roots = relation() && (await loadLevel(relation(), null, 0));
  return roots?.partial;
}

function branchView({ entity, label, components, children, link, path, isOpen, below }) {
  const toggle = (event) => {
    event.stopPropagation();
    opened.set(path, !isOpen);
    change();
  };
  return h(
    "li",
    {},
    h(
      "div.branch",
      {
        "aria-selected": String(entity === store.selected),
        onclick: () => (location.hash = addressOf(entity)),
      },
      children
        ? button(isOpen ? "▾" : "▸", toggle, {
            class: "icon",
            "aria-expanded": String(isOpen),
            "aria-label": `Sources of ${entity}`,
          })
        : h("span.icon"),
      h("code", {}, handle(entity)),
      label && h("strong", {}, label),
      children !== 0 && h("span.tag.quiet", {}, count(children)),
      hasText(link) && h("code", {}, showValue(link, true)),
      h("span.components", {}, components.join(" · ")),
    ),
    below && levelView(below),
  );
}

function levelView({ path, rows, offset, total }) {
  const turn = (label, to) =>
    button(label, () => (offsets.set(path, to), change()), { disabled: to < 0 || to >= total });
  const pager = h(
    "li.pager",
    {},
    turn("Previous", offset - PAGE),
    `${count(offset + 1)} to ${count(offset + rows.length)} of ${count(total)}`,
    turn("Next", offset + PAGE),
  );
  return h("ul", {}, total > PAGE && pager, rows.map(branchView));
}

function contents() {
  if (!relation())
    return blank(
      "The schema has no relations",
      "List one in relations(..), and its links appear here as a tree.",
    );
  if (roots?.path !== relation()) return null;
  if (roots.total !== 0) return levelView(roots);
  return roots.partial
    ? blank("Searching…", "")
    : blank("No links", roots.refused ?? `No entity is linked by ${relation()}.`);
}

export function view() {
  const chip = ({ name }) =>
    button(name, () => ((chosen = name), change()), {
      class: "chip",
      "aria-pressed": String(name === relation()),
    });
  return h(
    "section.card.fill",
    { "data-key": "tree" },
    h(
      "div.toolbar",
      {},
      h("h2", {}, "Relation"),
      h("div.chips", {}, store.schema.relations.map(chip)),
      h("output.quiet", {}, roots && counted(roots.total, "root")),
    ),
    h("div.tree", {}, contents()),
  );
}
