/** Who is using the page: a guest, a signed-in user, or nobody yet. */

import { shallowRef } from "vue";
import { statusOf, type PublicConfig, type Server } from "../protocol/http";
import type { Login } from "../protocol/types";
import { Chat } from "./chat";
import { ChatStorage } from "./chatStorage";
import { Saved } from "./saved";

export type Problem = "unreachable" | "tooManyGuests" | "guestRefused";

export type Screen =
  | { name: "loading" }
  | { name: "problem"; problem: Problem }
  | { name: "signIn"; revoked?: boolean }
  | { name: "link"; link: string; userId: string | null }
  | { name: "linkDead" }
  | { name: "chat"; chat: Chat };

export class Account {
  readonly screen = shallowRef<Screen>({ name: "loading" });
  readonly config = shallowRef<PublicConfig | null>(null);

  // Kept apart, so that signing out returns to the same guest.
  private readonly user = new Saved<Login>("user");
  private readonly guest = new Saved<Login>("guest");
  /** A guest was made and has not connected yet. Replacing that one too would be a loop. */
  private guestUnproven = false;
  /** The secret of a one-time link that has been opened and not yet used. */
  private link: string | null = null;
  private configRequests = 0;

  constructor(readonly server: Server) {
    this.user.follow((login) => {
      if (this.link === null && (login || this.screen.value.name !== "signIn")) void this.enter();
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

  async openLink(link: string): Promise<void> {
    this.link = link;
    await this.enter();
  }

  askForLogin(): void {
    this.link = null;
    this.show({ name: "signIn" });
  }

  async signIn(login: Login): Promise<void> {
    const replaced = this.user.read();
    if (replaced) new ChatStorage(replaced.userId, false).clear();
    this.link = null;
    this.user.write(login);
    await this.enter();
  }

  async signOut(chat: Chat): Promise<void> {
    chat.connection.signOut();
    chat.forget();
    this.user.write(null);
    await this.enter();
  }

  private async nextScreen(): Promise<Screen> {
    try {
      const config = (this.config.value = await this.server.config(this.user.read()));
      const { link } = this;
      if (link !== null) return { name: "link", link, ...(await this.server.checkLink(link)) };
      const user = this.user.read();
      if (user) return this.chatScreen(user, false, config);
      if (!config.guests) return { name: "signIn" };
      return this.chatScreen(this.guest.read() ?? (await this.createGuest()), true, config);
    } catch (error) {
      return this.screenAfter(statusOf(error));
    }
  }

  private screenAfter(status: number): Screen {
    if (this.link === null) {
      if (status === 403) return { name: "signIn" };
      if (status === 429) return { name: "problem", problem: "tooManyGuests" };
    } else if (status === 400 || status === 404) {
      this.link = null;
      return { name: "linkDead" };
    }
    return { name: "problem", problem: "unreachable" };
  }

  private async createGuest(): Promise<Login> {
    const created = await this.server.createGuest();
    this.guestUnproven = true;
    // Another tab may have made one meanwhile, and tabs must agree.
    const login = this.guest.read() ?? created;
    this.guest.write(login);
    return login;
  }

  private chatScreen(login: Login, isGuest: boolean, config: PublicConfig): Screen {
    const chat = new Chat(this.server, login, isGuest, () => this.config.value ?? config);
    chat.connection.on("connected", () => (this.guestUnproven = false));
    chat.connection.on("state", (state) => {
      if (state === "refused") this.onRefused(chat);
    });
    // The server may come back from a restart with a model key or new knowledge.
    let connections = 0;
    chat.connection.on("connected", () => {
      if (connections++) void this.refreshConfig();
    });
    // Bots are listed among friends, so this is also the notice that one has changed.
    chat.connection.on("FN", () => void this.refreshConfig());
    return { name: "chat", chat };
  }

  private async refreshConfig(): Promise<void> {
    const [request, screen] = [++this.configRequests, this.screen.value];
    const config = await this.server.config(this.user.read()).catch(() => null);
    const isLatest = request === this.configRequests && screen === this.screen.value;
    if (config && isLatest) this.config.value = config;
  }

  private onRefused(chat: Chat): void {
    chat.forget();
    const saved = chat.isGuest ? this.guest : this.user;
    // Another tab may have replaced the login already.
    if (saved.read()?.token === chat.login.token) saved.write(null);
    if (!chat.isGuest) this.show({ name: "signIn", revoked: true });
    else if (this.guestUnproven) this.show({ name: "problem", problem: "guestRefused" });
    else void this.enter();
  }

  private show(screen: Screen): void {
    if (this.screen.value.name === "chat") this.screen.value.chat.stop();
    this.screen.value = screen;
    if (screen.name === "chat") screen.chat.start();
  }
}
