import type { Section } from "../sections";
import { widgetWords } from "./words";

export const sections: Section[] = [
  {
    path: "/widget",
    page: () => import("./WidgetScreen.vue"),
    title: () => widgetWords.value.title,
    role: "admin",
    menu: { group: "integrations", order: 50, icon: "chat" },
  },
];
