export interface Customer {
  id: string;
  kind: "guest" | "member" | "userid";
  name: string;
  contacts: string[];
  activeAt: number | null;
}

export const HOLDINGS = [
  "conversations",
  "messages",
  "uploads",
  "handOffs",
  "votes",
  "httpRounds",
  "lessons",
  "groups",
] as const;

export interface CustomerData {
  customer: Customer | null;
  holdings: Record<(typeof HOLDINGS)[number], number>;
  isErasing: boolean;
}

export const EXPIRING = ["conversations", "messages", "votes", "guests"] as const;

export type Expiring = Record<(typeof EXPIRING)[number] | "before" | "openHandOffs", number>;
