import { pageCollector, resume } from "./collector";
import { guard } from "./guard";
import type { Collector, StartOptions } from "./module";

guard(() => {
  const { src, dataset } = document.currentScript as HTMLScriptElement;
  const { token, endpoint, collect, start, debug } = dataset;
  if (debug !== undefined) void import(new URL("tactus-debug.js", src).href);

  const shared = pageCollector(src);
  const collector: Collector = {
    ...shared,
    start: guard((options?: StartOptions) =>
      shared.start({ token, endpoint, collect, ...options }),
    ),
  };
  window.Tactus = collector;

  if (start === undefined) {
    resume(collector, token, collect);
  } else if (/^(true)?$/i.test(start)) {
    collector.start();
  } else {
    // A template that writes data-start="false" has not been given consent.
    collector.stop();
  }
})();
