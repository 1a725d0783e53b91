const kinds = ["keys", "pointer", "browser"] as const;

/** A kind of data that a user can consent to. */
export type Kind = (typeof kinds)[number];

/** Returns the kinds that a `collect` option names, or logs its unknown word and returns nothing. */
export function parseKinds(collect = "keys"): Kind[] | undefined {
  const words = (String(collect).match(/\S+/g) ?? []) as Kind[];
  const unknown = words.find((word) => !kinds.includes(word));
  if (!unknown) return kinds.filter((kind) => words.includes(kind));
  console.error(`Tactus: collect has the unknown word "${unknown}"; use ${kinds.join(", ")}`);
  return undefined;
}

/** Reports whether consent to some kinds includes all the wanted ones. */
export function covers(consent: Kind[], wanted: Kind[]): boolean {
  return wanted.every((kind) => consent.includes(kind));
}
