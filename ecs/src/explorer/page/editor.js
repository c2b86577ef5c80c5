// The fields of one value, each of which can be edited and plotted.

import { post } from "./api.js";
import { button, h } from "./dom.js";
import { change, edit, lock, redraw, store } from "./store.js";
import { showValue } from "./values.js";

/** The open editor: which field it is for, its first text, and the reason for the last refusal. */
let draft = null;

const keyOf = ({ entity, target, member, field }) =>
  JSON.stringify([entity, target, member, field ?? ""]);

export const isDrafting = (address) => draft?.key === keyOf(address);

/** `toJson` turns what has been typed into JSON. */
export function openDraft(address, text, toJson, isWhole) {
  draft = { key: keyOf(address), address, text, toJson, isWhole, refusal: null };
  redraw();
  const input = document.querySelector(".draft :is(input, textarea)");
  input.focus();
  if (!isWhole) input.select();
}

export function closeDraft() {
  draft = null;
  redraw();
}

async function commit(text) {
  const mine = draft;
  try {
    const { warning } = await post("edit", { action: "set", ...mine.address }, mine.toJson(text));
    if (draft === mine) draft = null;
    change({ notice: warning });
  } catch (refusal) {
    mine.refusal = refusal.message;
    redraw();
  }
}

export function draftView() {
  const { key, text, isWhole, refusal } = draft;
  const onkeydown = (event) => {
    if (event.key === "Escape") closeDraft();
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    commit(event.target.value);
  };
  const properties = { "data-key": key, "aria-label": "New value", spellcheck: "false", onkeydown };
  const apply = ({ target }) => commit(target.closest(".draft").firstChild.value);
  return h(
    "div.draft",
    { "data-key": key },
    isWhole
      ? h("textarea", { ...properties, rows: 3 }, text)
      : h("input", { ...properties, value: text }),
    h(
      "div.buttons",
      {},
      button("Apply", apply, { class: "primary" }),
      button("Cancel", closeDraft),
    ),
    refusal && h("p.refusal", { role: "alert" }, refusal),
  );
}

/** Throws the parser's own explanation, unless the text is one JSON value. */
export function checkedJson(text) {
  JSON.parse(text);
  return text;
}

/** Text that isn't JSON is sent as a string, so the program can say what type it expected. */
function lenientJson(typed) {
  try {
    return checkedJson(typed);
  } catch {
    return JSON.stringify(
      typed.trim() !== "" && Number.isFinite(Number(typed)) ? Number(typed) : typed,
    );
  }
}

function startEditing(address, text) {
  if (lock()) return change({ notice: lock() });
  if (text === "true" || text === "false")
    return edit({ action: "set", ...address }, String(text === "false"));
  const isString = text.startsWith('"') && !/^"(NaN|-?inf)"$/.test(text);
  // An input would drop the line breaks in a string.
  const shown = isString ? JSON.parse(text) : text;
  openDraft(address, shown, isString ? JSON.stringify : lenientJson, shown.includes("\n"));
}

export function plotButton(address) {
  const isOn = store.plotted != null && keyOf(store.plotted) === keyOf(address);
  const name = [address.member, address.field].filter(Boolean).join(".");
  const properties = {
    class: "icon plot",
    title: "Follow over time",
    "aria-label": `Plot ${name}`,
    "aria-pressed": String(isOn),
  };
  return (
    store.state.history && button("∿", () => change({ plotted: isOn ? null : address }), properties)
  );
}

export const wholeButton = (address, value) =>
  value.value !== undefined &&
  button("{ }", () => openDraft({ ...address, field: "" }, value.text, checkedJson, true), {
    class: "icon",
    title: lock() ?? "Edit as JSON",
    "aria-label": `Edit ${address.member} as JSON`,
    disabled: lock() != null,
  });

/** The rows for a value from the API. `address` names the member and whatever has it. */
export function fieldsView(address, value, isEditable) {
  if (isDrafting(address) && draft.isWhole) return draftView();
  // The fields of `Debug` text would lose the names of its variants.
  const isStruct = value.value !== undefined || /^\w+ \{[^({]*\}$/.test(value.text);
  if (!value.fields || !isStruct)
    return h("div.field.whole", {}, h("code", {}, showValue(value)), plotButton(address));
  return value.fields.map(([field, text]) => {
    const own = { ...address, field };
    const start = () => startEditing(own, text);
    const shown = showValue({ text });
    const editable = {
      tabindex: 0,
      role: "button",
      title: "Click to edit",
      onclick: start,
      onkeydown: (event) => event.key === "Enter" && (event.preventDefault(), start()),
    };
    return h(
      "div.field",
      { "data-field": [address.member, field].filter(Boolean).join(".") },
      h("span.path", {}, field || "value"),
      isDrafting(own)
        ? draftView()
        : h("code", isEditable && value.value !== undefined ? editable : {}, shown),
      plotButton(own),
    );
  });
}
