import "../oldBrowsers";
import { createApp, type Component } from "vue";
import "../styles/theme.css";
import "../styles/base.css";
import { place } from "../stores/saved";
import { Host } from "./host";
import { Visit } from "./visit";
import WidgetApp from "./WidgetApp.vue";

const query = new URLSearchParams(location.search);
const origin = parent === window ? null : (query.get("host") ?? location.origin);
// The standalone page has a guest of its own, whoever is signed in to the chat page.
place.prefix += "chat-link:";
const visit = new Visit(query.get("bot") || "assistant", origin === null ? null : new Host(origin));

void visit.start();
createApp(WidgetApp as Component, { visit }).mount("#app");
