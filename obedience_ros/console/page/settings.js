// The sliders and switches. A switch shows what the robot reports, never what was clicked.

import { $, percent, stored, write } from "./dom.js";

const SLIDERS = { pace: percent, tremor: percent, delay: (seconds) => `${seconds.toFixed(2)} s` };

export const readSliders = () => Object.fromEntries(Object.keys(SLIDERS).map((id) => [id, $(id).valueAsNumber]));

export function wireSettings(send) {
  const isOn = (id) => $(id).getAttribute("aria-checked") === "true";
  $("help").onclick = () => send({ do: "help", on: !isOn("help") });
  for (const button of $("steering").querySelectorAll("button")) {
    button.onclick = () => send({ do: "steer", steering: button.value });
  }
  $("restart").onclick = () => send({ do: "restart" });
  for (const [id, on] of [["again-with", true], ["again-without", false]]) {
    $(id).onclick = () => [{ do: "help", on }, { do: "restart" }].forEach(send);
  }
  $("reset").onclick = () => {
    send({ do: "reset" });
    $("tremor").value = $("delay").value = 0;
    showSliders();
  };
  $("pace").value = stored("localStorage", "pace") ?? $("pace").value;
  $("pace").addEventListener("input", () => stored("localStorage", "pace", $("pace").value));
  addEventListener("input", showSliders);
  showSliders();
}

export function showSteering(mode) {
  for (const button of $("steering").querySelectorAll("button")) button.setAttribute("aria-pressed", button.value === mode);
}

function showSliders() {
  for (const [id, value] of Object.entries(readSliders())) {
    write(`${id}-value`, SLIDERS[id](value));
    $(id).setAttribute("aria-valuetext", SLIDERS[id](value));
  }
}
