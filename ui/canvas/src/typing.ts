// Streamlit sends a text area or a number only when it is left, so a reload would lose all that was typed into it.

export const TYPING_PAUSE_MS = 400;
const TEXTS = '[class*="st-key-saved-as-typed-"] textarea';
const NUMBERS = '.st-key-settings-panel [data-testid="stNumberInputField"]';

let timer: number | undefined;

/** Presses Enter for the user at each pause. A blank box waits to be left, as saving may remove it. */
export function saveAsTyped({ target: box, isComposing, data }: InputEvent) {
  const isText = box instanceof HTMLTextAreaElement && box.matches(TEXTS);
  if (!isText && !(box instanceof HTMLInputElement && box.matches(NUMBERS))) return;
  clearTimeout(timer);
  if (isComposing || !box.value.trim() || (box instanceof HTMLInputElement && !isComplete(box, data))) return;
  const press = new KeyboardEvent("keydown", { key: "Enter", ctrlKey: isText, bubbles: true, cancelable: true });
  timer = window.setTimeout(() => box.dispatchEvent(press), TYPING_PAUSE_MS);
}

/** Saving rewrites a number, which would turn the "0." or "0.0" on the way to 0.05 into "0". */
function isComplete({ value, step, validity }: HTMLInputElement, typed: string | null) {
  const inRange = !validity.rangeUnderflow && !validity.rangeOverflow;
  return inRange && String(Number(value)) === value && (step === "1" || /\d$/.test(typed ?? ""));
}
