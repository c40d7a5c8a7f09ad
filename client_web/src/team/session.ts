/** Who is signed in. The login is the chat page's, so one sign-in serves both. */

import { computed, shallowRef } from "vue";
import { bearer, checked, Server, statusOf } from "../protocol/http";
import type { Login } from "../protocol/types";
import { ChatStorage } from "../stores/chatStorage";
import { Saved } from "../stores/saved";

export interface Me extends Login {
  displayName: string;
  role: "admin" | "staff" | "member";
}

class Session {
  readonly server = new Server(new URL(".", location.href));
  readonly state = shallowRef<"loading" | "unreachable" | "signedOut" | "signedIn">("loading");
  readonly me = shallowRef<Me | null>(null);
  readonly isAdmin = computed(() => this.me.value?.role === "admin");
  private readonly saved = new Saved<Login>("user");

  constructor() {
    this.saved.follow(() => void this.enter());
  }

  async enter(): Promise<void> {
    const login = this.saved.read();
    if (!login) {
      this.forget();
      return;
    }
    try {
      const response = await checked(await this.askAbout(login, "GET"));
      this.me.value = { ...((await response.json()) as Me), token: login.token };
      this.state.value = "signedIn";
    } catch (error) {
      if (statusOf(error) === 401) this.forget();
      else this.state.value = "unreachable";
    }
  }

  async signIn(login: Login): Promise<void> {
    this.saved.write(login);
    await this.enter();
  }

  async signOut(): Promise<void> {
    const login = this.saved.read();
    if (login) await this.askAbout(login, "DELETE").catch(() => null);
    this.forget();
  }

  private forget(): void {
    const login = this.saved.read() ?? this.me.value;
    if (login) new ChatStorage(login.userId, false).clear();
    this.saved.write(null);
    // Screens keep what they loaded in their modules, which the next user must not find.
    if (this.me.value) location.reload();
    else this.state.value = "signedOut";
  }

  private askAbout(login: Login, method: string): Promise<Response> {
    return fetch(new URL("api/me", this.server.base), { method, headers: bearer(login.token) });
  }
}

export const session = new Session();
