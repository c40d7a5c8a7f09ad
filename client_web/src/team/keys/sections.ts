import type { Section } from "../sections";
import { keyWords } from "./words";

export const sections: Section[] = [
  {
    path: "/keys",
    page: () => import("./KeysPage.vue"),
    title: () => keyWords.value.title,
    role: "admin",
    menu: { group: "integrations", order: 52, icon: "key" },
  },
];
