/** One login's WebSocket: handshake, requests, heartbeat and reconnection. No framework code. */

import { passwordFor } from "./cipher";
import { decodeFrame, encodeFrame, PING, PONG, type Frame } from "./frames";
import type { Pushes, Requests } from "./requests";
import type { ConnectAck, Login, Pull } from "./types";

const LOGIN_NOT_VALID = 4401;
const LAST_REQUEST_ID = 65_536;
const HEARTBEAT_MS = 25_000;
const HANDSHAKE_AND_PONG_TIMEOUT_MS = 10_000;
const REQUEST_TIMEOUT_MS = 30_000;
const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 15_000;
/** Only a connection that lasts resets the backoff, so one that fails at once cannot spin. */
const STABLE_AFTER_MS = 5_000;

/** `refused` and `closed` are final. */
export type ConnectionState = "connecting" | "online" | "reconnecting" | "refused" | "closed";

export interface Traffic {
  direction: "sent" | "received" | "closed";
  label: string;
  /** The frame as it travelled, except that the CONNECT password is masked. */
  text: string;
}

interface Events extends Pushes {
  state: ConnectionState;
  connected: ConnectAck;
  traffic: Traffic;
  /** Messages that are not stored, such as typing. They come as a reply to no request. */
  transparent: Pull;
}

/** The server answered no, or the connection went before it answered and the outcome is unknown. */
export type Reply<T> =
  { ok: true; value: T } | { ok: false; reason: "refused" | "disconnected"; status?: number };

export class Connection {
  private state: ConnectionState = "connecting";
  private socket: WebSocket | null = null;
  private lastRequestId = 0;
  private failures = 0;
  private retryTimer?: number;
  private silenceTimer?: number;
  private heartbeatTimer?: number;
  private stableTimer?: number;
  private readonly waiting = new Map<number, (reply: Reply<unknown>) => void>();
  private readonly listeners = new Map<string, ((event: never) => void)[]>();

  constructor(
    private readonly url: string,
    private readonly login: Login,
  ) {}

  get online(): boolean {
    return this.state === "online";
  }

  on<Name extends keyof Events>(name: Name, listener: (event: Events[Name]) => void): void {
    this.listeners.set(name, [...(this.listeners.get(name) ?? []), listener]);
  }

  /** Connects, and keeps reconnecting until closed or refused. Call once. */
  open(): void {
    const password = passwordFor(this.login.token);
    if (password === null) {
      this.enter("refused");
      return;
    }
    const socket = (this.socket = new WebSocket(this.url));
    this.expectTraffic();
    socket.onopen = () => {
      const content = {
        userName: this.login.userId,
        password,
        clientIdentifier: this.login.clientId,
        // Text is drawn safely here, so the server need not alter it.
        native: true,
      };
      const frame = { signal: "CONNECT", subSignal: "NONE", messageId: 0, content };
      this.send(frame, { ...frame, content: { ...content, password: "(hidden)" } });
    };
    socket.onmessage = (event: MessageEvent<string>) => this.receive(event.data);
    socket.onclose = ({ code, reason }) => {
      this.emit("traffic", { direction: "closed", label: `CLOSE ${code}`, text: reason });
      if (code === LOGIN_NOT_VALID) this.hangUp("refused");
      else this.reconnectLater();
    };
  }

  /** Never rejects. While offline it resolves at once as `disconnected`. */
  request<Name extends keyof Requests>(
    subSignal: Name,
    content: Requests[Name]["request"],
  ): Promise<Reply<Requests[Name]["reply"]>> {
    if (!this.online) return Promise.resolve({ ok: false, reason: "disconnected" });
    const messageId = (this.lastRequestId = (this.lastRequestId % LAST_REQUEST_ID) + 1);
    return new Promise((resolve) => {
      const timeout = setTimeout(() => this.reconnectLater(), REQUEST_TIMEOUT_MS);
      this.waiting.set(messageId, (reply) => {
        clearTimeout(timeout);
        this.waiting.delete(messageId);
        resolve(reply);
      });
      this.send({ signal: "PUBLISH", subSignal, messageId, content });
    });
  }

  /** Whether the server did it. */
  async command<Name extends keyof Requests>(
    subSignal: Name,
    content: Requests[Name]["request"],
  ): Promise<boolean> {
    return (await this.request(subSignal, content)).ok;
  }

  /** The network may have changed: skips the backoff, or checks that an open socket still works. */
  wake(): void {
    if (this.online) {
      this.ping();
    } else if (this.state === "reconnecting") {
      // An attempt begun on the old network could hang until its timeout.
      this.hangUp("reconnecting");
      this.open();
    }
  }

  /** Closes, and if online has the server revoke the login. */
  signOut(): void {
    if (this.online) {
      this.send({
        signal: "DISCONNECT",
        subSignal: "NONE",
        messageId: 0,
        content: { clearSession: 1 },
      });
    }
    this.close();
  }

  close(): void {
    this.hangUp("closed");
  }

  private send(frame: Frame, shown?: Frame): void {
    const sent = encodeFrame(frame);
    this.socket?.send(sent);
    const text = shown ? encodeFrame(shown) : sent;
    this.emit("traffic", { direction: "sent", label: labelOf(frame), text });
  }

  private receive(text: string): void {
    clearTimeout(this.silenceTimer);
    this.silenceTimer = undefined;
    if (text === PONG) {
      this.emit("traffic", { direction: "received", label: PONG, text });
      return;
    }
    const frame = decodeFrame(text);
    this.emit("traffic", { direction: "received", label: labelOf(frame), text });
    if (frame.signal === "CONNECT_ACK") {
      this.heartbeatTimer = setInterval(() => this.ping(), HEARTBEAT_MS);
      this.stableTimer = setTimeout(() => (this.failures = 0), STABLE_AFTER_MS);
      this.enter("online");
      this.emit("connected", frame.content as ConnectAck);
    } else if (frame.signal === "PUB_ACK" && frame.messageId === 0) {
      if (frame.subSignal === "MP") this.emit("transparent", frame.content as Pull);
    } else if (frame.signal === "PUB_ACK") {
      this.waiting.get(frame.messageId)?.(
        frame.content === null || frame.status !== undefined
          ? { ok: false, reason: "refused", status: frame.status }
          : { ok: true, value: frame.content },
      );
    } else if (frame.signal === "PUBLISH") {
      this.emit(frame.subSignal as keyof Pushes, frame.content as Pushes[keyof Pushes]);
    }
  }

  private ping(): void {
    this.socket?.send(PING);
    this.emit("traffic", { direction: "sent", label: PING, text: PING });
    this.expectTraffic();
  }

  /** A browser can take minutes to notice a dead socket by itself. */
  private expectTraffic(): void {
    this.silenceTimer ??= setTimeout(() => this.reconnectLater(), HANDSHAKE_AND_PONG_TIMEOUT_MS);
  }

  private reconnectLater(): void {
    this.hangUp("reconnecting");
    // A listener may have closed the connection on hearing of the drop.
    if (this.state !== "reconnecting") return;
    const ceiling = Math.min(LONGEST_RETRY_MS, FIRST_RETRY_MS * 2 ** this.failures++);
    this.retryTimer = setTimeout(() => this.open(), ceiling * (0.5 + Math.random() / 2));
  }

  private hangUp(next: ConnectionState): void {
    clearTimeout(this.retryTimer);
    clearTimeout(this.stableTimer);
    clearTimeout(this.silenceTimer);
    clearInterval(this.heartbeatTimer);
    this.silenceTimer = undefined;
    if (this.socket) {
      this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
      this.socket.close();
      this.socket = null;
    }
    for (const settle of this.waiting.values()) settle({ ok: false, reason: "disconnected" });
    this.enter(next);
  }

  private enter(state: ConnectionState): void {
    if (state === this.state) return;
    this.state = state;
    this.emit("state", state);
  }

  private emit<Name extends keyof Events>(name: Name, event: Events[Name]): void {
    for (const listener of this.listeners.get(name) ?? []) listener(event as never);
  }
}

function labelOf({ signal, subSignal }: Frame): string {
  return signal === "PUBLISH" || signal === "PUB_ACK" ? `${signal} ${subSignal}` : signal;
}
