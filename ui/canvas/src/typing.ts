// Streamlit sends a text area's text only when it is left, so a reload would lose all that was typed into it.

export const TYPING_PAUSE_MS = 400;
const SAVED_AS_TYPED = '[class*="st-key-saved-as-typed-"] textarea';

let timer: number | undefined;

/** Presses Ctrl+Enter for the user at each pause. A blank box waits to be left, as saving may remove it. */
export function saveAsTyped({ target: box, isComposing }: InputEvent) {
  if (!(box instanceof HTMLTextAreaElement && box.matches(SAVED_AS_TYPED))) return;
  clearTimeout(timer);
  if (isComposing || !box.value.trim()) return;
  const press = new KeyboardEvent("keydown", { key: "Enter", ctrlKey: true, bubbles: true, cancelable: true });
  timer = window.setTimeout(() => box.dispatchEvent(press), TYPING_PAUSE_MS);
}
