// Fills in the figures, the profile and the inspector from a frame's report.

/** The weight of the latest tick in the times shown, which would otherwise flicker. */
const SMOOTHING = 0.05;

const $ = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en");
const duration = (micros) =>
  micros < 1000 ? `${micros.toFixed(0)} µs` : `${(micros / 1000).toFixed(2)} ms`;

/** A steady number of digits keeps a changing value on its line. */
const rounded = (text) => text.replace(/\d+\.\d+(e-?\d+)?/g, (float) => Number(float).toFixed(3));

/** Leaves unchanged text alone, so that it can be selected. */
function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Gives `list` a copy of its template for each item, and returns them. */
function rowsFor(list, items) {
  while (list.children.length > items.length) list.lastElementChild.remove();
  while (list.children.length < items.length)
    list.append($(`${list.id}-row`).content.firstElementChild.cloneNode(true));
  return items.map((item, index) => [list.children[index], item]);
}

export class Panel {
  #micros = new Map();

  show(report) {
    document.body.dataset.state = report.paused ? "paused" : "running";
    write($("pause-label"), report.paused ? "Resume" : "Pause");
    write($("entities"), count(report.entities));
    write($("ticks"), count(report.ticks));
    write($("checksum"), report.checksum);
    const kernel = report.profile.find((system) => system.kernel)?.kernel;
    if (kernel) write($("kernel"), `wasm32 · ${kernel}`);
    this.#showProfile(report);
    this.#showSelected(report.selected);
  }

  fail(message) {
    Object.assign($("failure"), { textContent: message, hidden: false });
  }

  #showProfile({ profile, paused, stepped }) {
    for (const { name, micros } of profile) {
      const before = paused ? micros : (this.#micros.get(name) ?? micros);
      this.#micros.set(name, before + (micros - before) * SMOOTHING);
    }
    const total = profile.reduce((sum, { name }) => sum + this.#micros.get(name), 0);
    write($("tick-time"), duration(total));
    for (const [row, system] of rowsFor($("profile"), profile)) {
      const micros = this.#micros.get(system.name);
      write(row.querySelector(".name"), system.name);
      write(row.querySelector(".entities"), system.entities === null ? "" : count(system.entities));
      write(row.querySelector(".time"), system.ran ? duration(micros) : "–");
      row.style.setProperty("--share", total && micros / total);
      row.classList.toggle("stepped", system === profile[stepped]);
    }
  }

  #showSelected(selected) {
    $("nothing-selected").hidden = Boolean(selected);
    write($("entity"), selected?.entity ?? "");
    for (const [row, { name, value }] of rowsFor($("components"), selected?.components ?? [])) {
      write(row.querySelector("dt"), name);
      write(row.querySelector("dd"), rounded(value));
    }
  }
}
