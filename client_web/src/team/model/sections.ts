import type { Section } from "../sections";
import { modelWords } from "./words";

export const sections: Section[] = [
  {
    path: "/model",
    page: () => import("./ModelPage.vue"),
    title: () => modelWords.value.title,
    role: "admin",
    menu: { group: "bot", order: 26, icon: "chip" },
  },
];
