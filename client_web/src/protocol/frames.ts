/** The envelope around every request, reply and push. */

export const PING = "PING";
export const PONG = "PONG";

/** The refusals that are told apart from the rest. */
export const STATUS = { notInGroup: 9, alreadyRequested: 16 } as const;

export interface Frame {
  signal: string;
  subSignal: string;
  messageId: number;
  content: unknown;
  /** Set on a refusal, whose `content` may look like an empty result. */
  status?: number;
}

/** Replaces halves of surrogate pairs, on which the server would close the connection. */
export function wellFormed(text: string): string {
  return text.replace(/\p{Surrogate}/gu, "\ufffd");
}

export function encodeFrame(frame: Frame): string {
  return JSON.stringify(frame, (_key, value: unknown) =>
    typeof value === "string" ? wellFormed(value) : value,
  );
}

/** The server's `content` is JSON inside a string, where a client's is plain JSON. */
export function decodeFrame(text: string): Frame {
  const frame = JSON.parse(text) as Frame & { content: string };
  return {
    ...frame,
    content: frame.content === "" ? null : (JSON.parse(frame.content) as unknown),
  };
}
