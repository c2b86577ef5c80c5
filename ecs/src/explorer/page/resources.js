// The resources and the queues of events.

import { get, orRefusal } from "./api.js";
import { blank, card, h } from "./dom.js";
import { fieldsView, wholeButton } from "./editor.js";
import { count, counted } from "./format.js";
import { memberOf, store } from "./store.js";
import { showValue } from "./values.js";

const UNSHOWABLE = "It has neither serde nor Debug to show it by.";

let answer = null;

export async function load() {
  answer = await orRefusal(get("resources", { tick: store.past }));
}

function resourceView(value) {
  const { editable, external } = memberOf("resources", value.name);
  const address = { member: value.name };
  const absence =
    store.past == null
      ? "It is absent, or has no Debug."
      : "An external resource is in no snapshot.";
  return h(
    "section.member",
    { "data-key": value.name, "aria-label": value.name },
    h(
      "h3",
      {},
      h("span.name", {}, value.name),
      !editable && h("span.tag.quiet", {}, external ? "external" : "read-only"),
      editable && wholeButton(address, value),
    ),
    value.text != null
      ? fieldsView(address, value, editable)
      : h("p.quiet", {}, external ? absence : UNSHOWABLE),
  );
}

function eventView(event) {
  const { due_tick, due_seconds } = event;
  const due =
    due_tick != null
      ? `tick ${count(due_tick)}`
      : due_seconds != null
        ? `in ${due_seconds.toFixed(1)} s`
        : "unread";
  return h("div.field.event", {}, h("span.path", {}, due), h("code", {}, showValue(event, true)));
}

const queueView = ({ name, count: total, waiting }) =>
  h(
    "section.member",
    { "data-key": name, "aria-label": name },
    h(
      "h3",
      {},
      h("span.name", {}, name),
      total != null && h("span.tag", { class: total === 0 && "quiet" }, `${count(total)} waiting`),
    ),
    waiting.map(eventView),
    total == null && h("p.quiet", {}, UNSHOWABLE),
    total > waiting.length && h("p.quiet", {}, `and ${count(total - waiting.length)} more`),
  );

export function view() {
  if (!answer?.resources) return answer && blank("Nothing to show", answer.refused);
  const { resources, events } = answer;
  return h(
    "div.page.halves",
    { "data-key": "resources" },
    card(
      "Resources",
      counted(resources.length, "resource"),
      resources.length
        ? resources.map(resourceView)
        : blank("No resources", "The schema lists none."),
    ),
    card(
      "Event queues",
      "unread events, and timers",
      events.length ? events.map(queueView) : blank("No events", "The schema lists none."),
    ),
  );
}
