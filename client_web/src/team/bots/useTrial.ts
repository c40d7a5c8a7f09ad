import { v4 as uuid } from "uuid";
import { onScopeDispose, reactive } from "vue";
import type { Citation } from "../../protocol/types";
import { send } from "../api";
import { eventsOf } from "../events";
import { problemOf } from "../requests";
import { session } from "../session";

interface Round {
  question: string;
  answer: string;
  citations: Citation[];
  problem: string;
}

type Said = { text: string } | { answer: string; citations: Citation[] };

/** A chat with a bot over HTTP, which leaves no conversation for the desk. */
export function useTrial(bot: string) {
  const trial = reactive({ rounds: [] as Round[], busy: false, ask, startOver });
  let userid = uuid();
  let stop = new AbortController();

  async function ask(question: string): Promise<void> {
    const round = reactive<Round>({ question, answer: "", citations: [], problem: "" });
    const { signal } = stop;
    trial.rounds.push(round);
    trial.busy = true;
    try {
      const body = JSON.stringify({ bot, question, userid });
      const options = { method: "POST", body, signal, headers: { Accept: "text/event-stream" } };
      for await (const said of eventsOf<Said>(
        await send(new URL("stream", session.server.base), options),
      )) {
        if ("text" in said) round.answer += said.text;
        else Object.assign(round, { answer: said.answer, citations: said.citations });
      }
    } catch (error) {
      round.problem = problemOf(error);
    }
    if (!signal.aborted) trial.busy = false;
  }

  function startOver(): void {
    stop.abort();
    stop = new AbortController();
    userid = uuid();
    Object.assign(trial, { rounds: [], busy: false });
  }

  onScopeDispose(() => stop.abort());
  return trial;
}
