const IME_KEY_CODE = 229;

/** Whether an input method has the key. Safari ends the composition first, so only its code tells. */
export function isForInputMethod(event: KeyboardEvent): boolean {
  // eslint-disable-next-line @typescript-eslint/no-deprecated
  return event.isComposing || event.keyCode === IME_KEY_CODE;
}
