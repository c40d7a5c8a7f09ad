export interface Look {
  colour: string;
  language: "auto" | "en" | "zh";
}

export interface WidgetSettings extends Look {
  origins: string[];
}

export interface WidgetView {
  settings: WidgetSettings;
  script: string;
  link: string;
  /** Whether the server admits guests. */
  guests: boolean;
  published: boolean;
}

export interface Visitor {
  verified: { name: string; fields: Record<string, string> } | null;
  unverified: { name: string; page: string; title: string };
  seenAt: number;
}
