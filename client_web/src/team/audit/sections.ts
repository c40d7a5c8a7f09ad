import type { Section } from "../sections";
import { auditWords } from "./words";

export const sections: Section[] = [
  {
    path: "/audit",
    page: () => import("./AuditPage.vue"),
    title: () => auditWords.value.title,
    role: "admin",
    menu: { group: "team", order: 38, icon: "file" },
  },
];
