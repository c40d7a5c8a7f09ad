import type { Component } from "vue";
import type { Section } from "../sections";
import SetupOpener from "./SetupOpener.vue";
import { followTeamLanguage } from "./teamLanguage";
import { setupWords } from "./words";

followTeamLanguage();

export const sections: Section[] = [
  {
    path: "/setup/:step?",
    page: () => import("./SetupPage.vue"),
    title: () => setupWords.value.menu,
    role: "admin",
    menu: { group: "team", order: 39, icon: "check" },
    companion: SetupOpener as Component,
  },
];
