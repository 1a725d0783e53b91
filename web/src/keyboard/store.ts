const database = "tactus-keyboard";
const table = "vaults";

interface Stored {
  /** Tells this record from one that another tab made after erasing it. */
  id: string;
  key: CryptoKey;
  iv?: Uint8Array<ArrayBuffer>;
  sealed?: ArrayBuffer;
}

/** One encrypted value in IndexedDB, under a key of its own that no script can export. */
export class EncryptedStore {
  readonly #name: string;
  readonly #id: string;
  readonly #key: CryptoKey;

  private constructor(name: string, { id, key }: Stored) {
    this.#name = name;
    this.#id = id;
    this.#key = key;
  }

  /** Opens the store of this name, or makes an empty one. */
  static async open(name: string): Promise<EncryptedStore> {
    const key = await crypto.subtle.generateKey({ name: "AES-GCM", length: 256 }, false, [
      "encrypt",
      "decrypt",
    ]);
    const fresh = { id: crypto.randomUUID(), key };
    const found = await transact(name, (stored, store) => stored ?? store.put(fresh, name));
    return new EncryptedStore(name, found ?? fresh);
  }

  /** Deletes a store and its key. Tabs that have it open can no longer write to it. */
  static async erase(name: string): Promise<void> {
    await transact(name, (_, store) => store.delete(name));
  }

  /** Returns what was last written, unless the store is empty or erased. */
  async read(): Promise<Uint8Array<ArrayBuffer> | undefined> {
    const { id, iv, sealed } = (await transact(this.#name)) ?? {};
    if (id !== this.#id || !sealed) return undefined;
    return new Uint8Array(await crypto.subtle.decrypt({ name: "AES-GCM", iv }, this.#key, sealed));
  }

  async write(value: Uint8Array<ArrayBuffer>): Promise<void> {
    const iv = crypto.getRandomValues(new Uint8Array(12));
    const sealed = await crypto.subtle.encrypt({ name: "AES-GCM", iv }, this.#key, value);
    await transact(this.#name, (stored, store) => {
      if (stored?.id === this.#id) store.put({ ...stored, iv, sealed }, this.#name);
    });
  }
}

/** Reads a record and lets change act on it atomically. Returns the record as it was. */
async function transact(
  name: string,
  change?: (stored: Stored | undefined, store: IDBObjectStore) => unknown,
): Promise<Stored | undefined> {
  const connection = await new Promise<IDBDatabase>((resolve, reject) => {
    const request = indexedDB.open(database);
    request.onupgradeneeded = () => request.result.createObjectStore(table);
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
  return new Promise<Stored | undefined>((resolve, reject) => {
    const transaction = connection.transaction(table, change ? "readwrite" : "readonly");
    const store = transaction.objectStore(table);
    const request = store.get(name);
    request.onsuccess = () => change?.(request.result, store);
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  }).finally(() => connection.close());
}
