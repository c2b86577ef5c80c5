// The text of a value, coloured, and with its handles as links.

import { h } from "./dom.js";
import { rounded } from "./format.js";
import { addressOf } from "./store.js";

const TOKEN =
  /("(?:[^"\\]|\\.)*")(:?)|\b(\d+v\d+)\b|(-?\b\d+(?:\.\d+)?(?:e[+-]?\d+)?)\b|([A-Za-z_]\w*)(:?)|([^])/g;

export const handle = (entity) =>
  h("a.handle", { href: addressOf(entity), onclick: (event) => event.stopPropagation() }, entity);

function unquoted(literal) {
  try {
    return JSON.parse(literal);
  } catch {
    return literal;
  }
}

/** The pieces of a value's text, each a kind and its text. A brief one has fewer digits and brackets. */
export function pieces({ text, value }, isBrief) {
  const isJson = value !== undefined;
  const found = [];
  const inner = isBrief ? (/^(?:\w+ )?\{ ?([^]+?) ?\}$/.exec(text)?.[1] ?? text) : text;
  for (const [, string, isKey, entity, number, word, isField, mark] of inner.matchAll(TOKEN)) {
    const content = string && unquoted(string);
    if (isKey) found.push(["key", `${content}:${isJson ? " " : ""}`]);
    else if (string)
      found.push(/^\d+v\d+$/.test(content) ? ["handle", content] : ["string", content || '""']);
    else if (entity) found.push(["handle", entity]);
    else if (number)
      found.push(["number", isBrief && /[.e]/.test(number) ? rounded(Number(number)) : number]);
    else if (word) found.push([isField ? "key" : "word", word + isField]);
    else found.push(["mark", mark === "," && isJson ? ", " : mark]);
  }
  return found;
}

export const showPieces = (all) =>
  all.map(([kind, text]) =>
    kind === "handle" ? handle(text) : h("span", { class: `is-${kind}` }, text),
  );

export const showValue = (value, isBrief = false) => [
  showPieces(pieces(value, isBrief)),
  value.cut && "…",
];

/** Whether a value has anything to show, as a marker's hasn't. */
export const hasText = (value) => value.text != null && value.text !== "null";
