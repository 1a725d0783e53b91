import { Device, type DeviceEvents } from "./device";
import type { Recorder } from "./fingers";
import { Pool } from "./pool";
import { type Press, Presses } from "./presses";
import { EncryptedStore } from "./store";
import { keylessSender } from "./touches";

export interface StartOptions {
  /** Whose keyboard this is. What the browser keeps is filed under it. */
  account?: string;
  /** Whether to judge presses in the browser. It needs `account`. */
  onDevice?: boolean;
  /** For `onDevice`: a file from `tactus fit-touch`, in place of the simulated population. */
  population?: ArrayBuffer;
  /**
   * What goes to the server. By default `touches`: presses without their keys, in the collector's
   * session. `presses` have keys and no times, and need `account` and `token`.
   */
  send?: "touches" | "presses" | "nothing";
  /** The session's page token, for `presses`. */
  token?: string;
  /** Where `presses` go. By default `v1/presses` beside the keyboard's script. */
  endpoint?: string;
}

export type LayoutName = "full" | "pin";

/** The recorders and stores that one call of start opened. */
export interface Recording {
  recorders: Recorder[];
  device?: Device;
  pool?: Pool;
}

const storeName = (account: string, part: LayoutName | "presses"): string => `${part}/${account}`;

export async function openRecording(
  options: StartOptions,
  layout: LayoutName,
  events: DeviceEvents,
): Promise<Recording> {
  const { account = "", onDevice, send = "touches", token = "", endpoint } = options;
  const { population = new ArrayBuffer(0) } = options;
  const keyed = send === "presses";
  need(
    ["touches", "presses", "nothing"].includes(send),
    "send must be touches, presses or nothing",
  );
  need(account || !(onDevice || keyed), "onDevice and presses need an account");
  need(population instanceof ArrayBuffer, "population must be an ArrayBuffer");
  need(token || !keyed, "presses need a token");
  need(isSecureContext || !(onDevice || keyed), "onDevice and presses need a page served by https");

  const recording: Recording = { recorders: [] };
  // A press is sent with its key or with its time, never both ways: its hold would link the two
  // records and reveal the text.
  let emit: ((press: Press) => void) | undefined;
  if (send === "touches") emit = keylessSender();
  if (keyed) {
    const url = endpoint
      ? new URL(endpoint, document.baseURI)
      : new URL("v1/presses", import.meta.url);
    const pool = await Pool.open(storeName(account, "presses"), { endpoint: url.href, token });
    emit = (press) => pool.add(press) && pool.flush().catch(events.failed);
    recording.pool = pool;
  }
  if (emit) recording.recorders.push(new Presses(emit));
  if (onDevice) {
    recording.device = await Device.open(storeName(account, layout), population, events);
    recording.recorders.push(recording.device);
  }
  return recording;
}

/** Deletes the presses that an account has waiting. */
export function dropPresses(account: string): Promise<void> {
  return EncryptedStore.erase(storeName(account, "presses"));
}

/** Deletes all that the browser keeps of an account. */
export async function eraseAccount(account: string): Promise<void> {
  need(account, "erase needs an account");
  const parts = ["full", "pin", "presses"] as const;
  await Promise.all(parts.map((part) => EncryptedStore.erase(storeName(account, part))));
}

function need(condition: unknown, problem: string): void {
  if (!condition) throw new TypeError(`tactus-keyboard: ${problem}`);
}
