/** The team's canned replies, and the picker that "/" opens in the text box. */

import { computed, reactive, ref, shallowRef, watch } from "vue";
import type { Draft } from "../../stores/sending";
import { api } from "../api";
import { session } from "../session";
import type { CannedReply, DeskChat } from "./types";

const SHOWN = 30;
/** With a Chinese input method, the slash key types "、". */
const TRIGGER = /(?:^、|(?<=^|\s)[/／])(\S{0,40})$/;

export async function loadReplies(): Promise<CannedReply[]> {
  return (await api.get<{ replies: CannedReply[] }>("desk/replies")).replies;
}

/** Those whose shortcut starts so come first. */
export function matching(replies: CannedReply[], typed: string): CannedReply[] {
  const wanted = typed.toLowerCase();
  const rank = ({ shortcut, text }: CannedReply) =>
    [
      shortcut.startsWith(wanted),
      shortcut.includes(wanted),
      text.toLowerCase().includes(wanted),
    ].indexOf(true);
  return replies.filter((reply) => rank(reply) >= 0).sort((a, b) => rank(a) - rank(b));
}

function filledIn(text: string, { customer }: DeskChat): string {
  // A guest's name is one that the server made up.
  const names = {
    customer: customer.isGuest ? (/\p{Script=Han}/u.test(text) ? "亲" : "there") : customer.name,
    me: session.me.value?.displayName ?? "",
  };
  return text.replace(/\{(customer|me)\}/g, (_, name: keyof typeof names) => names[name]);
}

export function useCannedPicker(draft: Draft, chat: () => DeskChat) {
  const replies = shallowRef<CannedReply[] | null>(null);
  const hasFailed = ref(false);
  const active = ref(0);
  const isDismissed = ref(false);
  const trigger = computed(() => TRIGGER.exec(draft.text));
  const isOpen = computed(() => !!trigger.value && !isDismissed.value);
  const choices = computed(() =>
    isOpen.value ? matching(replies.value ?? [], trigger.value?.[1] ?? "").slice(0, SHOWN) : [],
  );

  watch(trigger, (now) => {
    active.value = 0;
    if (!now) isDismissed.value = false;
  });
  // Each time, as a colleague may have changed them.
  watch(
    isOpen,
    async () => {
      if (!isOpen.value) return;
      const found = await loadReplies().catch(() => null);
      hasFailed.value = !found;
      replies.value = found ?? replies.value;
    },
    { immediate: true },
  );

  function open(): void {
    isDismissed.value = false;
    if (!trigger.value) draft.text += /\S$/.test(draft.text) ? " /" : "/";
  }

  function pick(reply: CannedReply): void {
    draft.text = draft.text.slice(0, trigger.value?.index) + filledIn(reply.text, chat());
    isDismissed.value = !!trigger.value;
  }

  /** Whether the key was the picker's. */
  function onKey({ key, shiftKey }: KeyboardEvent): boolean {
    if (!isOpen.value || shiftKey) return false;
    const { length } = choices.value;
    const chosen = choices.value[active.value];
    if (key === "Escape") isDismissed.value = true;
    else if (chosen && (key === "Enter" || key === "Tab")) pick(chosen);
    else if (chosen && key === "ArrowDown") active.value = (active.value + 1) % length;
    else if (chosen && key === "ArrowUp") active.value = (active.value + length - 1) % length;
    // A mistyped shortcut must not reach the customer.
    else return key === "Enter" && trigger.value?.index === 0;
    return true;
  }

  return reactive({ replies, hasFailed, isOpen, choices, active, open, pick, onKey });
}
