// The two things that a person is asked to decide: whether to resume, and whether to allow a proposal.

import { $, write } from "./panels.js";

const READING_MS = 600; // A click this soon after a question appears was meant for something else.
const CONFIRM_MS = 10000;

export class Resume {
  #asked = null;

  constructor(send) {
    $("resume").onclick = () => this.#ask(performance.now());
    $("stay").onclick = () => this.cancel();
    $("confirm").onclick = () => {
      send({ do: "resume" });
      this.cancel();
    };
  }

  cancel() {
    this.#ask(null);
  }

  show(stopped, blockers) {
    if (this.#asked !== null && (!stopped || performance.now() - this.#asked > CONFIRM_MS)) this.cancel();
    $("stopped").hidden = !stopped;
    write("blockers", blockers ?? "");
  }

  // "Stay stopped" takes the place and the focus of "Resume…", so that pressing twice resumes nothing.
  #ask(time) {
    const focused = $("stopped").contains(document.activeElement);
    this.#asked = time;
    $("resume").hidden = time !== null;
    $("stay").hidden = $("confirm").hidden = time === null;
    if (focused) $(time === null ? "resume" : "stay").focus();
  }
}

export class Proposals {
  #key = null;
  #since = 0;

  constructor(send) {
    const answer = (allow) => {
      if (this.#key !== null && (!allow || this.#read)) send({ do: allow ? "allow" : "veto", proposal: this.#key });
    };
    $("allow").onclick = () => answer(true);
    $("veto").onclick = () => answer(false);
    addEventListener("keydown", ({ key = "", repeat, ctrlKey, metaKey, altKey }) => {
      if (/^[yn]$/i.test(key) && !(repeat || ctrlKey || metaKey || altKey)) answer(key.toLowerCase() === "y");
    });
  }

  get #read() {
    return performance.now() - this.#since > READING_MS;
  }

  show(proposal) {
    const key = proposal?.key ?? null;
    if (key !== this.#key) [this.#key, this.#since] = [key, performance.now()];
    $("proposal").hidden = !proposal;
    if (!proposal) return;
    write("question", `You ordered “${proposal.order}”. May the robot do “${proposal.proposal}” instead?`);
    write("why", proposal.reason);
    write("waiting", proposal.waiting ? `${proposal.waiting} more waiting` : "No answer means your order stands.");
    $("allow").setAttribute("aria-disabled", !this.#read);
  }
}
