import { computed, shallowRef } from "vue";
import { attach, type FileProblem, type UploadLimits } from "../files/attachments";
import type { Draft } from "../stores/sending";
import type { Attachment } from "../stores/uploads";
import { sizeLabel } from "../text/content";
import { words } from "../text/words";

/** Adds files to a draft, and says why any of them cannot go. */
export function useAttachments(draft: Draft, limits: () => UploadLimits) {
  const refused = shallowRef<{ name: string; problem: FileProblem }[]>([]);
  let adding = Promise.resolve();

  const problems = computed(() =>
    refused.value.map(({ name, problem }) =>
      words.value.media.problem[problem](name, sizeLabel(limits().maxBytes)),
    ),
  );

  function add(files: File[]): void {
    refused.value = [];
    adding = adding.then(async () => {
      for (const file of files) {
        const outcome = await attach(file, limits());
        if (typeof outcome !== "string") draft.attachments = [...draft.attachments, outcome];
        else refused.value = [...refused.value, { name: file.name, problem: outcome }];
      }
    });
  }

  function remove(attachment: Attachment): void {
    draft.attachments = draft.attachments.filter((other) => other !== attachment);
  }

  return { problems, add, remove, dismissProblems: () => (refused.value = []) };
}
