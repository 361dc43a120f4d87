// The options of a task, from which the person gives the supervisor an order.

import { $, element, write } from "./dom.js";

const READING_MS = 300; // A press this soon after new options appear was meant for the last ones.

export class Offers {
  #key = null;
  #since = 0;
  #buttons = [];

  constructor(send) {
    this.send = send;
    addEventListener("keydown", ({ key = "", repeat, ctrlKey, metaKey, altKey, target }) => {
      const typing = target.matches?.("input, textarea, select");
      if (/^[1-9]$/.test(key) && !(typing || repeat || ctrlKey || metaKey || altKey)) this.#buttons[key - 1]?.click();
    });
  }

  show(offer) {
    const key = offer?.key ?? null;
    $("offer").hidden = !offer;
    if (key !== this.#key) this.#build(key, offer ?? { columns: [], rows: [] });
    if (!offer) return;
    const early = performance.now() - this.#since < READING_MS;
    write("offer-heading", offer.chosen === null ? "Give an order" : `You ordered “${offer.rows[offer.chosen][0]}”`);
    this.#buttons.forEach((button, index) => {
      button.setAttribute("aria-pressed", index === offer.chosen);
      button.setAttribute("aria-disabled", early || ![null, index].includes(offer.chosen));
    });
  }

  #build(key, { columns, rows }) {
    [this.#key, this.#since] = [key, performance.now()];
    const headings = ["Option", ...columns].map((textContent) => element("th", { scope: "col", textContent }));
    $("offer-columns").replaceChildren(...headings);
    $("offer-rows").replaceChildren();
    this.#buttons = rows.map(([name, ...cells], option) => {
      const [row, button] = [$("offer-rows").insertRow(), element("button", { type: "button", textContent: name })];
      if (option < 9) {
        button.setAttribute("aria-keyshortcuts", option + 1);
        button.append(" ", element("kbd", { textContent: option + 1 }));
      }
      button.onclick = () => button.getAttribute("aria-disabled") === "true" || this.send({ do: "choose", offer: key, option });
      row.appendChild(element("th", { scope: "row" })).append(button);
      for (const cell of cells) row.insertCell().textContent = cell;
      return button;
    });
  }
}
