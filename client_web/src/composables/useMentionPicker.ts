import { computed, nextTick, ref, watch, type Ref } from "vue";
import { matches, type Peer } from "../stores/peers";
import type { Draft } from "../stores/sending";
import { EVERYONE, mentionAt } from "../text/mentions";
import { words } from "../text/words";

const MAX_CHOICES = 8;

/** A member, or everyone. */
export type Choice = Peer | "all";

/** The list that opens on typing @. `members` is null outside groups. */
export function useMentionPicker(
  input: Readonly<Ref<HTMLTextAreaElement | null>>,
  draft: Draft,
  members: () => Peer[] | null,
) {
  const typed = ref<ReturnType<typeof mentionAt>>(null);
  const dismissedAt = ref<number | null>(null);
  const active = ref(0);

  const choices = computed((): Choice[] => {
    if (!typed.value || typed.value.start === dismissedAt.value) return [];
    const { query } = typed.value;
    const people = members();
    if (!people) return [];
    const found = people.filter((peer) => matches(peer, query));
    const everyone = EVERYONE.some((word) => word.startsWith(query.toLowerCase()));
    // Last, so that a hasty Enter does not notify everyone, unless it is spelt out.
    const choices: Choice[] = found.slice(0, MAX_CHOICES - Number(everyone));
    if (EVERYONE.includes(query)) return ["all", ...choices];
    return everyone ? [...choices, "all"] : choices;
  });
  watch([() => typed.value?.query, () => choices.value.length], () => (active.value = 0));

  /** Call when the text or the caret may have moved. Text still being composed is not looked at. */
  function follow(event?: Event): void {
    if (!input.value || (event && "isComposing" in event && event.isComposing)) return;
    typed.value = mentionAt(input.value.value, input.value.selectionStart);
    if (!typed.value) dismissedAt.value = null;
  }

  async function pick(choice: Choice): Promise<void> {
    if (!typed.value || !input.value) return;
    const name = choice === "all" ? words.value.mentions.all : choice.publicName;
    const before = `${input.value.value.slice(0, typed.value.start)}@${name} `;
    const after = input.value.value.slice(input.value.selectionStart);
    typed.value = null;
    // Leaving the box ends a composition, during which Vue would not write to it.
    input.value.blur();
    draft.text = before + after;
    if (choice !== "all") draft.picked = [...draft.picked, choice.id];
    await nextTick();
    input.value.focus();
    input.value.setSelectionRange(before.length, before.length);
  }

  /** Returns whether the list took the key. */
  function onKey({ key, shiftKey }: KeyboardEvent): boolean {
    const choice = choices.value[active.value];
    const count = choices.value.length;
    if (!choice || shiftKey) return false;
    if (key === "ArrowDown") active.value = (active.value + 1) % count;
    else if (key === "ArrowUp") active.value = (active.value + count - 1) % count;
    else if (key === "Enter" || key === "Tab") void pick(choice);
    else if (key === "Escape") dismissedAt.value = typed.value?.start ?? null;
    else return false;
    return true;
  }

  return { choices, active, follow, pick, onKey, close: () => (typed.value = null) };
}
