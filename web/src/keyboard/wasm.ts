/** The hash of the WebAssembly that was built with this script. The bundler defines it. */
declare const WASM_INTEGRITY: string;

const cacheName = "tactus-keyboard";

type Contact = [finger: number, time: number, x: number, y: number, pressure: number, size: number];
type Bounds = [left: number, top: number, width: number, height: number];

/** The exports of web/wasm. Text and bytes cross in a buffer, and such calls return its length. */
interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  resize(length: number): number;
  open(savedLength: number): number;
  save(): number;
  name(): number;
  down(...args: [...Contact, name: number, ...Bounds, secret: boolean]): void;
  move(...args: Contact): void;
  up(...args: Contact): number;
  cancel(finger: number): void;
  score(): number;
  learnt(): number;
  flagged(): number;
  vouch(): void;
  confirm(): void;
  reset(): void;
}

/** One mobile.Guard, in an instance of its own. */
export interface Guard extends Exports {
  /** The shared buffer, resized. It is valid until the next call. */
  buffer(length: number): Uint8Array<ArrayBuffer>;
}

let compiled: Promise<WebAssembly.Module> | undefined;

export async function createGuard(): Promise<Guard> {
  compiled ??= download().then(WebAssembly.compile);
  const module = await compiled.catch((error) => {
    compiled = undefined;
    throw error;
  });
  const instance = await WebAssembly.instantiate(module, {
    wasi_snapshot_preview1: system(module, () => exports.memory.buffer),
  });
  const exports = instance.exports as unknown as Exports;
  exports._initialize();
  return {
    ...exports,
    buffer(length) {
      const address = exports.resize(length);
      return new Uint8Array(exports.memory.buffer, address, length);
    },
  };
}

/** Fetches the WebAssembly once for each version, and keeps it for use without a network. */
async function download(): Promise<ArrayBuffer> {
  const url = new URL("tactus-keyboard.wasm", import.meta.url);
  url.searchParams.set("v", WASM_INTEGRITY);
  const cache = await caches.open(cacheName);
  const kept = await cache.match(url);
  if (kept) return kept.arrayBuffer();

  const response = await fetch(url, {
    integrity: WASM_INTEGRITY,
    credentials: "omit",
    referrerPolicy: "origin",
  });
  for (const older of await cache.keys()) await cache.delete(older);
  await cache.put(url, response.clone());
  return response.arrayBuffer();
}

/** As much of WASI as Go's runtime needs: a clock and randomness, with no files and no timers. */
function system(module: WebAssembly.Module, memory: () => ArrayBuffer): WebAssembly.ModuleImports {
  const success = 0;
  const noSuchFile = 8;
  const wallClock = 0;
  const calls = WebAssembly.Module.imports(module).map(({ name }) => [name, () => noSuchFile]);
  const none = (count: number, size: number): number => {
    for (const address of [count, size]) new DataView(memory()).setUint32(address, 0);
    return success;
  };
  return {
    ...Object.fromEntries(calls),
    args_sizes_get: none,
    args_get: () => success,
    environ_sizes_get: none,
    environ_get: () => success,
    clock_time_get(clock: number, _precision: bigint, result: number) {
      // Trust expires by the wall clock. The other one stands still while a phone sleeps.
      const ms = clock === wallClock ? Date.now() : performance.timeOrigin + performance.now();
      new DataView(memory()).setBigUint64(result, BigInt(Math.round(ms * 1e6)), true);
      return success;
    },
    random_get(address: number, length: number) {
      crypto.getRandomValues(new Uint8Array(memory(), address, length));
      return success;
    },
    // Go polls to see whether anything is ready. Nothing ever is.
    poll_oneoff(_subscriptions: number, _events: number, _count: number, ready: number) {
      new DataView(memory()).setUint32(ready, 0);
      return success;
    },
    sched_yield: () => success,
    proc_exit(status: number) {
      throw new Error(`tactus-keyboard: the model stopped with status ${status}`);
    },
  };
}
