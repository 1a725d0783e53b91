import { base64url, utf8 } from "./encoding";
import { within } from "./guard";
import { storageWait } from "./limits";

const database = "tactus-browser";
const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };

/** The key pair that tells this browser from others. Scripts cannot read its private half. */
export interface BrowserKey {
  publicKey: string;
  sign(message: string): Promise<string>;
}

const resultOf = <Result>(request: IDBRequest<Result>): Promise<Result> =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = reject;
  });

const readPair = async (): Promise<CryptoKeyPair> => {
  // Making a pair beforehand lets one transaction read or store it, so racing tabs agree.
  const candidate = await crypto.subtle.generateKey(algorithm, false, ["sign"]);
  const opening = indexedDB.open(database);
  opening.onupgradeneeded = () => opening.result.createObjectStore("keys");
  const connection = await resultOf(opening);
  const keys = connection.transaction("keys", "readwrite").objectStore("keys");
  // It closes once the transaction is over.
  connection.close();
  const stored = await resultOf(keys.get(0));
  if (stored?.privateKey instanceof CryptoKey) return stored;
  await resultOf(keys.put(candidate, 0));
  return candidate;
};

/**
 * Gives use the browser's key, which is made on first use, unless the browser cannot keep one.
 * Resolves when that is done or has taken too long. A key that comes later is still given.
 */
export const loadKey = (use: (key: BrowserKey) => void): Promise<unknown> =>
  within(
    storageWait,
    readPair().then(async (pair) =>
      use({
        publicKey: base64url(await crypto.subtle.exportKey("raw", pair.publicKey)),
        sign: (message) =>
          crypto.subtle.sign(algorithm, pair.privateKey, utf8(message)).then(base64url),
      }),
    ),
  );

const deletePair = async (): Promise<boolean> => {
  await resultOf(indexedDB.deleteDatabase(database));
  return true;
};

/** Deletes the browser's key, and reports whether it is known to be gone. */
export const deleteKey = async (): Promise<boolean> => !!(await within(storageWait, deletePair()));
