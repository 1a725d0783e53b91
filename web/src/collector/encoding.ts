export function utf8(text: string): Uint8Array<ArrayBuffer> {
  return new TextEncoder().encode(text);
}

/** Encodes without padding. */
export function base64url(bytes: ArrayBuffer | Uint8Array): string {
  const base64 = btoa(String.fromCharCode(...new Uint8Array(bytes)));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** Returns 24 random characters. Unlike crypto.randomUUID, it works over plain HTTP. */
export function nonce(): string {
  return base64url(crypto.getRandomValues(new Uint8Array(18)));
}
