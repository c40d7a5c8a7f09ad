export type Provider = "claude" | "deepseek" | "qwen" | "openai" | "anthropic" | "none";

export interface Choice {
  provider: Provider;
  address: string;
  model: string;
}

export interface ModelAtHost {
  model: string;
  host: string;
}

export interface ModelState {
  inForce: ModelAtHost | null;
  /** Null while the environment is in charge. */
  choice: (Choice & { hasKey: boolean }) | null;
  environment: ModelAtHost | null;
  backup: ModelAtHost | null;
  pinned: boolean;
  botsWithOwnModel: Record<string, string>;
  presets: Partial<Record<Provider, { addresses: string[]; models: string[] }>>;
}

export type Fault =
  | "key"
  | "denied"
  | "model"
  | "address"
  | "unreachable"
  | "certificate"
  | "quota"
  | "busy"
  | "timeout"
  | "verdict"
  | "other";

export interface TestResult {
  fault: Fault | null;
  detail: string;
  firstTextMs: number | null;
}
