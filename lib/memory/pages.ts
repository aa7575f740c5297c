// A driver for the host's memory gets its buffers from the C library, which may keep their pages after a release.

import { native } from '../addon/addon.js';
import { usageOf } from './usage.js';

const MIB = 2 ** 20;
const WORTH_A_TRIM = 64 * MIB;

/** The most that has been seen allocated since the last trim. */
let most = 0;
let lastBytes = 0;
let lastPeak = 0;

/**
 * To be called now and then. Once memory has fallen by half and stays there, the system gets the pages back. A program
 * that is still allocating would only fault them in again. Returns whether memory has stayed as it was.
 */
export function giveBackFreedPages(): boolean {
  const { allocated, peakBytes } = usageOf();
  const isSettled = Math.abs(allocated.bytes - lastBytes) < MIB && peakBytes === lastPeak;
  most = Math.max(most, allocated.bytes, peakBytes > lastPeak ? peakBytes : 0);
  [lastBytes, lastPeak] = [allocated.bytes, peakBytes];
  if (isSettled && most - allocated.bytes >= Math.max(WORTH_A_TRIM, allocated.bytes)) {
    most = allocated.bytes;
    native.trimHeapInBackground();
  }
  return isSettled;
}
