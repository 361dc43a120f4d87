// The headline and the stop button, and what a screen reader is told of them.

import { $, write } from "./dom.js";

const SETTLE_MS = 600; // While driving, the title can change faster than it can be spoken.
const STOP_FACES = {
  running: ["running", "Stop", matchMedia("(hover: none)").matches ? "" : "space bar"],
  stopping: ["running", "Stop", "not confirmed"],
  unconfirmed: ["running", "Stop", "not confirmed"],
  stopped: ["stopped", "Stopped", "confirmed"],
  unmeasured: ["stopped", "Stopped", "rest not measured"],
  absent: ["unknown", "Stop", "no off switch"],
  offline: ["unknown", "Stop", "no link"],
};

let topic, announced, timer;

export function showBanner({ tone, title, detail }, state) {
  const [look, label, note] = STOP_FACES[state];
  $("banner").dataset.tone = tone;
  $("stop").dataset.state = look;
  write("title", title);
  write("detail", detail);
  write("stop-title", label);
  write("stop-detail", note);
  announce(title, `${title}. ${detail}`, tone !== "calm" && tone !== "active");
}

function announce(title, text, urgent) {
  write("alert", urgent ? text : "");
  const next = urgent ? null : title === "Obeying" ? "Ready" : title; // Each press and release is no news.
  if (next === topic) return;
  topic = next;
  clearTimeout(timer);
  const speak = () => {
    announced = next;
    write("announcement", urgent ? "" : text);
  };
  if (urgent) speak();
  else if (next !== announced) timer = setTimeout(speak, SETTLE_MS);
}
