import type { Section } from "../sections";
import { hookWords } from "./words";

export const sections: Section[] = [
  {
    path: "/webhooks/:id?",
    page: () => import("./WebhooksPage.vue"),
    title: () => hookWords.value.title,
    role: "admin",
    menu: { group: "integrations", order: 51, icon: "link" },
  },
];
