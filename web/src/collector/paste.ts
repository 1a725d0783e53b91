import { classify, focused, Place, pathOf } from "./fields";
import { listen } from "./guard";

/** Reports the length of any text that is pasted or dropped where typing would be timed. */
export const recordPastes = (emit: (characters: number) => void, signal: AbortSignal): void => {
  // The target of a paste can be any element within an editor, so the focus names the field.
  const count = (event: Partial<ClipboardEvent & InputEvent>): void => {
    const text = event.data ?? (event.clipboardData ?? event.dataTransfer)?.getData("text");
    if (text && classify(pathOf(focused())) === Place.Text) emit(text.length);
  };
  // Many editors cancel a paste and insert the text themselves, which sends no input event.
  listen("paste", count, signal);
  listen("input", (event) => event.inputType === "insertFromDrop" && count(event), signal);
};
