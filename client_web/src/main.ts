import "./oldBrowsers";
import { createApp, type Component } from "vue";
import "./styles/theme.css";
import "./styles/base.css";
import App from "./App.vue";
import { Server } from "./protocol/http";
import { Account } from "./stores/account";

const account = new Account(new Server(new URL(".", location.href)));

/** Takes a one-time link's secret out of the address bar and this entry of the history. */
function openLink(): boolean {
  const link = new URLSearchParams(location.hash.slice(1)).get("link");
  if (link === null) return false;
  history.replaceState(null, "", location.pathname + location.search);
  void account.openLink(link);
  return true;
}

addEventListener("hashchange", openLink);
if (!openLink()) void account.enter();
createApp(App as Component, { account }).mount("#app");
