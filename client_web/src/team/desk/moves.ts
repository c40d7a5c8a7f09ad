/** What staff do to a conversation, and why it did not work if a colleague was quicker. */

import { reactive, watch } from "vue";
import { statusOf } from "../../protocol/http";
import { api } from "../api";
import { problemOf } from "../requests";
import { isMine, isWaiting, pathOf } from "./chats";
import { showChange } from "./live";
import type { Transcript } from "./transcript";
import type { ChatName, DeskChat } from "./types";
import { deskWords as say } from "./words";

export type Moves = ReturnType<typeof useMoves>;

export function useMoves(name: ChatName, transcript: Transcript) {
  const moves = reactive({ busy: false, problem: "", make, take });

  async function make(move: "claim" | "take-over" | "transfer" | "release" | "close", body = {}) {
    showChange(await api.post<DeskChat>(`${pathOf(name)}/${move}`, body));
    moves.problem = "";
  }

  /** Claims it, or takes it from the bot. */
  async function take(): Promise<void> {
    if (moves.busy || !transcript.data) return;
    Object.assign(moves, { busy: true, problem: "" });
    try {
      await make(isWaiting(transcript.data.chat) ? "claim" : "take-over");
      await transcript.reload();
    } catch (error) {
      await transcript.reload();
      moves.problem = whyNotTaken(error);
    }
    moves.busy = false;
  }

  function whyNotTaken(error: unknown): string {
    const chat = transcript.data?.chat;
    if (chat && isMine(chat)) return ""; // Only the reply was lost.
    if (statusOf(error) !== 409) return problemOf(error);
    const winner = chat?.state === "with_person" && chat.staff;
    return winner ? say.value.lostRace(winner.name) : say.value.movedOn;
  }

  watch(
    () => transcript.data?.chat.staff?.id,
    () => (moves.problem = ""),
    { flush: "sync" },
  );
  return moves;
}

export function explainMove({ status }: { status: number }): string | undefined {
  return status === 409 || status === 403 ? say.value.movedOn : undefined;
}
