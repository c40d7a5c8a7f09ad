import { refAutoReset } from "@vueuse/core";

const SHOWN_MS = 4000;

export const toastText = refAutoReset("", SHOWN_MS);

/** Says that something worked. A form's failure belongs beside it, where it stays. */
export function toast(text: string): void {
  toastText.value = text;
}
