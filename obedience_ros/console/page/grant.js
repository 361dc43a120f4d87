// The switch "May act unasked". Taking the grant back is kept until the supervisor reports it, even through a reload.

import { $, stored } from "./dom.js";

const REPEAT_MS = 500;
const KEPT = "It may still act unasked. You took that back, and this page will tell it as soon as it can.";

export class Grant {
  #revoking = stored("sessionStorage", "revoking") === "true";
  #sent = -Infinity;

  constructor(send) {
    this.send = send;
    $("grant").onclick = () => {
      if ($("grant").getAttribute("aria-checked") === "true") this.#keep(true);
      else if ($("grant").getAttribute("aria-disabled") !== "true") send({ do: "grant", on: true });
    };
  }

  // Returns what the person must be told. `supervisor` is null while it, or the link, is silent.
  follow(supervisor) {
    if (!this.#revoking) return "";
    if (!supervisor) return KEPT;
    if (!supervisor.may_act_unasked) this.#keep(false);
    else if (performance.now() - this.#sent > REPEAT_MS) this.#keep(true);
    return "";
  }

  #keep(revoking) {
    [this.#revoking, this.#sent] = [revoking, performance.now()];
    stored("sessionStorage", "revoking", revoking);
    if (revoking) this.send({ do: "grant", on: false });
  }
}
