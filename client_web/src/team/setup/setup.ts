export const STEPS = ["language", "model", "knowledge", "staff", "widget", "ready"] as const;
export type Step = (typeof STEPS)[number];
export type Language = "en" | "zh";

export interface SetupState {
  step: Step | null;
  language: Language | null;
  due: boolean;
  hasModel: boolean;
  hasKnowledge: boolean;
}

/** A step that holds a form saves it on Continue. False keeps the walk on that step. */
export interface Committing {
  commit?: () => Promise<boolean>;
}
