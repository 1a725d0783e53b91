export const utf8 = (text: string): Uint8Array<ArrayBuffer> => new TextEncoder().encode(text);

/** Encodes without padding. */
export const base64url = (bytes: ArrayBuffer | Uint8Array): string =>
  btoa(String.fromCharCode(...new Uint8Array(bytes)))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");

/** Returns 24 random characters. Unlike crypto.randomUUID, it works over plain HTTP. */
export const nonce = (): string => base64url(crypto.getRandomValues(new Uint8Array(18)));

/** Returns a list, or nothing if it is empty, so that JSON leaves it out. */
export const ifAny = <Item>(list: Item[]): Item[] | undefined => (list.length ? list : undefined);
