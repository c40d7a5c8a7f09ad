/** Every screen of the desk and the console, in the menu's groups and order. */

import type { Component } from "vue";
import type { IconName } from "../components/base/icons";
import type { Localised } from "../protocol/http";
import { session } from "./session";

export interface Screen {
  /** As the router reads it. Its part before any parameter is the link in the menu. */
  path: string;
  /** Gets the path's parameters as props. */
  page: () => Promise<Component>;
  /** Here, so that the rest of a screen's words load only with it. */
  title: Localised<string>;
  /** Left out for a screen that is reached from another, and not from the menu. */
  icon?: IconName;
  forStaff?: boolean;
}

export type Group = "support" | "bot" | "team" | "integrations";

export const SCREENS: Record<Group, Screen[]> = {
  support: [
    {
      path: "/desk/:bot?/:customer?",
      page: () => import("./desk/DeskPage.vue"),
      title: { en: "Desk", zh: "工作台" },
      icon: "inbox",
      forStaff: true,
    },
    {
      path: "/overview",
      page: () => import("./insights/OverviewPage.vue"),
      title: { en: "Overview", zh: "概览" },
      icon: "chart",
    },
    {
      path: "/replies",
      page: () => import("./desk/RepliesPage.vue"),
      title: { en: "Canned replies", zh: "快捷回复" },
      icon: "bolt",
      forStaff: true,
    },
    {
      path: "/turns",
      page: () => import("./insights/TurnsPage.vue"),
      title: { en: "Question log", zh: "提问记录" },
      icon: "list",
    },
    {
      path: "/turns/:id",
      page: () => import("./insights/TurnPage.vue"),
      title: { en: "Trace", zh: "作答过程" },
      forStaff: true,
    },
  ],
  bot: [
    {
      path: "/bots/:id?",
      page: () => import("./bots/BotsPage.vue"),
      title: { en: "Bots", zh: "机器人" },
      icon: "bot",
    },
    {
      path: "/knowledge/:tab?",
      page: () => import("./knowledge/KnowledgePage.vue"),
      title: { en: "Knowledge", zh: "知识库" },
      icon: "book",
    },
    {
      path: "/unanswered",
      page: () => import("./insights/UnansweredPage.vue"),
      title: { en: "Unanswered", zh: "未解答问题" },
      icon: "question",
    },
    {
      path: "/tester",
      page: () => import("./knowledge/tester/TesterPage.vue"),
      title: { en: "Search tester", zh: "检索测试" },
      icon: "search",
    },
    {
      path: "/words",
      page: () => import("./bots/WordsPage.vue"),
      title: { en: "Sensitive words", zh: "敏感词" },
      icon: "remove",
    },
    {
      path: "/learning",
      page: () => import("./knowledge/learning/LearningPage.vue"),
      title: { en: "Learning", zh: "学习记录" },
      icon: "spark",
    },
    {
      path: "/model",
      page: () => import("./model/ModelPage.vue"),
      title: { en: "Model", zh: "模型" },
      icon: "chip",
    },
  ],
  team: [
    {
      path: "/users",
      page: () => import("./users/UsersPage.vue"),
      title: { en: "Users", zh: "用户" },
      icon: "group",
    },
    {
      path: "/hours",
      page: () => import("./desk/RulesPage.vue"),
      title: { en: "Hours and hand-off", zh: "工作时间与转人工" },
      icon: "clock",
    },
    {
      path: "/privacy/:id?",
      page: () => import("./privacy/PrivacyPage.vue"),
      title: { en: "Privacy", zh: "隐私" },
      icon: "shield",
    },
    {
      path: "/audit",
      page: () => import("./audit/AuditPage.vue"),
      title: { en: "Audit log", zh: "审计日志" },
      icon: "file",
    },
    {
      path: "/setup/:step?",
      page: () => import("./setup/SetupPage.vue"),
      title: { en: "Setup", zh: "设置向导" },
      icon: "check",
    },
  ],
  integrations: [
    {
      path: "/widget",
      page: () => import("./widget/WidgetScreen.vue"),
      title: { en: "Widget", zh: "网站挂件" },
      icon: "chat",
    },
    {
      path: "/webhooks/:id?",
      page: () => import("./webhooks/WebhooksPage.vue"),
      title: { en: "Webhooks", zh: "Webhook" },
      icon: "link",
    },
    {
      path: "/keys",
      page: () => import("./keys/KeysPage.vue"),
      title: { en: "API keys", zh: "API 密钥" },
      icon: "key",
    },
  ],
};

/** The server enforces it; this only hides the screen. */
export function isAllowed({ forStaff = false }: Screen): boolean {
  return forStaff || session.isAdmin.value;
}
