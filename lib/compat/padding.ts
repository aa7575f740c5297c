// node-opencl never measures host data, so a program whose array is a little too short seems to work with it.

import { bytesOf, isHostData } from '../api/host.js';

/** One page. A longer overrun is likely to crash node-opencl, so no working program depends on it. */
const MOST_MISSING = 4096;

/**
 * Makes a call, whose argument at `position` is data for the device, accept data that is slightly short. The main API
 * refuses it before the driver sees anything, and is then given a copy that ends in zeros.
 */
export function padding<A extends unknown[], R>(position: number, call: (...args: A) => R): (...args: A) => R {
  return (...args) => {
    try {
      return call(...args);
    } catch (error) {
      if (!(error instanceof RangeError) || !isHostData(args[position])) throw error;
      const bytes = bytesOf(args[position], 'host');
      const copy = new Uint8Array(bytes.length + MOST_MISSING);
      copy.set(bytes);
      try {
        return call(...(args.map((given, at) => (at === position ? copy : given)) as A));
      } catch (again) {
        // The first error has the length of the caller's own data.
        throw again instanceof RangeError ? error : again;
      }
    }
  };
}
