import type { Section } from "../sections";
import { botWords } from "./words";

export const sections: Section[] = [
  {
    path: "/bots/:id?",
    page: () => import("./BotsPage.vue"),
    title: () => botWords.value.bots,
    role: "admin",
    menu: { group: "bot", order: 20, icon: "bot" },
  },
  {
    path: "/words",
    page: () => import("./WordsPage.vue"),
    title: () => botWords.value.sensitive.title,
    role: "admin",
    menu: { group: "bot", order: 24, icon: "remove" },
  },
];
