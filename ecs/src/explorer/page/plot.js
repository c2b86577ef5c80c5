// One field over the ticks of the history, and the systems that changed it in one tick.

import { get, orRefusal, post } from "./api.js";
import { button, h, svg } from "./dom.js";
import { count, rounded } from "./format.js";
import { change, lookAt, shownTick, store } from "./store.js";
import { handle, showValue } from "./values.js";

let plot = null;
let blame = null;

export async function load() {
  const address = store.plotted;
  plot = address && { address, points: [], ...(await orRefusal(get("plot", address))) };
}

async function askWho() {
  const [address, tick] = [store.plotted, shownTick()];
  lookAt(tick);
  const answer = await post("blame", { ...address, tick }).catch((refusal) => ({
    refused: refusal.message,
  }));
  blame = { address, ...answer, tick };
  // The program may have run a tick more before it paused.
  change({ past: tick < store.state.tick ? tick : null });
}

const shown = (text) =>
  h("code", {}, text == null ? h("span.is-mark", {}, "absent") : showValue({ text }));

function blameView() {
  if (blame?.address !== store.plotted || blame.tick !== shownTick()) {
    const properties = {
      class: "primary",
      title: "Runs a copy of this tick again, one system at a time",
      disabled: store.past == null && store.state.stepped != null,
    };
    return button("Which system changed it?", askWho, properties);
  }
  const { refused, changes, changed_outside, before, after } = blame;
  if (refused) return h("p.refusal", {}, refused);
  const step = (who, from, to) => h("li", {}, who, h("span", {}, shown(from), " → ", shown(to)));
  return h(
    "ul.blame",
    {},
    changes.map(({ system, commands, from, to }) =>
      step(
        h(
          "span.quiet",
          {},
          commands ? "changed by the commands of " : "changed by ",
          h("strong", {}, system),
        ),
        from,
        to,
      ),
    ),
    changed_outside &&
      step(
        h("span.warning", {}, "changed outside the schedule, by an edit, the program or an input"),
        changes.length ? changes.at(-1).to : before,
        after,
      ),
    changes.length === 0 &&
      !changed_outside &&
      h("li.quiet", {}, "Nothing changed it in this tick."),
  );
}

/** The height of each point, and labels for the highest and lowest. Values that aren't numbers get a level each. */
function levels(points) {
  const texts = [...new Set(points.map(([, text]) => text).filter((text) => text != null))];
  const numbers = texts.map(Number).filter(Number.isFinite);
  if (numbers.length === 0) {
    const order = new Map(texts.map((text, at) => [text, at]));
    return { of: (text) => order.get(text), low: 0, high: texts.length - 1, label: () => "" };
  }
  const label = (number) => (Number.isInteger(number) ? count(number) : rounded(number));
  return {
    of: (text) => Number(text ?? NaN),
    low: Math.min(...numbers),
    high: Math.max(...numbers),
    label,
  };
}

function curveView(points) {
  const { of, low, high, label } = levels(points);
  const x = (at) => (1000 * at) / Math.max(1, points.length - 1);
  const y = (text) => (high > low ? 92 - (84 * (of(text) - low)) / (high - low) : 50);
  const isDrawn = (at) => Number.isFinite(of(points[at]?.[1]));
  const d = points
    .map(([, text], at) =>
      isDrawn(at)
        ? `${isDrawn(at - 1) ? "L" : "M"}${x(at).toFixed(1)} ${y(text).toFixed(1)}h0`
        : "",
    )
    .join("");
  const cursor = x(points.findIndex(([tick]) => tick === shownTick()));
  const onclick = ({ currentTarget, clientX }) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    lookAt(
      points[
        Math.round(Math.min(1, Math.max(0, (clientX - left) / width)) * (points.length - 1))
      ][0],
    );
  };
  return h(
    "div.chart",
    {},
    h("div.scale", {}, h("span", {}, label(high)), h("span", {}, label(low))),
    svg(
      "svg",
      {
        viewBox: "0 0 1000 100",
        preserveAspectRatio: "none",
        role: "img",
        "aria-label": "The field over time",
        onclick,
      },
      svg("path", { class: "curve", d }),
      store.past != null && svg("path", { class: "cursor", d: `M${cursor} 0v100` }),
    ),
  );
}

export function view() {
  if (!store.plotted) return null;
  const { entity, target, member, field } = store.plotted;
  const points = plot?.address === store.plotted ? plot.points : [];
  const changed = points
    .filter(([, text], at) => at > 0 && text !== points[at - 1][1])
    .map(([tick]) => tick);
  const jump = (label, tick) => button(label, () => lookAt(tick), { disabled: tick === undefined });
  const now = points.findLast(([tick]) => tick <= shownTick());
  return h(
    "section.plot-panel",
    { "data-key": "plot", "aria-label": "Plot" },
    h(
      "header",
      {},
      h(
        "code.title",
        {},
        entity && [handle(entity), " "],
        h("span.name", {}, member),
        target && ["(", handle(target), ")"],
        field && `.${field}`,
      ),
      jump(
        "‹ Last change",
        changed.findLast((tick) => tick < shownTick()),
      ),
      jump(
        "Next change ›",
        changed.find((tick) => tick > shownTick()),
      ),
      button("×", () => change({ plotted: null }), {
        class: "icon",
        "aria-label": "Close the plot",
      }),
    ),
    points.length ? curveView(points) : h("div.chart"),
    h(
      "div.verdict",
      {},
      h("h2", {}, `Tick ${count(shownTick())}`, now && shown(now[1])),
      blameView(),
    ),
  );
}
