/** The routes a visitor may call before having a login. */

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
  defaultBot: string;
  bots: Bot[];
}

export class HttpError extends Error {
  constructor(readonly status: number) {
    super(`The server answered with status ${status}`);
  }
}

export class Server {
  /** `base` ends in a slash and includes any path prefix. */
  constructor(readonly base: URL) {}

  get socketUrl(): string {
    return new URL("ws", this.base).href.replace(/^http/, "ws");
  }

  config(): Promise<PublicConfig> {
    return this.call("api/public/config", { cache: "no-store" });
  }

  async createGuest(clientId: string): Promise<Login> {
    const { userId, token } = await this.call<Omit<Login, "clientId">>("api/public/guests", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ clientId }),
    });
    return { userId, clientId, token };
  }

  private async call<T>(path: string, options: RequestInit): Promise<T> {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const response = await fetch(new URL(path, this.base), { ...options, signal });
    if (!response.ok) throw new HttpError(response.status);
    return (await response.json()) as T;
  }
}
