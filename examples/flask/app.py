"""A shop's account page, where changing the delivery address is guarded by Tactus."""

import os
import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from flask import Flask, abort, redirect, render_template, request, session
from flask.typing import ResponseReturnValue
from tactus import Client, Guard, Visit, WebhookError, Webhooks

TACTUS_URL = os.environ.get("TACTUS_URL", "http://127.0.0.1:8080")
guard = Guard(Client(TACTUS_URL, os.environ["TACTUS_API_KEY"]))

app = Flask(__name__)
app.config.update(
    SECRET_KEY=secrets.token_hex(), SESSION_COOKIE_SAMESITE="Lax", MAX_CONTENT_LENGTH=100_000
)


@dataclass
class User:
    id: str  # Tactus knows a user by an ID that is never reused.
    name: str
    password: str
    address: str


@dataclass
class Login:
    """Kept on the server: a visitor can read Flask's session, and bring back an older one."""

    visit: Visit | None
    expires: float
    code: str = ""
    code_expires: float = 0
    wrong_codes: int = 0


# These stand for your database.
user = User("user-1", "customer", secrets.token_hex(8), "1 High Street")
logins: dict[str, Login] = {}


@app.before_request
def refuse_forms_from_elsewhere() -> None:
    site = request.headers.get("Sec-Fetch-Site", "same-origin")
    if request.method == "POST" and site != "same-origin":
        abort(403)


@app.get("/")
@app.get("/account")
def account() -> ResponseReturnValue:
    return show(200)


@app.post("/account/consent")
def consent() -> ResponseReturnValue:
    if not current_login():
        session["consent"] = request.form["consent"] == "yes"
    return redirect("/account", 303)


@app.post("/account/login")
def sign_in() -> ResponseReturnValue:
    if request.form["username"] != user.name or not equal(request.form["password"], user.password):
        return show(403, message="That name or password is wrong.")
    end_login(guard.end)
    visit = None
    if session.get("consent"):
        # The session is not trusted, since a password can be stolen.
        visit = guard.start(account=user.id, proof=request.form.get("proof"))
    session["login"] = secrets.token_hex()
    logins[session["login"]] = Login(visit, expires=time.time() + 3600)
    return redirect("/account", 303)


@app.post("/account/address")
def check_address() -> ResponseReturnValue:
    login = signed_in()
    action = guard.check(
        login.visit,
        level="high",
        proof=request.form.get("proof"),
        label="address",
        context={"ip": request.remote_addr or ""},
    )
    if action == "allow":
        return change_address()
    if action == "deny":
        return show(403, message="That is not allowed just now.")
    return ask_for_code(login)


@app.post("/account/address/confirm")
def confirm_address() -> ResponseReturnValue:
    """The challenge page sends the form again, with a code and a fresh proof.

    There is no check here, since that would use up the proof.
    """
    login = signed_in()
    if login.code_expires < time.time():
        return show(403, message="That code has expired or been used.")
    if equal(request.form["code"].strip(), login.code):
        login.code_expires = login.wrong_codes = 0
        guard.confirm(login.visit, request.form.get("proof"))
        return change_address()
    login.wrong_codes += 1
    if login.wrong_codes < 3:
        return ask_for_code(login, "That code is wrong.")
    end_login(guard.reject)
    session.clear()
    return show(403, message="Too many wrong codes. You are signed out.")


@app.post("/account/logout")
def sign_out() -> ResponseReturnValue:
    end_login(guard.end)
    session.clear()
    return redirect("/account", 303)


if secret := os.environ.get("TACTUS_WEBHOOK_SECRET"):
    webhooks = Webhooks(secret)

    @app.post("/webhook")
    def webhook() -> ResponseReturnValue:
        try:
            event = webhooks.verify(request.get_data(), request.headers)
        except WebhookError:
            abort(400)
        data = event["data"]
        print(f"webhook: {event['type']} {data['account']} {data['verdict']}", flush=True)
        return "", 204


def change_address() -> ResponseReturnValue:
    user.address = request.form["address"]
    return redirect("/account", 303)


def ask_for_code(login: Login, message: str = "") -> ResponseReturnValue:
    """A real site would ask for a passkey, or for the code from an authenticator app."""
    if login.code_expires < time.time():
        login.code, login.code_expires = secrets.token_hex(5), time.time() + 300
        print(f"one-time code: {login.code}", flush=True)
    return show(403, page="challenge", address=request.form["address"], message=message)


def show(status: int, **more: str) -> ResponseReturnValue:
    view = {"page": "login", "tactus_url": TACTUS_URL, "token": ""}
    if login := current_login():
        view |= {"page": "account", "address": user.address}
        if login.visit and login.visit["session"]:
            view["token"] = login.visit["session"]["token"]
    return render_template("page.html", **(view | more)), status, {"Cache-Control": "no-store"}


def current_login() -> Login | None:
    login = logins.get(session.get("login", ""))
    return login if login and login.expires > time.time() else None


def signed_in() -> Login:
    return current_login() or abort(redirect("/account", 303))


def end_login(report: Callable[[Visit | None], bool]) -> None:
    """A reject or an end must outlast an outage. A real site would use its durable job queue."""

    def retry(visit: Visit | None) -> None:
        while not report(visit):
            time.sleep(1)

    if login := logins.pop(session.pop("login", ""), None):
        threading.Thread(target=retry, args=[login.visit], daemon=True).start()


def equal(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())


if __name__ == "__main__":
    print(f"The user is {user.name}, password: {user.password}", flush=True)
    app.run(port=int(os.environ.get("PORT", "3000")))
