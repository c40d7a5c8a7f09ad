import { ref } from "vue";

const SHOWN_MS = 4000;
let timer: number | undefined;

export const toastText = ref("");

/** Says that something worked. A form's failure belongs beside it, where it stays. */
export function toast(text: string): void {
  toastText.value = text;
  clearTimeout(timer);
  timer = window.setTimeout(() => (toastText.value = ""), SHOWN_MS);
}
