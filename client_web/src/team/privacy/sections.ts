import type { Section } from "../sections";
import { privacyWords } from "./words";

export const sections: Section[] = [
  {
    path: "/privacy/:id?",
    page: () => import("./PrivacyPage.vue"),
    title: () => privacyWords.value.title,
    role: "admin",
    menu: { group: "team", order: 37, icon: "shield" },
  },
];
