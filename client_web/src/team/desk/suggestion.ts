/** A reply that the bot suggests. It goes into the text box, and no further. */

import { ref } from "vue";
import { textContent } from "../../protocol/content";
import type { Citation } from "../../protocol/types";
import { cutTo } from "../../text/content";
import { api } from "../api";
import { useTask } from "../requests";
import { pathOf } from "./chats";
import { withoutSourceLine } from "./labels";
import { draftOf } from "./outbox";
import type { ChatName } from "./types";
import { deskWords as say } from "./words";

interface Suggested {
  question: string;
  text: string;
  path: string;
  citations: Citation[];
}

export function useSuggestion(name: ChatName) {
  const task = useTask(({ status }) => (status === 429 ? say.value.suggest.tooMany : undefined));
  const remark = ref("");

  async function ask(): Promise<void> {
    remark.value = "";
    const { question, text, path, citations } = await api.post<Suggested>(`${pathOf(name)}/draft`);
    const { suggest } = say.value;
    if (text) {
      const draft = draftOf(name, "reply");
      const suggested = withoutSourceLine(textContent(text), citations).searchableContent;
      // What was typed meanwhile stays.
      if (!draft.text.includes(suggested)) {
        draft.text = [draft.text.trimEnd(), suggested].filter(Boolean).join("\n\n");
      }
      remark.value = suggest.drafted(citations[0]?.title ?? "");
    } else if (path === "failed" || path === "busy") {
      remark.value = suggest.failed;
    } else {
      remark.value = question ? suggest.noAnswer(cutTo(question, 60)) : suggest.noQuestion;
    }
  }

  return { task, remark, ask: () => task.run(ask) };
}
