/** Who is using the page: a guest, a signed-in user, or nobody yet. */

import { shallowRef } from "vue";
import { checkLogin } from "../protocol/connection";
import { HttpError, type PublicConfig, type Server } from "../protocol/http";
import { newClientId } from "../protocol/ids";
import type { Login } from "../protocol/types";
import { Chat } from "./chat";
import { Saved } from "./saved";

export type Problem =
  "unreachable" | "tooManyGuests" | "guestRefused" | "loginRefused" | "loginExpired";

export type Screen =
  | { name: "loading" }
  | { name: "problem"; problem: Problem }
  | { name: "signIn"; problem?: Problem }
  | { name: "chat"; chat: Chat };

export class Account {
  readonly screen = shallowRef<Screen>({ name: "loading" });
  readonly config = shallowRef<PublicConfig | null>(null);

  // Kept apart, so that signing out returns to the same guest.
  private readonly user = new Saved<Login>("user");
  private readonly guest = new Saved<Login>("guest");
  /** A guest was made and has not connected yet. Replacing that one too would be a loop. */
  private guestUnproven = false;

  constructor(private readonly server: Server) {
    this.user.follow((login) => {
      if (login || this.screen.value.name !== "signIn") void this.enter();
    });
    // An operator who adds knowledge in a terminal comes back to a bot that is no longer empty.
    addEventListener("focus", () => void this.refreshConfig());
  }

  /** Enters with the saved login, or as a new guest. Also the way to try again after a problem. */
  async enter(): Promise<void> {
    const loading: Screen = { name: "loading" };
    this.show(loading);
    const next = await this.nextScreen();
    if (this.screen.value === loading) this.show(next);
  }

  askForLogin(): void {
    this.show({ name: "signIn" });
  }

  async signIn(login: Login): Promise<void> {
    const form = this.screen.value;
    const outcome = await checkLogin(this.server.socketUrl, login);
    if (this.screen.value !== form) return;
    if (outcome === "accepted") {
      this.user.write(login);
      this.show(this.chatScreen(login, false));
    } else {
      this.show({ name: "signIn", problem: outcome === "refused" ? "loginRefused" : outcome });
    }
  }

  async signOut(chat: Chat): Promise<void> {
    chat.connection.signOut();
    chat.forget();
    this.user.write(null);
    await this.enter();
  }

  private async nextScreen(): Promise<Screen> {
    try {
      const config = (this.config.value = await this.server.config());
      const user = this.user.read();
      if (user) return this.chatScreen(user, false);
      if (!config.guests) return { name: "signIn" };
      return this.chatScreen(this.guest.read() ?? (await this.createGuest()), true);
    } catch (error) {
      const status = error instanceof HttpError ? error.status : 0;
      if (status === 403) return { name: "signIn" };
      return { name: "problem", problem: status === 429 ? "tooManyGuests" : "unreachable" };
    }
  }

  private async createGuest(): Promise<Login> {
    const created = await this.server.createGuest(newClientId());
    this.guestUnproven = true;
    // Another tab may have made one meanwhile, and tabs must agree.
    const login = this.guest.read() ?? created;
    this.guest.write(login);
    return login;
  }

  private chatScreen(login: Login, isGuest: boolean): Screen {
    const chat = new Chat(this.server.socketUrl, login, isGuest);
    chat.connection.on("connected", () => (this.guestUnproven = false));
    chat.connection.on("state", (state) => {
      if (state === "refused") this.onRefused(chat);
    });
    // The server may come back from a restart with a model key or new knowledge.
    let connections = 0;
    chat.connection.on("connected", () => {
      if (connections++) void this.refreshConfig();
    });
    return { name: "chat", chat };
  }

  private async refreshConfig(): Promise<void> {
    this.config.value = await this.server.config().catch(() => this.config.value);
  }

  private onRefused(chat: Chat): void {
    chat.forget();
    const saved = chat.isGuest ? this.guest : this.user;
    // Another tab may have replaced the login already.
    if (saved.read()?.token === chat.login.token) saved.write(null);
    if (!chat.isGuest) this.show({ name: "signIn", problem: "loginExpired" });
    else if (this.guestUnproven) this.show({ name: "problem", problem: "guestRefused" });
    else void this.enter();
  }

  private show(screen: Screen): void {
    if (this.screen.value.name === "chat") this.screen.value.chat.stop();
    this.screen.value = screen;
    if (screen.name === "chat") screen.chat.start();
  }
}
