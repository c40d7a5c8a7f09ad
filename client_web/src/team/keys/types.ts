export const SCOPES = ["ask", "site", "desk", "full", "monitor"] as const;

export type Scope = (typeof SCOPES)[number];

export interface ApiKey {
  id: string;
  name: string;
  scope: Scope;
  ending: string;
  madeBy: string;
  madeAt: number;
  usedAt: number | null;
}

export interface MadeKey {
  key: ApiKey;
  secret: string;
}
