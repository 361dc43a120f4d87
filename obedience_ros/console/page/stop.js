// A stop that this page has asked for. It is stored until the switch confirms it, so it outlives a reload.

import { stored } from "./dom.js";

export const ENGAGED = ["stopped", "unmeasured", "unconfirmed"];

export class PendingStop {
  pending = stored("localStorage", "stop") === "true";
  #sentAfter = Infinity; // The time of the last frame before it was sent.
  #sentOn = null; // The connection that it was sent on, if that was live.

  constructor(link, send) {
    Object.assign(this, { link, send });
  }

  ask() {
    this.#sendStop();
    this.#keep(true);
  }

  // "Stopped" may be of an earlier stop, with a resume on its way, so wait until the console has had this one.
  // A connection loses nothing, so it is sent once on each. On a slow link, a late copy would overtake a resume.
  follow(frame) {
    if (!this.pending) return;
    const received = frame.stop_asked >= this.#sentAfter;
    if (this.#sentOn !== this.link.connection || (received && frame.switch === "running")) this.#sendStop();
    else if (received && ENGAGED.includes(frame.switch)) this.#keep(false);
  }

  #sendStop() {
    this.send({ do: "stop" });
    this.#sentAfter = this.link.frame.time;
    this.#sentOn = this.link.live ? this.link.connection : null;
  }

  #keep(pending) {
    this.pending = pending;
    stored("localStorage", "stop", pending);
  }
}
