// Short tones for a rider who is not looking: a high one when the robot halts against the order, and a soft, low one
// when it begins to slow or steer for something at one side. Each comes from the side of what is in the way.

import { $, stored, write } from "./dom.js";

const HALT = { hertz: 660, gain: 0.3 };
const WARNING = { hertz: 440, gain: 0.12 };
const PANS = { left: -1, right: 1 };
const SECONDS = 0.25;
const REARM_MS = 1500; // A shaky order halts the robot over and over at one wall.

export class Tone {
  #audio = new AudioContext();
  #on = stored("localStorage", "sound") !== "false";
  #heard = {}; // When each kind of tone was last called for.

  constructor() {
    for (const name of ["keydown", "pointerup"]) addEventListener(name, () => this.#audio.resume());
    $("sound").onclick = () => {
      this.#on = !this.#on;
      stored("localStorage", "sound", this.#on);
      this.show(false);
    };
  }

  show(halted, side) {
    const allowed = this.#audio.state === "running";
    $("sound").setAttribute("aria-checked", this.#on);
    write("sound-note", this.#on && !allowed ? "Click the page once to allow sound." : "");
    const pan = PANS[side] ?? 0;
    // A tone that the browser does not yet allow is not counted as heard, so that it sounds as soon as it can.
    if (!allowed || (!halted && !pan)) return;
    const [kind, now] = [`${halted} ${pan}`, performance.now()];
    if (this.#on && now - (this.#heard[kind] ?? -Infinity) > REARM_MS) this.#play(halted ? HALT : WARNING, pan);
    this.#heard[kind] = this.#heard[`false ${pan}`] = now;
  }

  #play({ hertz, gain }, pan) {
    const end = this.#audio.currentTime + SECONDS;
    const [oscillator, volume] = [new OscillatorNode(this.#audio, { frequency: hertz }), new GainNode(this.#audio)];
    volume.gain.setValueAtTime(gain, this.#audio.currentTime).linearRampToValueAtTime(0, end);
    oscillator.connect(volume).connect(new StereoPannerNode(this.#audio, { pan })).connect(this.#audio.destination);
    oscillator.start();
    oscillator.stop(end);
  }
}
