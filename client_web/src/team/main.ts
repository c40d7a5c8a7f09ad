import { createApp, type Component } from "vue";
import "../styles/theme.css";
import "../styles/base.css";
import "./team.css";
import { router } from "./router";
import { session } from "./session";
import TeamApp from "./TeamApp.vue";

void session.enter();
createApp(TeamApp as Component)
  .use(router)
  .mount("#app");
