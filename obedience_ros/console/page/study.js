// A study's present step: a trial to start or to end, or a question. The server decides all that happens.

import { $, element, onChange, write } from "./dom.js";

const MAX_BUTTONS = 11; // A longer scale is a slider.
const READING_MS = 500; // A click this soon after a step appears was meant for the last one.
const HEADINGS = { ready: "Ready when you are", starting: "Starting…", done: "You can close this page" };

let reading;

export function wireStudy(send) {
  let [step, phase] = [null, null];
  $("study").onsubmit = (event) => {
    event.preventDefault();
    const rating = $("study-slider").hidden ? new FormData($("study")).get("rating") : $("study-slider").value;
    if ($("study-next").getAttribute("aria-disabled") === "true") return;
    send(phase === "ready" ? { do: "start", step } : { do: "rate", step, rating: Number(rating), text: $("study-words").value });
  };
  // No rating is chosen beforehand, since people stay near a default.
  for (const name of ["input", "click"]) $("study-answer").addEventListener(name, ({ target }) => target.matches("input") && setAnswered(true));
  $("study-finish").onclick = () => send({ do: "end", step, on: true });
  $("study-give-up").onclick = () => send({ do: "end", step, on: false });

  return onChange((study) => {
    if (!study) return;
    const isNew = study.step !== step || study.phase !== phase;
    ({ step, phase } = study);
    $("main").dataset.study = phase;
    $("pace").value = study.pace;
    $("study").hidden = phase === "running";
    $("study-trial").hidden = phase !== "running";
    for (const id of ["study-notice", "study-trial-notice"]) write(id, study.notice);
    if (isNew) showStep(study);
  });
}

function showStep({ phase, question, instructions = [], simulated }) {
  for (const id of ["study-instructions", "study-trial-instructions"]) {
    $(id).replaceChildren(...instructions.filter(Boolean).map((textContent) => element("p", { textContent })));
  }
  write("study-heading", question?.text ?? HEADINGS[phase]);
  write("study-next", question ? "Next" : "Start");
  $("study-next").hidden = phase === "done";
  $("study-finish").hidden = simulated;
  $("study-stuck").open = false;
  $("study-answer").hidden = !question;
  setAnswered(false);
  clearTimeout(reading);
  if (phase === "ready" || question?.scale.length === 0) reading = setTimeout(setAnswered, READING_MS, true);
  if (question) showQuestion(question);
  if (phase !== "running") $("study-heading").focus();
  scrollTo(0, 0);
}

function showQuestion({ scale, low, high, limit }) {
  const isLine = scale.length > MAX_BUTTONS;
  Object.assign($("study-words"), { hidden: scale.length > 0, value: "", maxLength: limit });
  $("study-ends").hidden = scale.length === 0;
  write("study-low", low);
  write("study-high", high);
  $("study-slider").hidden = !isLine;
  if (isLine) Object.assign($("study-slider"), { min: scale[0], max: scale.at(-1), step: scale[1] - scale[0], value: scale[scale.length >> 1] });
  $("study-points").replaceChildren(
    ...(isLine ? [] : scale).map((value) => {
      const label = element("label");
      label.append(element("input", { type: "radio", name: "rating", value }), value);
      return label;
    }),
  );
}

function setAnswered(answered) {
  $("study-next").setAttribute("aria-disabled", !answered);
  $("study").classList.toggle("answered", answered);
}
