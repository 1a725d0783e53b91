import { type StartOptions } from "tactus-collector";
export interface TactusOptions extends StartOptions {
    /**
     * Whether the user has consented. Leave it undefined while that and the token are loading, so
     * that input from before a reload is still delivered.
     */
    consent: boolean | undefined;
    /** Where batches go, such as `https://tactus.example/v1/events`. */
    endpoint: string;
}
/** These never change, so they are safe in a list of dependencies. */
export interface TactusCalls {
    /** Gives a proof for one request. Send it even if it is null, which is challenged. */
    proof(): Promise<string | null>;
    /** Is `fetch` with a fresh proof in the header `X-Tactus-Proof`. Use it only for your backend. */
    fetchWithProof: typeof fetch;
}
/**
 * Records while there is consent and the component is mounted, and follows the token as it changes.
 * A page has one collector, so call it once, in a component that outlives changes of route.
 */
export declare function useTactus({ consent, token, endpoint, collect }: TactusOptions): TactusCalls;
