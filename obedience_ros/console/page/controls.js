// Keyboard, touch and gamepad, read as one stick. Whatever could hide the release of a key lets go of them all.

const KEYS = {
  ArrowUp: [1, 0], KeyW: [1, 0], ArrowDown: [-1, 0], KeyS: [-1, 0],
  ArrowLeft: [0, 1], KeyA: [0, 1], ArrowRight: [0, -1], KeyD: [0, -1],
};
const BUTTONS = { stop: 1, drive: 4, insist: 5 };
const DEADBAND = 0.15;
const PAD_TRAVEL = 0.3; // Of the pad's width.

const clamp = (value) => Math.max(-1, Math.min(1, value));
const soften = (value) => (Math.sign(value) * Math.max(0, Math.abs(clamp(value)) - DEADBAND)) / (1 - DEADBAND);

export class Controls {
  #keys = new Set();
  #shift = false;
  #touch = null;
  #insistTouch = null;
  #gamepadReady = false;
  #gamepadStop = false;
  #pointing = false;
  pushed = false;
  enabled = false; // With nothing to drive, the arrows scroll the page.

  constructor({ pad, insist, onChange, onLeave, onStop }) {
    Object.assign(this, { onChange, onStop });
    const leave = () => {
      this.#letGo();
      onLeave();
    };
    for (const name of ["blur", "pagehide", "contextmenu", "gamepaddisconnected"]) {
      addEventListener(name, (event) => event.defaultPrevented || leave());
    }
    document.addEventListener("visibilitychange", leave);
    addEventListener("keydown", (event) => this.#press(event, leave), true);
    addEventListener("keyup", (event) => this.#lift(event), true);
    addEventListener("pointerdown", () => (this.#pointing = true), true);
    this.#watchPad(pad, insist);
  }

  // A slider takes the arrows only from someone who came to it by keyboard.
  get adjusting() {
    return document.activeElement?.type === "range" && !this.#pointing;
  }

  #letGo() {
    this.#keys.clear();
    this.#touch = this.#insistTouch = null;
    this.#shift = this.#gamepadReady = false;
  }

  read() {
    const gamepad = this.#readGamepad();
    const held = [...this.#keys].map((code) => KEYS[code]);
    const keys = [0, 1].map((axis) => clamp(held.reduce((sum, key) => sum + key[axis], 0)));
    const [ahead, left] = held.length ? keys : (this.#touch?.stick ?? gamepad?.stick ?? [0, 0]);
    this.pushed = Boolean(ahead || left);
    return { ahead, left, insist: this.#shift || this.#insistTouch !== null || Boolean(gamepad?.insist) };
  }

  #press(event, leave) {
    if (["password", "textarea"].includes(event.target.type)) return;
    if (event.target.type === "select-one" && event.code.startsWith("Arrow")) return;
    if (event.key === "Tab") this.#pointing = false;
    if (event.key === "Escape" && this.adjusting) event.target.blur();
    const adjusts = this.adjusting && event.code.startsWith("Arrow");
    if (event.code === "Space" || event.key === " ") {
      event.preventDefault();
      if (!event.repeat) this.onStop();
    } else if (event.metaKey || event.ctrlKey || event.altKey) {
      leave();
    } else if (event.key === "Enter" && event.repeat) {
      event.preventDefault();
    } else if (event.key === "Shift" || (event.code in KEYS && this.enabled && !adjusts)) {
      event.preventDefault();
      if (event.repeat && (event.key === "Shift" || this.#keys.has(event.code))) return;
      if (event.repeat) leave(); // It was held all along, so the console must not take it for a push from neutral.
      if (event.code in KEYS) this.#keys.add(event.code);
      this.#shift = event.shiftKey;
      this.onChange();
    }
  }

  #lift(event) {
    // Some browsers click the focused button when the space bar comes up.
    if (event.code === "Space" || event.key === " ") event.preventDefault();
    this.#keys.delete(event.code);
    this.#shift &&= event.shiftKey;
    this.onChange();
  }

  #watchPad(pad, insist) {
    const follow = ({ pointerId, clientX, clientY }) => {
      const { x, y, width } = pad.getBoundingClientRect();
      const offsets = [y + width / 2 - clientY, x + width / 2 - clientX];
      this.#touch = { pointerId, stick: offsets.map((offset) => soften(offset / (PAD_TRAVEL * width))) };
    };
    const holds = [[pad, follow], [insist, ({ pointerId }) => (this.#insistTouch = pointerId)]];
    for (const [element, hold] of holds) {
      element.oncontextmenu = (event) => event.preventDefault();
      element.onpointerdown = (event) => {
        if (event.button) return;
        element.setPointerCapture(event.pointerId);
        hold(event);
        this.onChange();
      };
    }
    pad.onpointermove = (event) => event.pointerId === this.#touch?.pointerId && follow(event);
    for (const name of ["pointerup", "pointercancel", "lostpointercapture"]) {
      addEventListener(name, ({ pointerId }) => {
        if (pointerId === this.#touch?.pointerId) this.#touch = null;
        if (pointerId === this.#insistTouch) this.#insistTouch = null;
        this.onChange();
      });
    }
  }

  // A gamepad drives only while a button is held, since sticks drift and some axes rest at full deflection.
  #readGamepad() {
    const gamepads = [...(navigator.getGamepads?.() ?? [])].filter((gamepad) => gamepad?.connected);
    const holding = (name) => gamepads.find((gamepad) => gamepad.buttons[BUTTONS[name]]?.pressed);
    const wasStopping = this.#gamepadStop;
    this.#gamepadStop = Boolean(holding("stop"));
    if (this.#gamepadStop && !wasStopping) this.onStop();
    const gamepad = holding("drive");
    const stick = [1, 0].map((axis) => soften(-(gamepad?.axes[axis] ?? 0)));
    this.#gamepadReady = document.hasFocus() && (this.#gamepadReady || !stick.some(Boolean));
    return gamepad && this.#gamepadReady ? { stick, insist: gamepad.buttons[BUTTONS.insist]?.pressed } : null;
  }
}
