// The WebSocket to the console node: it reconnects by itself, and notices silence.

import { stored } from "./dom.js";

const TOKEN = /^[\w+/=.~-]{16,256}$/; // Anything else could not even be sent in a header.
const SILENCE_MS = 1000;
const GIVE_UP_MS = 5000;
const RETRY_MS = 500;
const DRIFT_MS = 0.05; // For each frame: far more than two clocks drift apart.

export class Link {
  frame = {};
  connecting = true;
  connection = 0; // How many sockets have been opened.
  needsToken = false;
  wrongToken = false;
  #socket = null;
  #heard = -Infinity;

  constructor(onChange) {
    this.onChange = onChange;
    this.#connect(stored("sessionStorage", "token") ?? "");
  }

  get live() {
    return this.#socket?.readyState === WebSocket.OPEN && performance.now() - this.#heard < SILENCE_MS;
  }

  // Nothing is kept for later: a request that cannot leave now is dropped.
  send(request) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(request));
  }

  logIn(token) {
    if (!this.needsToken) return;
    this.wrongToken = !TOKEN.test(token);
    if (!this.wrongToken) this.#connect(encodeURIComponent(token));
    this.onChange();
  }

  async #connect(token) {
    this.needsToken = false;
    try {
      // A refused WebSocket does not tell the page why, so ask first.
      const headers = { Authorization: `Bearer ${token}` };
      const response = await fetch(".", { headers, signal: AbortSignal.timeout(GIVE_UP_MS) });
      this.needsToken = response.status === 401;
      this.wrongToken = this.needsToken && token !== "";
      stored("sessionStorage", "token", response.ok ? token : "");
      if (!this.needsToken) this.#open(token);
    } catch {
      this.connecting = false;
      setTimeout(() => this.#connect(token), RETRY_MS);
    }
    this.onChange();
  }

  #open(token) {
    const address = new URL("link", location.href).href.replace(/^http/, "ws");
    const socket = (this.#socket = new WebSocket(address, token ? ["obedience", token] : ["obedience"]));
    this.connection++;
    let watched = performance.now();
    let offset = Infinity;
    const abandon = () => {
      clearInterval(watch);
      socket.onclose = socket.onmessage = null;
      socket.close();
      this.#heard = -Infinity;
      this.connecting = false;
      setTimeout(() => this.#connect(token), RETRY_MS);
      this.onChange();
    };
    // A hidden page draws nothing, so it is sent nothing, and its silence proves nothing.
    const watch = setInterval(() => {
      if (document.hidden) watched = performance.now();
      else if (performance.now() - Math.max(watched, this.#heard) > GIVE_UP_MS) abandon();
      else if (!this.live) this.onChange();
    }, 200);
    socket.onclose = abandon;
    socket.onmessage = ({ data }) => {
      // A frame that waited in a queue is stale, so date each by the quickest delivery so far.
      const sent = 1000 * Object.assign(this.frame, JSON.parse(data)).time;
      offset = Math.min(offset + DRIFT_MS, performance.now() - sent);
      this.#heard = sent + offset;
      this.connecting = false;
      this.onChange();
    };
  }
}
