// The assistant's figures, and the simulator's guide and results.

import { $, addRow, onChange, percent, showBars, write } from "./dom.js";

const HISTORY_WIDTH = 120;
const RECENT_SECONDS = 20;
const RUN_ROWS = {
  Time: (run) => `${run.seconds.toFixed(1)} s`,
  Contacts: (run) => run.contacts,
  Falls: (run) => run.falls,
  Pace: ({ sliders }) => percent(sliders.pace),
  Tremor: ({ sliders }) => percent(sliders.tremor),
  Delay: ({ sliders }) => `${sliders.delay} s`,
};

export function showDriving({ decision, obstruction, learnt, history, simulator, run, results }) {
  write("ordered", describe(decision?.order));
  write("chosen", describe(decision?.command));
  $("obstruction").dataset.side = obstruction?.side ?? "";
  write("obstruction-text", obstruction?.text);
  showLearnt(learnt);
  showHistory(history);
  showResults(results);
  $("help").setAttribute("aria-checked", Boolean(simulator?.help));
  $("drive").classList.toggle("contact", Boolean(simulator?.contact));
  $("arrival").hidden = !run?.arrived;
  $("drive").classList.toggle("arrived", Boolean(run?.arrived));
  write("run-warning", simulator?.warning);
  write("advice", simulator?.advice);
  const contacts = run && run.contacts + run.falls;
  write("clock", run ? `${run.seconds.toFixed(0)} s` : "");
  write("contacts", run ? `${contacts} contact${contacts === 1 ? "" : "s"}` : "");
}

function describe(motion) {
  if (!motion?.some(Boolean)) return "nothing";
  const [speed, turn] = motion;
  const side = Math.abs(turn) < 0.005 ? "" : turn > 0 ? " left" : " right";
  return `${speed.toFixed(2)} m/s, ${Math.abs(turn).toFixed(2)} rad/s${side}`;
}

const showLearnt = onChange((learnt) => {
  write("operator", learnt?.operator ? `about ${learnt.operator}` : "");
  write("learnt", learnt?.text ?? "Unknown: the assistant is silent.");
  $("burn-in").hidden = !learnt || learnt.burn_in >= 1;
  $("burn-in").value = learnt?.burn_in ?? 0;
  const weights = learnt?.weights ?? [];
  const largest = Math.max(1e-9, ...weights.map(([, weight]) => Math.abs(weight)));
  showBars("weights", weights.map(([name, weight]) => [name, weight / largest, weight.toFixed(1)]));
});

const showHistory = onChange((shares) => {
  const start = HISTORY_WIDTH - shares.length;
  const steps = shares.map((share) => `V${100 - 100 * share}h1`).join("");
  $("history-all").setAttribute("d", `M${start} 100V0H${HISTORY_WIDTH}V100z`);
  $("history-obeyed").setAttribute("d", `M${start} 100${steps}V100z`);
  const recent = shares.slice(-RECENT_SECONDS);
  const mean = recent.reduce((sum, share) => sum + share, 0) / recent.length;
  write("obedience", recent.length ? `${percent(mean)} of recent driving` : "no driving yet");
});

const showResults = onChange((runs) => {
  $("run-rows").replaceChildren();
  for (const [name, figure] of Object.entries(RUN_ROWS)) {
    const row = addRow("run-rows", name);
    for (const run of runs ?? []) row.insertCell().textContent = run ? figure(run) : "–";
  }
});
