// The Express example's pages, in React.

import { StrictMode, type SubmitEvent, useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { useTactus } from "tactus-collector/react";

/** Every answer of the backend. After a sign-in or an expiry it has a new token. */
interface View {
  page: "login" | "account" | "challenge";
  address: string;
  message?: string;
  consent: boolean;
  tactusUrl: string;
  token: string;
}

const headers = { Accept: "application/json" };
const unreachable = "The shop cannot be reached. Please try again.";

function App() {
  const [view, setView] = useState<View>();
  const [error, setError] = useState("");
  const [busy, setBusy] = useState(false);
  const { fetchWithProof } = useTactus({
    consent: view?.consent,
    token: view?.token,
    endpoint: `${view?.tactusUrl}/v1/events`,
    collect: "keys pointer browser",
  });

  useEffect(() => {
    fetch("/account", { headers })
      .then((response) => response.json())
      .then(setView, () => setError(unreachable));
  }, []);

  // Each submit makes a fresh proof, so the second factor has its own.
  const submitWith = (send: typeof fetch) => async (event: SubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    if (busy) return;
    const form = event.currentTarget;
    const body = new URLSearchParams([...new FormData(form)].map((pair) => pair.map(String)));
    setBusy(true);
    setError("");
    try {
      const response = await send(form.action, { method: "POST", headers, body });
      setView(await response.json());
      form.reset();
    } catch {
      setError(unreachable);
    } finally {
      setBusy(false);
    }
  };
  const [submit, submitWithProof] = [submitWith(fetch), submitWith(fetchWithProof)];

  return (
    <div aria-busy={busy}>
      <p role="alert">{error || view?.message}</p>
      {view?.page === "login" && (
        <>
          <h1>Sign in</h1>
          <form method="post" action="/account/consent" onSubmit={submit}>
            <p>
              To ask for fewer codes, we can recognise you by your browser and by how you type and
              move the pointer. This is {view.consent ? "on" : "off"}.
            </p>
            <input name="consent" type="hidden" value={view.consent ? "no" : "yes"} />
            <button id="consent" type="submit">
              Turn it {view.consent ? "off" : "on"}
            </button>
          </form>
          <form method="post" action="/account/login" onSubmit={submitWithProof}>
            <label>
              Name <input name="username" autoComplete="username" data-tactus-field="username" />
            </label>
            <label>
              Password <input name="password" type="password" autoComplete="current-password" />
            </label>
            <button id="login" type="submit">
              Sign in
            </button>
          </form>
        </>
      )}
      {view?.page === "account" && (
        <>
          <h1>Your account</h1>
          <p>
            We deliver to <b>{view.address}</b>.
          </p>
          <form method="post" action="/account/address" onSubmit={submitWithProof}>
            <label>
              New address <input name="address" required />
            </label>
            <button id="change" type="submit">
              Change address
            </button>
          </form>
        </>
      )}
      {view?.page === "challenge" && (
        <>
          <h1>Confirm that it is you</h1>
          <p>
            To deliver to <b>{view.address}</b>, enter the code from the app's terminal.
          </p>
          <form method="post" action="/account/address/confirm" onSubmit={submitWithProof}>
            <input name="address" type="hidden" value={view.address} />
            <label>
              Code <input name="code" autoComplete="one-time-code" required />
            </label>
            <button id="confirm" type="submit">
              Confirm
            </button>
          </form>
        </>
      )}
      {view && view.page !== "login" && (
        <form method="post" action="/account/logout" onSubmit={submit}>
          <button id="logout" type="submit">
            Sign out
          </button>
        </form>
      )}
    </div>
  );
}

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
