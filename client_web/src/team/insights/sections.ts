import type { Section } from "../sections";
import { titles } from "./titles";

export const sections: Section[] = [
  {
    path: "/overview",
    page: () => import("./OverviewPage.vue"),
    title: () => titles.value.overview,
    role: "admin",
    menu: { group: "support", order: 12, icon: "chart" },
  },
  {
    path: "/turns",
    page: () => import("./TurnsPage.vue"),
    title: () => titles.value.turns,
    role: "admin",
    menu: { group: "support", order: 16, icon: "list" },
  },
  {
    path: "/turns/:id",
    page: () => import("./TurnPage.vue"),
    title: () => titles.value.trace,
    role: "staff",
  },
  {
    path: "/unanswered",
    page: () => import("./UnansweredPage.vue"),
    title: () => titles.value.unanswered,
    role: "admin",
    menu: { group: "bot", order: 22, icon: "question" },
  },
];
