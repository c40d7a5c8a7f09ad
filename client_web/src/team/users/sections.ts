import type { Section } from "../sections";
import { userWords } from "./words";

export const sections: Section[] = [
  {
    path: "/users",
    page: () => import("./UsersPage.vue"),
    title: () => userWords.value.title,
    role: "admin",
    menu: { group: "team", order: 30, icon: "group" },
  },
];
