// The simulated arm's two buttons, its score and its finished runs. The stick is the one that drives a base.

import { $, addRow, element, onChange, write } from "./dom.js";
import { describeMode } from "./reach.js";

const BUTTONS = { mode: { keys: ["KeyM", "KeyQ"], gamepad: 0 }, grip: { keys: ["KeyG", "KeyE"], gamepad: 2 } };
const count = (number, one, many) => `${number} ${number === 1 ? one : many}`;

// Returns the function that shows a frame.
export function wireArm(press) {
  let active = false;
  const held = {};
  for (const [name, { keys }] of Object.entries(BUTTONS)) {
    // A second finger makes no click, and the first may be on the pad. A click with no pointer is the keyboard's.
    $(`arm-${name}`).onpointerdown = (event) => event.button || press({ do: name });
    $(`arm-${name}`).onclick = (event) => event.detail || press({ do: name });
    addEventListener("keydown", (event) => {
      const typing = event.target.matches?.("textarea, select, [type=password]");
      const plain = !(event.repeat || event.ctrlKey || event.metaKey || event.altKey);
      if (active && plain && !typing && keys.includes(event.code)) press({ do: name });
    });
  }
  $("arm-task").onchange = ({ target }) => {
    press({ do: "task", text: target.value });
    if (target.matches(":hover")) target.blur(); // After a choice by mouse, the arrows go back to the arm.
  };
  return ({ nodes, arm, arm_guide: guide }) => {
    active = nodes.includes("arm");
    const home = $(active ? "reach" : "drive");
    if ($("controls").parentNode !== home) home.append($("controls"));
    if (!active) return;
    for (const [name, { gamepad }] of Object.entries(BUTTONS)) {
      const down = [...(navigator.getGamepads?.() ?? [])].some((pad) => pad?.buttons[gamepad]?.pressed);
      if (down && held[name] === false && document.hasFocus()) press({ do: name });
      held[name] = down;
    }
    showRun(arm);
    write("arm-note", guide?.note);
    showGuide(guide);
    if (arm && document.activeElement !== $("arm-task")) $("arm-task").value = arm.task;
  };
}

function showRun(run) {
  write("arm-advice", run?.advice);
  write("arm-mode-name", run ? describeMode(run.mode) : "");
  write("arm-grip-name", run?.closed ? "Open" : "Close");
  write("arm-clock", run ? `${run.seconds.toFixed(0)} s` : "");
  write("arm-counts", run ? `${count(run.switches, "switch", "switches")}, ${count(run.touches, "touch", "touches")}` : "");
}

const showGuide = onChange((guide) => {
  if (!$("arm-task").length) $("arm-task").append(...(guide?.tasks ?? []).map((name) => element("option", { textContent: name })));
  $("arm-runs").hidden = !guide?.results.length;
  $("arm-run-rows").replaceChildren();
  for (const { task, help, seconds, switches, touches, spills } of guide?.results ?? []) {
    const row = addRow("arm-run-rows", task);
    for (const figure of [help, `${seconds.toFixed(1)} s`, switches, touches, spills]) row.insertCell().textContent = figure;
  }
});
