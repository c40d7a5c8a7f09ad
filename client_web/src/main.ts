import { createApp, type Component } from "vue";
import "./styles/theme.css";
import "./styles/base.css";
import App from "./App.vue";
import { Server } from "./protocol/http";
import { Account } from "./stores/account";

const account = new Account(new Server(new URL(".", location.href)));
void account.enter();
createApp(App as Component, { account }).mount("#app");
