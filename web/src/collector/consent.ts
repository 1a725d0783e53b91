const kinds = ["keys", "pointer", "browser", "paste"] as const;

/** A kind of data that a user can consent to. */
export type Kind = (typeof kinds)[number];

/** Returns the kinds that a `collect` option names, or logs its unknown word and returns nothing. */
export const parseKinds = (collect = "keys"): Kind[] | undefined => {
  const words = (`${collect}`.match(/\S+/g) ?? []) as Kind[];
  const unknown = words.find((word) => !kinds.includes(word));
  if (!unknown) return kinds.filter((kind) => words.includes(kind));
  console.error(`Tactus: collect takes ${kinds}, not "${unknown}"`);
  return undefined;
};

/** Reports whether consent to some kinds includes all the wanted ones. */
export const covers = (consent: Kind[], wanted: Kind[]): boolean =>
  wanted.every((kind) => consent.includes(kind));
