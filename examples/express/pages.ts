export interface View {
  page: "login" | "account" | "challenge";
  address: string;
  message?: string;
  consent: boolean;
  tactusUrl: string;
  /** Empty if there is no session, as before sign-in. */
  token: string;
}

/** The collector fills this as its form is submitted. */
const proof = `<input name="proof" type="hidden" data-tactus-proof>`;

const logout = `
<form method="post" action="/account/logout"><button id="logout">Sign out</button></form>`;

const login = ({ consent }: View) => `
<h1>Sign in</h1>
<form method="post" action="/account/consent">
  <p>To ask for fewer codes, we can recognise you by your browser and by how you type and move the
  pointer. This is ${consent ? "on" : "off"}.</p>
  <input name="consent" type="hidden" value="${consent ? "no" : "yes"}">
  <button id="consent">Turn it ${consent ? "off" : "on"}</button>
</form>
<form method="post" action="/account/login">
  <label>Name <input name="username" autocomplete="username" data-tactus-field="username"></label>
  <label>Password <input name="password" type="password" autocomplete="current-password"></label>
  ${proof}
  <button id="login">Sign in</button>
</form>`;

const account = ({ address }: View) => `
<h1>Your account</h1>
<p>We deliver to <b>${text(address)}</b>.</p>
<form method="post" action="/account/address">
  <label>New address <input name="address" required></label>
  ${proof}
  <button id="change">Change address</button>
</form>${logout}`;

const challenge = ({ address }: View) => `
<h1>Confirm that it is you</h1>
<p>To deliver to <b>${text(address)}</b>, enter the code from the app's terminal.</p>
<form method="post" action="/account/address/confirm">
  <input name="address" type="hidden" value="${text(address)}">
  <label>Code <input name="code" autocomplete="one-time-code" required></label>
  ${proof}
  <button id="confirm">Confirm</button>
</form>${logout}`;

const collector = ({ tactusUrl, token }: View) => `
<script src="${text(tactusUrl)}/tactus.js" data-token="${text(token)}"
  data-collect="keys pointer browser" data-start></script>`;

export const render = (view: View): string => `<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width">
<title>Shop</title>
<style>
  body { font: 1rem/1.5 system-ui; max-width: 24rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
  form, label { display: grid; gap: .25rem; margin-block: .5rem }
  input, button { font: inherit; padding: .5rem }
  [role=alert] { color: #b00020 }
</style>
${view.consent ? collector(view) : ""}
<main>
<p role="alert">${text(view.message ?? "")}</p>
${{ login, account, challenge }[view.page](view)}
</main>`;

function text(value: string): string {
  return value.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
