// The panel for one entity.

import { get, orRefusal } from "./api.js";
import { blank, button, h, menu } from "./dom.js";
import {
  checkedJson,
  draftView,
  fieldsView,
  isDrafting,
  openDraft,
  plotButton,
  wholeButton,
} from "./editor.js";
import { edit, lock, memberOf, store } from "./store.js";
import { handle, hasText, showValue } from "./values.js";

let shown = null;

export async function load() {
  const entity = store.selected;
  shown = entity && { entity, ...(await orRefusal(get("entity", { entity, tick: store.past }))) };
}

const locked = (title) => ({ disabled: lock() != null, title: lock() ?? title });

/** A first value for a component that no entity has, going by the types of its fields. */
function guessValue({ fields }) {
  const guess = (type) => {
    if (/^[fiu](\d+|size)$/.test(type)) return 0;
    return { bool: false, String: "", Vec: [] }[type.split("<")[0].trim()] ?? null;
  };
  const values = fields.map(([, type]) => guess(type));
  if (fields[0]?.[0] === "0") return values.length === 1 ? values[0] : values;
  return fields.length ? Object.fromEntries(fields.map(([name], at) => [name, values[at]])) : null;
}

async function add(entity, component) {
  const order = { action: "insert", entity, member: component.name };
  const found = await get("entities", { with: component.name, limit: 1 }).catch(() => null);
  const sample = found?.rows[0]?.components.find(({ name }) => name === component.name);
  const text = sample?.value !== undefined ? sample.text : JSON.stringify(guessValue(component));
  if (component.size === 0) edit(order, text);
  else if (store.selected === entity) openDraft(order, text, checkedJson, true);
}

function componentView(entity, value) {
  const { name, enabled } = value;
  const { editable, toggle, size } = memberOf("components", name);
  const address = { entity, member: name };
  const act = (action) => () => edit({ action, ...address });
  const hasFields = size !== 0 && value.text != null;
  return h(
    "section.member",
    { "data-key": name, "aria-label": name, class: !enabled && "disabled" },
    h(
      "h3",
      {},
      h("span.name", {}, name),
      !editable &&
        h("span.tag.quiet", { title: "It has no serde, so it can't be edited." }, "read-only"),
      !editable && !enabled && h("span.tag.quiet", {}, "disabled"),
      editable &&
        toggle &&
        button("", act(enabled ? "disable" : "enable"), {
          class: "switch",
          role: "switch",
          "aria-checked": String(enabled),
          "aria-label": `Enable ${name}`,
          ...locked("Enable or disable"),
        }),
      editable && hasFields && wholeButton(address, value),
      (!hasFields || value.fields?.length > 1) && plotButton(address),
      editable &&
        button("×", act("remove"), {
          class: "icon",
          "aria-label": `Remove ${name}`,
          ...locked("Remove"),
        }),
    ),
    hasFields && fieldsView(address, value, editable),
    size !== 0 && !hasFields && h("p.quiet", {}, "It has neither serde nor Debug to show it by."),
  );
}

function relationView(entity, { name, targets, sources, cut }) {
  const { editable } = memberOf("relations", name);
  const target = (link) => [
    h("div.field", {}, h("span.path", {}, "to"), h("code", {}, handle(link.entity))),
    hasText(link) &&
      h(
        "div.nested",
        {},
        fieldsView({ entity, target: link.entity, member: name }, link, editable),
      ),
  ];
  const source = (link) =>
    h(
      "div.field",
      {},
      h("span.path", {}, "from"),
      h("code", {}, hasText(link) && [showValue(link, true), " "], handle(link.entity)),
    );
  return h(
    "section.member",
    { "data-key": `link ${name}`, "aria-label": name },
    h("h3", {}, h("span.name.relation", {}, name), h("span.tag.quiet", {}, "relation")),
    targets.map(target),
    sources.map(source),
    cut && h("p.quiet", {}, "There are more. The tree lists all of an entity's sources."),
  );
}

function contents() {
  if (shown?.entity !== store.selected) return null;
  if (shown.refused)
    return blank(
      "No such entity",
      `${shown.refused}${store.past == null ? "" : ` in tick ${store.past}`}.`,
    );
  const { entity, components, links } = shown;
  const missing = store.schema.components.filter(
    (it) => it.editable && !components.some(({ name }) => name === it.name),
  );
  const added = missing.find(({ name }) => isDrafting({ entity, member: name }));
  return [
    h(
      "div.contents",
      { "data-key": entity },
      added &&
        h(
          "section.member",
          { "data-key": `new ${added.name}` },
          h("h3", {}, h("span.name", {}, added.name), h("span.tag", {}, "new")),
          draftView(),
        ),
      components.map((value) => componentView(entity, value)),
      links.map((relation) => relationView(entity, relation)),
      components.length + links.length === 0 && !added && blank("No components", "Add one below."),
    ),
    h(
      "footer",
      {},
      missing.length !== 0 &&
        menu(
          "Add component",
          missing.map((it) => [it.name, () => add(entity, it)]),
          locked(),
        ),
      button("Despawn", () => edit({ action: "despawn", entity }), {
        class: "danger",
        ...locked(),
      }),
    ),
  ];
}

export const view = () =>
  store.selected &&
  h(
    "aside.card",
    { "data-key": "inspector", "aria-label": "Entity" },
    h(
      "header",
      {},
      h("h2", {}, "Entity"),
      h("code.title", {}, store.selected),
      h("a.icon", { href: `#${store.screen}`, "aria-label": "Close" }, "×"),
    ),
    contents(),
  );
