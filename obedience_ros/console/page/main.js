// Draw each frame, and answer it with the stick. A page that has stopped drawing has stopped driving.

import { Proposals, Resume } from "./prompts.js";
import { Controls } from "./controls.js";
import { Link } from "./link.js";
import { $, percent, showBanner, showDecision, showHistory, showLearnt, write } from "./panels.js";
import { drawView } from "./view.js";

const OFFLINE = {
  tone: "unknown",
  title: "No link",
  detail: "This page can neither drive nor stop the robot, and does not know its state.",
};
const UNSENT = { ...OFFLINE, detail: "Your stop has not got through, and will be sent again. Use the hardware stop." };
const LOCKED = { ...OFFLINE, title: "Locked" };

let seen = 0;
let drawing = false;
let stopUnconfirmed = false;

const link = new Link(drawSoon);
const send = (request) => link.send({ ...request, seen });
const resume = new Resume(send);
const proposals = new Proposals(send);
const controls = new Controls({
  pad: $("pad"),
  insist: $("insist"),
  onChange: sendOrder,
  onLeave: () => send({ do: "leave" }),
  onStop: stop,
});

function stop() {
  stopUnconfirmed = true;
  send({ do: "stop" });
  controls.letGo();
  resume.cancel();
  drawSoon();
}

function sendOrder() {
  const { ahead, left, insist } = controls.read();
  const [pace, tremor, delay] = ["pace", "tremor", "delay"].map((id) => $(id).valueAsNumber);
  send(link.live ? { do: "order", ahead: pace * ahead, left: pace * left, insist, tremor, delay } : { do: "leave" });
  $("knob").style.transform = `translate(${-75 * left}%, ${-75 * ahead}%)`;
  $("insist").classList.toggle("held", insist);
}

function drawSoon() {
  if (!drawing) requestAnimationFrame(draw);
  drawing = true;
}

function draw() {
  drawing = false;
  const { frame, live, needsToken } = link;
  if (live && frame.switch === "stopped") stopUnconfirmed = false;
  $("login").hidden = !needsToken;
  $("main").hidden = needsToken;
  $("main").classList.toggle("stale", !live);
  if (live) showBanner(frame.headline, frame.switch);
  else showBanner(stopUnconfirmed ? UNSENT : needsToken ? LOCKED : OFFLINE, "offline");
  resume.show(live && frame.switch === "stopped", frame.blockers);
  proposals.show(live ? frame.proposal : null);
  write("hint", live ? frame.hint : "");
  write("problem", live ? frame.problem : "");
  drawView($("view"), frame);
  showDecision(frame.decision);
  showLearnt(frame.learnt);
  showHistory(frame.history);
  showSimulator(frame.simulator);

  seen = frame.time ?? 0;
  if (!live) controls.letGo();
  else if (stopUnconfirmed && frame.switch !== "stopping") send({ do: "stop" });
  sendOrder();
}

function showSimulator(simulator) {
  $("simulator").hidden = !simulator;
  if (!simulator) return;
  $("help").setAttribute("aria-checked", simulator.help);
  write("contacts", `${simulator.contacts} ${simulator.contacts === 1 ? "bump" : "bumps"}`);
}

// A second finger makes no click, and the first may be on the pad.
$("stop").onpointerdown = $("stop").onclick = stop;
$("help").onclick = () => send({ do: link.frame.simulator.help ? "help_off" : "help_on" });
$("reset").onclick = () => send({ do: "reset" });

const seconds = (value) => `${value.toFixed(2)} s`;
for (const [id, describe] of Object.entries({ pace: percent, tremor: percent, delay: seconds })) {
  $(id).oninput = () => {
    write(`${id}-value`, describe($(id).valueAsNumber));
    $(id).setAttribute("aria-valuetext", describe($(id).valueAsNumber));
  };
  $(id).oninput();
  $(id).onpointerup = () => $(id).blur(); // Give the arrow keys back to the robot.
}

$("login").onsubmit = (event) => {
  event.preventDefault();
  link.logIn($("token").value);
  $("token").value = "";
  write("login-note", "If this form stays, that was not the token.");
};
