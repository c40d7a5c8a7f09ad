import type { Component } from "vue";
import type { Section } from "../sections";
import DeskCompanion from "./DeskCompanion.vue";
import { live } from "./live";
import { deskWords as say } from "./words";

export const sections: Section[] = [
  {
    path: "/desk/:bot?/:customer?",
    page: () => import("./DeskPage.vue"),
    title: () => say.value.title,
    role: "staff",
    menu: { group: "support", order: 10, icon: "inbox", count: () => live.attention },
    companion: DeskCompanion as Component,
  },
  {
    path: "/replies",
    page: () => import("./RepliesPage.vue"),
    title: () => say.value.canned.title,
    role: "staff",
    menu: { group: "support", order: 15, icon: "bolt" },
  },
  {
    path: "/hours",
    page: () => import("./RulesPage.vue"),
    title: () => say.value.rulesTitle,
    role: "admin",
    menu: { group: "team", order: 35, icon: "clock" },
  },
];
