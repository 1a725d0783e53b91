// The collector's sizes, and its times in milliseconds. The bundler inlines constants only from a
// file that imports nothing.

// Keys
/** The longest hold that counts as typing, as timeline.MaxHold. */
export const maxHold = 10_000;
/** No system waits longer than this before it repeats a held key. */
export const longestRepeatDelay = 2000;
/** After this long, an input method is taken to have swallowed a key's release. */
export const longestIndirectHold = 1000;
/** No person presses a key again this soon after releasing it, or after pressing it. */
export const shortestRest = 5;
export const shortestCycle = 60;
/** No person repeats a key this fast and this evenly. */
export const longestEvenCycle = 120;
export const evenness = 3;
export const enterCode = 13;
export const inputMethodCode = 229;
export const injectedTextCode = 231;

// Clocks
/** Remote desktops deliver close events slightly out of order. It is less than a finger's hold. */
export const reorderTolerance = 20;
export const sleepTolerance = 1000;
/** A slice of work is a number of readings, since the timer under test cannot time it. */
export const readingsPerSlice = 10_000;
export const slicesToRuleOutFine = 16;
export const mostSlices = 200;
export const leastCoarseStep = 2;
export const frozenStep = 1000;

// Fields
export const longestCode = 8;
/** In CSS pixels: room for about eight characters. */
export const narrowestText = 64;

// Batches
export const usualKeys = 20;
export const usualSteps = 500;
/** While the server is behind, fewer and larger batches help it catch up. */
export const mostKeys = 200;
export const mostSteps = 1000;
export const mostEntries = 8;
export const idleDelay = 2000;

// The queue
/** Under the 64 KiB that all of a page's requests share if they are to outlive it. */
export const capacity = 48_000;
/** Steps come far faster than keys, and would otherwise leave no room for them. */
export const pointerCapacity = 24_000;
export const requestTimeout = 10_000;
export const firstBackoff = 500;
export const longestBackoff = 30_000;
export const longestRetryAfter = 3_600_000;

// Flushes and proofs
export const pollInterval = 5;
export const releaseWait = 500;
export const deliveryWait = 3000;
/** IndexedDB sometimes never answers. */
export const storageWait = 1500;
/** Proofs are refused for this long after input is dropped, so trying again does not hide it. */
export const dropMemory = 120_000;
/** This many of the longest entries fit in the 16 kB of a proof before sign-in. */
export const mostEntriesInProof = 4;

// Entries
export const shortestEntry = 6;
export const longestEntry = 100;
export const longestFieldName = 64;

// The pointer
export const unknownGap = -1;
export const buttonDown = -1;
export const buttonUp = -2;
/** In CSS pixels. It is wider than an on-screen PIN pad. */
export const nearClick = 300;
export const mostHeldSteps = 500;
export const longestGap = 60_000;
export const longestDistance = 31;
export const longestGroup = 1000;
