import { base64url, utf8 } from "./encoding";
import { later } from "./guard";
import { storageWait } from "./limits";

const database = "tactus-browser";
const store = "keys";
const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };

/** The key pair that tells this browser from others. Scripts cannot read its private half. */
export interface BrowserKey {
  publicKey: string;
  sign(message: string): Promise<string>;
}

/**
 * Gives use the browser's key, which is made on first use, unless the browser cannot keep one.
 * Resolves when that is done or has taken too long. A key that comes later is still given.
 */
export function loadKey(use: (key: BrowserKey) => void): Promise<unknown> {
  return briefly(async () => use(await readKey()));
}

/** Deletes the browser's key, and reports whether it is known to be gone. */
export function deleteKey(): Promise<boolean> {
  return briefly(async () => resultOf(indexedDB.deleteDatabase(database)));
}

async function readKey(): Promise<BrowserKey> {
  // Making a pair beforehand lets one transaction read or store it, so racing tabs agree.
  const candidate = crypto.subtle.generateKey(algorithm, false, ["sign"]);
  const opening = indexedDB.open(database);
  opening.onupgradeneeded = () => opening.result.createObjectStore(store);
  const connection = await resultOf(opening);
  try {
    const pair = await getOrPut(connection, await candidate);
    return {
      publicKey: base64url(await crypto.subtle.exportKey("raw", pair.publicKey)),
      sign: (message) =>
        crypto.subtle.sign(algorithm, pair.privateKey, utf8(message)).then(base64url),
    };
  } finally {
    connection.close();
  }
}

async function getOrPut(connection: IDBDatabase, candidate: CryptoKeyPair): Promise<CryptoKeyPair> {
  const keys = connection.transaction(store, "readwrite").objectStore(store);
  const stored = await resultOf(keys.get(0));
  if (stored?.privateKey instanceof CryptoKey) return stored;
  await resultOf(keys.put(candidate, 0));
  return candidate;
}

function resultOf<Result>(request: IDBRequest<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = reject;
  });
}

/** Reports whether some work with storage succeeded in time. */
function briefly(work: () => Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    later(() => resolve(false), storageWait);
    work().then(
      () => resolve(true),
      () => resolve(false),
    );
  });
}
