import { element, update } from "../ui/live";

const period = 5000;

const refreshing = element("refreshing", HTMLInputElement);
const stale = element("stale", HTMLElement);

async function refresh(): Promise<void> {
  if (!refreshing.checked || document.hidden) return;
  // A server that hangs must not leave the page looking current.
  const signal = AbortSignal.timeout(period);
  const answer = await fetch(location.href, { signal }).catch(() => undefined);
  // The sign-in has expired, or the account is erased: show the page that says so.
  if (answer?.redirected || answer?.status === 404) return location.reload();
  const page = answer?.ok ? await answer.text().catch(() => "") : "";
  stale.textContent = page ? "" : "The server does not answer, so this may be out of date.";
  if (page) update(page);
}

function repeat(): void {
  setTimeout(() => refresh().finally(repeat), period);
}

repeat();
