/** The routes a visitor may call before having a login. */

import { v4 as uuid } from "uuid";
import type { Login } from "./types";

const TIMEOUT_MS = 15_000;

export interface Localised<T> {
  en: T;
  zh: T;
}

export interface Bot {
  id: string;
  name: Localised<string>;
  greeting: Localised<string>;
  /** The bot has no knowledge yet. */
  empty: boolean;
  suggestions: Localised<string[]>;
}

export interface PublicConfig {
  /** `knowledge` means there is no model key, so answers are quoted from the knowledge. */
  mode: "model" | "knowledge";
  guests: boolean;
  /** A first sign-in by code creates the account. */
  signUp: boolean;
  maxUploadBytes: number;
  maxGuestUploadBytes: number;
  /** Empty if there is no bot to talk to. */
  defaultBot: string;
  bots: Bot[];
  role: "admin" | "staff" | "member" | "guest";
}

export interface LinkUse {
  link: string;
  password: string;
  /** Given, like `displayName`, only where the link creates the admin. */
  userId?: string;
  displayName?: string;
}

type Granted = Omit<Login, "clientId">;

export class HttpError extends Error {
  constructor(
    readonly status: number,
    /** The server's own words, if any. */
    message: string,
  ) {
    super(message);
  }
}

/** 0 if the server was not reached. */
export function statusOf(error: unknown): number {
  return error instanceof HttpError ? error.status : 0;
}

export class Server {
  /** `base` ends in a slash and includes any path prefix. */
  constructor(readonly base: URL) {}

  get socketUrl(): string {
    return new URL("ws", this.base).href.replace(/^http/, "ws");
  }

  /** A member's login adds the bots that are not published. */
  config(login: Login | null): Promise<PublicConfig> {
    const headers = login ? bearer(login.token) : {};
    return this.call("api/public/config", { cache: "no-store", headers });
  }

  createGuest(): Promise<Login> {
    return asNewDevice((clientId) => this.post("api/public/guests", { clientId }));
  }

  signInWithPassword(account: string, password: string): Promise<Login> {
    return asNewDevice((clientId) =>
      this.post("api/public/sessions", { account, password, clientId }),
    );
  }

  async signInWithToken(token: string): Promise<Login> {
    const { userId, clientId } = await this.call<Login>("api/me", { headers: bearer(token) });
    return { userId, clientId, token };
  }

  async sendCode(account: string): Promise<void> {
    await this.postCoded("send_code", { mobile: account });
  }

  signInWithCode(account: string, code: string): Promise<Login> {
    return asNewDevice((clientId) => this.postCoded("login", { mobile: account, code, clientId }));
  }

  /** `userId` is null if the link creates the admin. */
  checkLink(link: string): Promise<{ userId: string | null }> {
    return this.post("api/public/links/check", { link });
  }

  useLink(use: LinkUse): Promise<Login> {
    return asNewDevice((clientId) => this.post("api/public/links/use", { ...use, clientId }));
  }

  get<T>(path: string): Promise<T> {
    return this.call(path, {});
  }

  post<T>(path: string, body: object): Promise<T> {
    const headers = { "Content-Type": "application/json" };
    return this.call(path, { method: "POST", headers, body: JSON.stringify(body) });
  }

  /** FshareIM's routes answer 200 even when they refuse, and put the status in `code`. */
  private async postCoded<T>(path: string, body: object): Promise<T> {
    const reply = await this.post<{ code: number; message: string; result: T }>(path, body);
    if (reply.code !== 0) throw new HttpError(reply.code, reply.message);
    return reply.result;
  }

  private async call<T>(path: string, options: RequestInit): Promise<T> {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const response = await checked(await fetch(new URL(path, this.base), { ...options, signal }));
    return (await response.json()) as T;
  }
}

/** Throws an HttpError unless the status is a success. */
export async function checked(response: Response): Promise<Response> {
  if (response.ok) return response;
  // A proxy's error page is not JSON.
  const { error = "" } = (await response.json().catch(() => ({}))) as { error?: string };
  throw new HttpError(response.status, error);
}

export function bearer(token: string): Record<string, string> {
  return { Authorization: `Bearer ${token}` };
}

async function asNewDevice(ask: (clientId: string) => Promise<Granted>): Promise<Login> {
  const clientId = uuid();
  const { userId, token } = await ask(clientId);
  return { userId, clientId, token };
}
