import type { Section } from "../sections";
import { entryWords } from "./entryWords";

export const sections: Section[] = [
  {
    path: "/knowledge/:tab?",
    page: () => import("./KnowledgePage.vue"),
    title: () => entryWords.value.screens.knowledge,
    role: "admin",
    menu: { group: "bot", order: 21, icon: "book" },
  },
  {
    path: "/tester",
    page: () => import("./tester/TesterPage.vue"),
    title: () => entryWords.value.screens.tester,
    role: "admin",
    menu: { group: "bot", order: 23, icon: "search" },
  },
  {
    path: "/learning",
    page: () => import("./learning/LearningPage.vue"),
    title: () => entryWords.value.screens.learning,
    role: "admin",
    menu: { group: "bot", order: 25, icon: "spark" },
  },
];
