// The two things that a person is asked to decide: whether to resume, and whether to allow a proposal.

import { $, write } from "./dom.js";

const READING_MS = 600; // A click this soon after a question appears was meant for something else.
const CONFIRM_MS = 10000;

export class Resume {
  #asked = null;
  #clock = null;

  constructor(send) {
    $("resume").onclick = () => this.#ask(performance.now());
    $("stay").onclick = () => this.cancel();
    $("confirm").onclick = () => {
      send({ do: "resume", clock: this.#clock });
      this.cancel();
    };
  }

  cancel() {
    this.#ask(null);
  }

  // The switch's clock is noted up to the first press, so that the resume clears no stop that came after it.
  show(stopped, { blockers, clock }) {
    if (this.#asked === null) this.#clock = clock;
    if (this.#asked !== null && (!stopped || performance.now() - this.#asked > CONFIRM_MS)) this.cancel();
    $("stopped").hidden = !stopped;
    write("blockers", blockers);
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
    write("question", proposal?.question);
    write("why", proposal?.reason);
    if (!proposal) return;
    write("countdown", `Your order stands in ${Math.ceil(proposal.left)} s`);
    $("time-left").value = proposal.left / proposal.timeout;
    $("allow").setAttribute("aria-disabled", !this.#read);
  }
}
