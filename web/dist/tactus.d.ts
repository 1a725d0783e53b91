export interface StartOptions {
    /**
     * The page token from `POST /v1/sessions`. The script tag's `data-token` by default. Without
     * one, as before sign-in, only fields marked `data-tactus-field` are timed, and nothing is sent.
     */
    token?: string;
    /** Where batches go. By default `data-endpoint`, or `v1/events` beside the collector's URL. */
    endpoint?: string;
    /**
     * What the user has consented to: any of `keys`, `pointer`, `browser` and `paste`, separated by
     * spaces. By default `data-collect`, or else `keys`.
     */
    collect?: string;
}
/** The collector. None of its calls throws. */
export interface Collector {
    /** Starts recording, on this page and the tab's later ones. Needs consent. */
    start(options?: StartOptions): void;
    /** Stops, drops what is unsent and forgets the token. */
    stop(): void;
    /**
     * Sends the input so far. Resolves within about three seconds: to true if the collector is
     * running and the server has acknowledged all of it.
     */
    flush(): Promise<boolean>;
    /**
     * Flushes, and gives a string for the backend to pass to Tactus, good for one request. Gives
     * null if the collector is not running, or input is undelivered or was lately dropped.
     */
    proof(): Promise<string | null>;
    /** Stops, and deletes the browser's key. Resolves to false if storage did not confirm that. */
    forgetBrowser(): Promise<boolean>;
}
declare global {
    interface Window {
        /** Set by the classic script, unless it was blocked. */
        Tactus?: Collector;
    }
}
export declare const start: Collector["start"];
export declare const stop: Collector["stop"];
export declare const flush: Collector["flush"];
export declare const proof: Collector["proof"];
export declare const forgetBrowser: Collector["forgetBrowser"];
