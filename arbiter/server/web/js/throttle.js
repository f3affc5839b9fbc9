import { Refusal, complain } from "./api.js";

const REST_PER_WORK = 10;
const LONGEST_REST_MS = 8000;
const RETRY_MS = 1000;

/**
 * Run a reading whenever asked, but one at a time and with rests, which grow with the time that it takes.
 * So a long run is asked less often, and watching does not slow it. A reading that gets no answer is tried again.
 * @param {() => Promise<unknown>} read
 * @param {number} leastRestMs
 * @param {AbortSignal} signal
 * @returns {(hurry?: boolean) => void} With `hurry`, the rest is cut short.
 */
export function throttled(read, leastRestMs, signal) {
  let wanted = false;
  let hurried = false;
  let busy = false;
  let wake = () => {};

  async function work() {
    busy = true;
    while (wanted && !signal.aborted) {
      wanted = hurried = false;
      const started = performance.now();
      const isLost = await read().then(
        () => false,
        (error) => {
          if (error instanceof Refusal && error.status === 0) return (wanted = true);
          if (!signal.aborted) complain(error);
        },
      );
      if (hurried) continue;
      await new Promise((resolve) => {
        wake = () => resolve(null);
        const earnedMs = Math.min(LONGEST_REST_MS, REST_PER_WORK * (performance.now() - started));
        setTimeout(wake, isLost ? RETRY_MS : Math.max(leastRestMs, earnedMs));
      });
    }
    busy = false;
  }

  return (hurry = false) => {
    wanted = true;
    hurried ||= hurry;
    if (!busy) work();
    else if (hurry) wake();
  };
}
