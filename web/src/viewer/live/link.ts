/** The WebSocket to the server, kept open. */

import type { ToServer, ToViewer } from "./protocol";

/** Seconds. The server says something every five. */
const LONGEST_SILENCE = 16;
/** Milliseconds. */
const FIRST_RETRY = 250;
const LAST_RETRY = 4000;
/** Close codes after which the same page would only be refused again. */
const REFUSALS = [1008, 1009];
const FULL = 1013;

export interface Listener {
  /** Messages are handled one at a time and in order, so nothing can overtake an edit. */
  receive(news: ToViewer, payload: Uint8Array<ArrayBuffer>): void | Promise<void>;
  lost(reason: string): void;
}

export class Link {
  private socket: WebSocket | null = null;
  private handled: Promise<void> = Promise.resolve();
  private unhandled = 0;
  private failures = 0;
  private timer = 0;

  constructor(private readonly listener: Listener) {
    this.connect();
    addEventListener("online", () => this.socket || this.connect());
  }

  send(message: ToServer): void {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
  }

  private connect(): void {
    const address = new URL("live", location.href);
    address.protocol = location.protocol.replace("http", "ws");
    const socket = new WebSocket(address);
    this.socket = socket;
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }) => {
      this.failures = 0;
      this.unhandled++;
      this.handled = this.handled
        .then(() => this.handle(socket, data))
        .catch(reportError)
        .then(() => void this.unhandled--);
      this.watch();
    };
    socket.onclose = ({ code, reason }) => this.drop(code, reason);
    this.watch();
  }

  private async handle(socket: WebSocket, data: ArrayBuffer): Promise<void> {
    if (socket !== this.socket) return;
    const end = 4 + new DataView(data).getUint32(0, true);
    const news = JSON.parse(new TextDecoder().decode(data.slice(4, end)));
    try {
      await this.listener.receive(news, new Uint8Array(data, end));
    } finally {
      // The server sends no more than the viewer keeps up with.
      if (socket === this.socket) this.send({ type: "read" });
    }
  }

  /**
   * A link that breaks silently, as when a phone changes networks, never closes by itself. Silence is counted in
   * ticks, so that the time for which this page itself is busy is not held against the server.
   */
  private watch(ticks = 0): void {
    clearTimeout(this.timer);
    if (ticks === LONGEST_SILENCE) this.drop(0, "");
    else this.timer = setTimeout(() => this.watch(this.unhandled ? 0 : ticks + 1), 1000);
  }

  private drop(code: number, reason: string): void {
    clearTimeout(this.timer);
    if (this.socket) {
      this.socket.onmessage = this.socket.onclose = null;
      this.socket.close();
      this.socket = null;
    }
    if (REFUSALS.includes(code)) {
      this.listener.lost(`The server refused this page. ${reason}`);
      return;
    }
    if (code === FULL) this.listener.lost(`${reason} Waiting for a place…`);
    else if (this.failures === 0) this.listener.lost("The server is away. Reconnecting…");
    else void this.askWhy();
    // At random, so that a restarted server is not met by everyone at once.
    const pause = code === FULL ? LAST_RETRY : Math.min(FIRST_RETRY * 2 ** this.failures++, LAST_RETRY);
    this.timer = setTimeout(() => this.connect(), pause * (0.5 + Math.random() / 2));
  }

  /** A browser does not tell a page why its WebSocket was turned down. */
  private async askWhy(): Promise<void> {
    const answer = await fetch("live", { method: "POST" }).catch(() => null);
    const reason = answer?.status === 403 ? await answer.text() : null;
    if (this.socket?.readyState === WebSocket.OPEN) return;
    if (reason) this.listener.lost(reason);
    else if (answer?.ok && this.failures > 3) this.listener.lost("Something on the way blocks WebSockets.");
  }
}
