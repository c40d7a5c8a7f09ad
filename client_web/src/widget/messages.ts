/** What the loader, in the host's page, and the frame tell each other. */

/** Marks a key that lasts for one tab. */
export const TAB = "tab:";
/** When this browser last had a message. With a recent one, the frame loads unasked. */
export const CHATTED = "chatted";

export interface SignedIn {
  userId: string;
  token: string;
}

/** What the host's page says. None of it is verified. */
export interface Details {
  name?: string;
  page?: string;
  title?: string;
  language?: string;
  theme?: string;
}

export interface HostState extends Details {
  open: boolean;
  colour: string;
  /** Whether a guest may talk to this bot. */
  guests: boolean;
}

export type ToFrame =
  /** Once, after the first `state`. A frame serves one person, and is replaced for the next. */
  | { type: "start"; user?: SignedIn; saved: Record<string, string> }
  | ({ type: "state" } & HostState)
  /** Another tab changed it. */
  | { type: "stored"; key: string; value: string | null };

export type FromFrame =
  | { type: "ready" | "close" | "restart" }
  | { type: "unread"; count: number }
  | { type: "store"; key: string; value: string | null };
