// A short tone when the robot halts against the order, for a rider who is not looking.

import { $, stored, write } from "./dom.js";

const HERTZ = 660;
const SECONDS = 0.25;
const REARM_MS = 1500; // A shaky order halts the robot over and over at one wall.

export class Tone {
  #audio = new AudioContext();
  #on = stored("localStorage", "sound") !== "false";
  #halted = -Infinity;

  constructor() {
    for (const name of ["keydown", "pointerup"]) addEventListener(name, () => this.#audio.resume());
    $("sound").onclick = () => {
      this.#on = !this.#on;
      stored("localStorage", "sound", this.#on);
      this.show(false);
    };
  }

  show(halted) {
    const allowed = this.#audio.state === "running";
    $("sound").setAttribute("aria-checked", this.#on);
    write("sound-note", this.#on && !allowed ? "Click the page once to allow sound." : "");
    if (!halted) return;
    if (this.#on && allowed && performance.now() - this.#halted > REARM_MS) this.#play();
    this.#halted = performance.now();
  }

  #play() {
    const end = this.#audio.currentTime + SECONDS;
    const [oscillator, volume] = [new OscillatorNode(this.#audio, { frequency: HERTZ }), new GainNode(this.#audio)];
    volume.gain.setValueAtTime(0.3, this.#audio.currentTime).linearRampToValueAtTime(0, end);
    oscillator.connect(volume).connect(this.#audio.destination);
    oscillator.start();
    oscillator.stop(end);
  }
}
