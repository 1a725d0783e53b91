import { guard, later, listen } from "./guard";

/**
 * Puts a proof in a form's input marked data-tactus-proof whenever the form is submitted. It holds
 * the submit back meanwhile, so the page's own handlers see one submit, with the proof in place.
 */
export const fillProofs = (proof: () => Promise<string | null>): void => {
  const waiting = new WeakSet<HTMLFormElement>();
  let resubmitting = false;

  listen("submit", (event) => {
    const form = event.target as HTMLFormElement;
    const input = form.querySelector<HTMLInputElement>("[data-tactus-proof]");
    if (!input || resubmitting || !event.isTrusted) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (waiting.has(form)) return;
    waiting.add(form);

    const resubmit = (): void => {
      const submitter = event.submitter as HTMLButtonElement | null;
      waiting.delete(form);
      resubmitting = true;
      guard(() => form.requestSubmit(submitter?.form === form ? submitter : null))();
      resubmitting = false;
    };
    void proof().then((value) => {
      input.value = value ?? "";
      // A form ignores requestSubmit until the task of its submit event has ended.
      later(resubmit, 0);
    });
  });
};
