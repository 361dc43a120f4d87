// The supervisor's standing, and the outcome of each order.

import { $, element, onChange, write } from "./dom.js";

const rows = new Map();

export function showOrders({ supervisor, outcomes }) {
  write("supervised", supervisor?.operator ? `of ${supervisor.operator}` : "");
  write("standing", supervisor?.standing ?? "It is gone: it is not running, or not answering.");
  write("authority", supervisor?.authority);
  write("counts", supervisor?.counts);
  $("grant").hidden = !supervisor?.asks;
  $("grant").setAttribute("aria-checked", Boolean(supervisor?.may_act_unasked));
  $("grant").setAttribute("aria-disabled", !(supervisor?.may_act_unasked || supervisor?.earned));
  showOutcomes(outcomes);
}

// Only new rows are added, so that a screen reader says only those.
const showOutcomes = onChange((outcomes) => {
  for (const [key, row] of rows) {
    if (outcomes.some((outcome) => outcome.key === key)) continue;
    rows.delete(key);
    row.remove();
  }
  outcomes.forEach(({ key, tone, title, text, reason }, index) => {
    if (rows.has(key)) return;
    const row = element("li");
    rows.set(key, row);
    row.dataset.tone = tone;
    row.append(element("b", { textContent: `${title} ` }), element("span", { textContent: `${text} ` }));
    row.append(element("span", { className: "quiet", textContent: reason }));
    $("outcomes").insertBefore(row, rows.get(outcomes[index - 1]?.key) ?? null);
  });
  $("no-orders").hidden = outcomes.length > 0;
});
