/** One person's stay in the widget: in a host's frame, or on the standalone page. */

import { useDocumentVisibility } from "@vueuse/core";
import { computed, shallowRef, watch } from "vue";
import { wellFormed } from "../protocol/frames";
import { HttpError, Server, statusOf } from "../protocol/http";
import { webAddress } from "../protocol/media";
import { MAX_NAME_LENGTH, singleChat, type Login } from "../protocol/types";
import { Account } from "../stores/account";
import type { Chat } from "../stores/chat";
import { Saved } from "../stores/saved";
import type { Host } from "./host";
import { CHATTED, type HostState, type SignedIn } from "./messages";

const MAX_PAGE_LENGTH = 2000;
const MAX_TITLE_LENGTH = 200;

export type Problem = "unavailable" | "signedOut" | "unreachable" | "tooManyGuests";

export class Visit {
  /** Null until the host, or for the standalone page the server, has said. */
  readonly state = shallowRef<HostState | null>(null);
  readonly chat = computed(() => {
    const screen = this.account.screen.value;
    return screen.name === "chat" ? screen.chat : null;
  });
  readonly problem = computed((): Problem | null => {
    const screen = this.account.screen.value;
    if (screen.name === "signIn") return screen.revoked ? "signedOut" : "unavailable";
    if (screen.name !== "problem") return this.refusal.value;
    return screen.problem === "guestRefused" ? "unavailable" : screen.problem;
  });

  private readonly server = new Server(new URL(".", location.href));
  private readonly account = new Account(this.server);
  private readonly refusal = shallowRef<Problem | null>(null);
  private readonly path: string;

  constructor(
    readonly bot: string,
    readonly host: Host | null,
  ) {
    this.path = `api/public/widgets/${encodeURIComponent(bot)}`;
    const visibility = useDocumentVisibility();
    const inView = computed(() => visibility.value === "visible" && !!this.state.value?.open);
    watch([this.chat, inView], ([chat]) => chat?.watch(inView.value ? singleChat(bot) : null));

    const report = () => {
      if (this.chat.value && inView.value) void this.report(this.chat.value);
    };
    watch([this.chat, inView, () => JSON.stringify(this.claims())], report);
    // Another window may have reported its own page since.
    addEventListener("focus", report);

    const summary = computed(() => this.chat.value?.conversations.get(bot));
    watch(
      () => summary.value?.unread.length ?? 0,
      (count) => host?.tell({ type: "unread", count }),
    );
    watch(
      () => summary.value?.last?.timestamp,
      (time) => time && host?.tell({ type: "store", key: CHATTED, value: String(time) }),
    );
  }

  async start(): Promise<void> {
    this.host?.listen(
      (state) => (this.state.value = state),
      (user) => (user ? void this.enterAs(user) : this.enterAsGuest()),
    );
    if (this.host) return;
    try {
      const look = await this.server.get<{ colour: string; language: string }>(this.path);
      const page = `${this.server.base.href}chat?bot=${this.bot}`;
      this.state.value = { ...look, page, open: true, guests: true };
      this.enterAsGuest();
    } catch (error) {
      this.refusal.value = statusOf(error) === 404 ? "unavailable" : "unreachable";
    }
  }

  restart(): void {
    if (this.host) this.host.tell({ type: "restart" });
    else location.reload();
  }

  /** Nobody is made a guest before they open the chat. */
  private enterAsGuest(): void {
    const enter = () => void this.account.enter();
    if (!this.state.value?.guests) this.refusal.value = "unavailable";
    else if (this.state.value.open || new Saved("guest").read()) enter();
    else watch(() => this.state.value?.open, enter, { once: true });
  }

  private async enterAs({ userId, token }: SignedIn): Promise<void> {
    try {
      type Checked = Omit<Login, "token"> & { confined: boolean };
      const login = await this.server.post<Checked>(`${this.path}/sessions`, { token });
      if (login.userId !== userId) throw new HttpError(403, "That token is another user's.");
      if (!login.confined) {
        const route = `/api/widgets/${this.bot}/logins`;
        console.warn(`Feida: this token opens all of the user's chats. Get one from ${route}.`);
      }
      await this.account.signIn({ userId, clientId: login.clientId, token });
      // The host may have a newer token. If not, the next frame stops at the check above.
      let hasConnected = false;
      this.chat.value?.connection.on("connected", () => (hasConnected = true));
      watch(this.problem, () => hasConnected && this.restart(), { once: true });
    } catch (error) {
      const status = statusOf(error);
      if (error instanceof HttpError) console.error(`Feida: ${error.message}`);
      if (status === 0 || status >= 500) this.refusal.value = "unreachable";
      else this.refusal.value = status === 404 ? "unavailable" : "signedOut";
    }
  }

  private claims() {
    const { name, page, title } = this.state.value ?? {};
    const address = webAddress(page)?.href ?? "";
    return {
      name: cut(name, MAX_NAME_LENGTH),
      page: address.length > MAX_PAGE_LENGTH ? "" : address,
      title: cut(title, MAX_TITLE_LENGTH),
    };
  }

  /** If it fails, the next change or focus tries again. */
  private async report({ login }: Chat): Promise<void> {
    const visit = { ...this.claims(), token: login.token };
    await this.server.post(`${this.path}/visits`, visit).catch(() => null);
  }
}

/** A host's script can pass anything. */
function cut(text: unknown, length: number): string {
  return typeof text === "string" ? wellFormed(text.slice(0, length)) : "";
}
