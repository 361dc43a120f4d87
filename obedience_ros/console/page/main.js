// Draw each frame, and answer it with the stick. A page that has stopped drawing has stopped driving.

import { wireArm } from "./arm.js";
import { showBanner } from "./banner.js";
import { Controls } from "./controls.js";
import { $, write } from "./dom.js";
import { showDriving } from "./driving.js";
import { Grant } from "./grant.js";
import { Link } from "./link.js";
import { drawMap } from "./map.js";
import { Offers } from "./offer.js";
import { showOrders } from "./orders.js";
import { Proposals, Resume } from "./prompts.js";
import { showReach } from "./reach.js";
import { readSliders, showSteering, wireSettings } from "./settings.js";
import { Tone } from "./sound.js";
import { ENGAGED, PendingStop } from "./stop.js";
import { wireStudy } from "./study.js";
import { drawView } from "./view.js";

const OFFLINE = "This page can neither drive nor stop the robot, and does not know its state.";
const UNSENT = "Use the hardware stop. Your stop has not got through, and will be sent again.";
const REFUSED = "Not done: there is no link. Press it again when the link is back.";
const ADJUSTING = "The arrows now move this slider. To drive, use W A S D, or press Escape first.";
const REFUSAL_MS = 8000;

let seen = 0;
let refused = -Infinity;
let drawing = false;

const link = new Link(drawSoon);
const send = (request) => link.send({ ...request, seen });
const pendingStop = new PendingStop(link, send);
const [resume, grant, tone] = [new Resume(press), new Grant(press), new Tone()];
const [proposals, offers] = [new Proposals(press), new Offers(press)];
const showStudy = wireStudy(press);
const showArm = wireArm(press);
const controls = new Controls({
  pad: $("pad"),
  insist: $("insist"),
  onChange: sendOrder,
  onLeave: () => send({ do: "leave" }),
  onStop: stop,
});

// A press that cannot get through is never dropped in silence.
function press(request) {
  refused = link.live ? -Infinity : performance.now();
  send(request);
  drawSoon();
}

function stop() {
  pendingStop.ask();
  resume.cancel();
  drawSoon();
}

function sendOrder() {
  const { ahead, left, insist } = controls.read();
  const { pace, tremor, delay } = readSliders();
  send(link.live ? { do: "order", ahead: pace * ahead, left: pace * left, insist, pace, tremor, delay } : { do: "leave" });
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
  seen = frame.time ?? 0;
  if (live) pendingStop.follow(frame);
  $("login").hidden = !needsToken;
  write("login-error", link.wrongToken ? "That token is wrong." : "");
  $("main").hidden = needsToken;
  $("main").classList.toggle("stale", !live);
  const title = needsToken ? "Locked" : link.connecting ? "Connecting" : "No link";
  if (live) showBanner(frame.headline, frame.switch);
  else showBanner({ tone: "unknown", title, detail: pendingStop.pending ? UNSENT : OFFLINE }, "offline");
  resume.show(live && ENGAGED.includes(frame.switch), frame);
  proposals.show(live ? frame.proposal : null);
  offers.show(live ? frame.offer : null);
  const refusal = performance.now() - refused < REFUSAL_MS ? REFUSED : "";
  const adjusting = controls.enabled && controls.adjusting ? ADJUSTING : "";
  write("hint", grant.follow(live ? frame.supervisor : null) || refusal || (live ? frame.hint || adjusting : ""));
  write("problem", live ? frame.problem : "");
  for (const id of ["problem", "blockers"]) $(id).tabIndex = $(id).textContent ? 0 : -1; // A long one scrolls.
  tone.show(controls.enabled && (live ? frame.halted : controls.pushed), live ? frame.obstruction?.side : "");
  if (frame.nodes) showNodes(frame);
  sendOrder();
}

function showNodes(frame) {
  for (const part of document.querySelectorAll("[data-node]")) {
    part.hidden = !frame.nodes.some((node) => part.dataset.node.includes(node));
  }
  controls.enabled = frame.nodes.includes("assistant") || frame.nodes.includes("arm");
  $("main").classList.toggle("driving", controls.enabled);
  showStudy(frame.study);
  showSteering(frame.steering);
  showDriving(frame);
  showOrders(frame);
  showArm(frame);
  showReach(frame);
  drawView($("view"), frame);
  drawMap($("map-still"), $("map-moving"), frame);
}

// A second finger makes no click, and the first may be on the pad.
$("stop").onpointerdown = $("stop").onclick = stop;
$("login").onsubmit = (event) => {
  event.preventDefault();
  link.logIn($("token").value.trim());
  $("token").value = "";
};
wireSettings(press);
