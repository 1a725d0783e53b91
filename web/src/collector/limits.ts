// The collector's sizes, and its times in milliseconds. The bundler inlines constants only from a
// file that imports nothing.

// Batches
export const usualKeys = 20;
export const usualSteps = 100;
/** While the server is behind, fewer and larger batches help it catch up. */
export const largestGrowth = 10;
export const mostEntriesInBatch = 8;
export const idleCheck = 400;
export const idleDelay = 2000;

// The queue
/** Under the 64 KiB that all of a page's requests share if they are to outlive it. */
export const capacity = 48_000;
/** Steps come far faster than keys, and would otherwise leave no room for them. */
export const pointerShare = 0.5;
export const requestTimeout = 10_000;
export const firstBackoff = 500;
export const longestBackoff = 30_000;
export const longestRetryAfter = 3_600_000;

// Flushes and proofs
export const releaseWait = 500;
export const deliveryWait = 2500;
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
/** In CSS pixels. It is wider than an on-screen PIN pad. */
export const nearClick = 300;
export const mostHeldSteps = 500;
export const longestGap = 60_000;
export const longestDistance = 31;
