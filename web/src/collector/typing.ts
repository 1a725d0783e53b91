import { classify, entryName, Place, targetOf } from "./fields";
import { type Keyboard, listenToKeys } from "./keyboard";

/** Gives a keyboard the page's free typing, and calls onTyping for each event in a timed field. */
export const recordTyping = (
  keyboard: Keyboard,
  timeOf: (timeStamp: number) => number,
  onTyping: () => void,
  signal: AbortSignal,
): void => {
  let field: HTMLInputElement;
  let place: Place;

  const record = (event: KeyboardEvent): void => {
    const pressed = event.type === "keydown";
    // Looking at a field is most of an event's cost, so a release trusts the press before it,
    // unless that press turned the field into a password.
    if (pressed || targetOf(event) !== field || field.type === "password") {
      field = targetOf(event);
      place = classify(event.composedPath());
      // A marked field's keystrokes go only as its entry.
      if (place === Place.Text && entryName(field)) place = Place.Elsewhere;
    }
    (pressed ? keyboard.press : keyboard.release)(event, timeOf(event.timeStamp), place);
    // The time at which a batch is sent must not reveal typing in untimed places.
    if (place === Place.Text) onTyping();
  };
  listenToKeys("keydown", record, signal);
  listenToKeys("keyup", record, signal);
};
