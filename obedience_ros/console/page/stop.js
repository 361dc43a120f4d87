// A stop that this page has asked for. It is stored until the switch confirms it, so it outlives a reload.

import { stored } from "./dom.js";

export const ENGAGED = ["stopped", "unmeasured", "unconfirmed"];

export class PendingStop {
  pending = stored("localStorage", "stop") === "true";
  #sentAfter = Infinity; // The time of the last frame before it was first sent.

  constructor(send) {
    this.send = send;
  }

  ask() {
    this.send({ do: "stop" });
    this.#keep(true);
  }

  // "Stopped" may be of an earlier stop, with a resume on its way, so wait until the console has had this one.
  follow(frame) {
    if (!this.pending) return;
    if (!(frame.stop_asked >= this.#sentAfter) || frame.switch === "running") {
      this.#sentAfter = frame.time;
      this.send({ do: "stop" });
    } else if (ENGAGED.includes(frame.switch)) {
      this.#keep(false);
    }
  }

  #keep(pending) {
    [this.pending, this.#sentAfter] = [pending, Infinity];
    stored("localStorage", "stop", pending);
  }
}
