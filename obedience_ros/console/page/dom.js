// Whatever came in a message is set as text, never as markup.

export const $ = (id) => document.getElementById(id);
export const percent = (share) => `${Math.round(100 * share)}%`;
export const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

// Rewriting the same text would make a screen reader say it again.
export function write(id, text = "") {
  if ($(id).textContent !== text) $(id).textContent = text;
}

// A part of a frame is the same object until it changes, so most frames need not rebuild it.
export function onChange(show) {
  let shown;
  return (part) => part === shown || show((shown = part));
}

export function addRow(id, heading) {
  const row = $(id).insertRow();
  row.append(element("th", { scope: "row", textContent: heading }));
  return row;
}

// Each row is a name, a length from -1 to 1, and a label.
export function showBars(id, rows) {
  $(id).replaceChildren();
  for (const [name, length, label] of rows) {
    const row = addRow(id, name);
    const bar = row.insertCell().appendChild(element("div", { className: length < 0 ? "negative" : "" }));
    bar.style.width = percent(Math.abs(length));
    row.insertCell().textContent = label;
  }
}

// A browser may forbid storage, and the page must stop the robot all the same.
export function stored(area, key, value) {
  try {
    if (value !== undefined) window[area].setItem(key, value);
    return window[area].getItem(key);
  } catch {
    return null;
  }
}
