import type { Connection, Reply } from "./connection";
import { STATUS } from "./frames";
import type { Conversation, Message } from "./types";

export const LATEST = "0";

/** The `wanted` messages before a uid, newest first. Fewer means that the chat starts there. */
export async function readHistory(
  connection: Connection,
  chat: Conversation,
  before: string,
  wanted: number,
): Promise<Reply<Message[]>> {
  const conversation = { ...chat, type: chat.conversationType };
  const page: Message[] = [];
  // A short reply may have been cut for size. Only an empty one marks the start of the chat.
  while (page.length < wanted) {
    const beforeUid = page.at(-1)?.messageId ?? before;
    const count = wanted - page.length;
    const reply = await connection.request("LRM", { beforeUid, count, conversation });
    // A former member has no history to read.
    if (!reply.ok && reply.status === STATUS.notInGroup) break;
    if (!reply.ok) return reply;
    if (reply.value.messageResponseList.length === 0) break;
    page.push(...reply.value.messageResponseList);
  }
  return { ok: true, value: page };
}
