/** Each folder beside this file lists its screens in a `sections.ts`. */

import type { Component } from "vue";
import type { IconName } from "../components/base/icons";

export const GROUPS = ["support", "bot", "team", "integrations"] as const;

export interface Section {
  /** As the router reads it. Its part before any parameter is the link in the menu. */
  path: string;
  /** Gets the path's parameters as props. */
  page: () => Promise<Component>;
  title: () => string;
  /** The server enforces it; this only hides the screen. Admins see everything. */
  role: "staff" | "admin";
  /** Left out for a screen that is reached from another. */
  menu?: { group: (typeof GROUPS)[number]; order: number; icon: IconName; count?: () => number };
  /** Mounted on every screen for as long as someone with the role is signed in. */
  companion?: Component;
}

const listed = import.meta.glob<Section[]>("./*/sections.ts", { eager: true, import: "sections" });

export const sections = Object.values(listed)
  .flat()
  .sort((one, other) => (one.menu?.order ?? 0) - (other.menu?.order ?? 0));

export function linkTo({ path }: Section): string {
  return path.replace(/\/:.*/, "");
}
