export * from "./client.js";
export * from "./guard.js";
export type * from "./types.js";
export * from "./webhook.js";
