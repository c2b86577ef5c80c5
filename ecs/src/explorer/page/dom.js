// Building elements, and bringing the page up to date with them. Text only ever goes into text nodes.

const HANDLERS = ["onclick", "onchange", "oninput", "onkeydown", "onscroll"];

function build(element, properties, children) {
  for (const [name, value] of Object.entries(properties)) {
    if (value == null || value === false) continue;
    if (HANDLERS.includes(name)) element[name] = value;
    else if (name === "style")
      Object.entries(value).forEach((it) => element.style.setProperty(...it));
    else element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

/** An HTML element. A tag such as `td.number` gives it classes. */
export function h(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const all = [...classes, properties.class].filter(Boolean).join(" ");
  return build(document.createElement(name), { ...properties, class: all || null }, children);
}

export const svg = (tag, properties = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), properties, children);

/**
 * Gives `parent` the children of `model`. Elements that fit stay, and so do their focus, their scroll
 * position, what has been typed into them, and a click that is under way.
 */
export function morph(parent, model) {
  const wanted = [...model.childNodes];
  const keyOf = (node) => node.dataset?.key;
  wanted.forEach((fresh, at) => {
    const key = keyOf(fresh);
    // An element with a key keeps its state when those before it go.
    const keyed = key && [...parent.childNodes].slice(at).find((node) => keyOf(node) === key);
    while (keyed && parent.childNodes[at] !== keyed) parent.childNodes[at].remove();
    const old = parent.childNodes[at] ?? null;
    if (old?.nodeName === fresh.nodeName && keyOf(old) === key) update(old, fresh);
    else parent.insertBefore(fresh, old);
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

function update(old, fresh) {
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  for (const { name } of [...old.attributes])
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) === value) continue;
    // The page's security policy forbids a `style` attribute, but not this.
    if (name === "style") old.style.cssText = value;
    else old.setAttribute(name, value);
  }
  for (const name of HANDLERS) old[name] = fresh[name];
  if (old.type === "range") old.value = fresh.getAttribute("value");
  morph(old, fresh);
}

export const button = (label, onclick, properties = {}) =>
  h("button", { type: "button", onclick, ...properties }, label);

/** A menu of actions, each a label and a function. */
export function menu(label, actions, properties = {}) {
  const onchange = ({ target }) => {
    const [, act] = actions[target.selectedIndex - 1];
    target.selectedIndex = 0;
    act();
  };
  const options = actions.map(([text]) => h("option", {}, text));
  return h(
    "select",
    { "aria-label": label, onchange, ...properties },
    h("option", { hidden: true }, label),
    options,
  );
}

export const blank = (title, advice) =>
  h("div.blank", {}, h("strong", {}, title), h("p", {}, advice));

export const bar = (share, colour) =>
  h("span.bar", {}, h("i", { style: { "--share": share || 0, "--colour": colour ?? "" } }));

/** A table whose headings are aligned right if they start with `>`. */
export function table(headings, rows) {
  const heading = (text) =>
    text.startsWith(">") ? h("th.number", {}, text.slice(1)) : h("th", {}, text);
  return h(
    "div.sideways",
    {},
    h("table", {}, h("thead", {}, h("tr", {}, headings.map(heading))), h("tbody", {}, rows)),
  );
}

export const card = (title, note, ...contents) =>
  h("section.card", { "aria-label": title }, h("h2", {}, title, h("span", {}, note)), contents);
