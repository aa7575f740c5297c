// Device memory over time, by creation site, in a fixed number of samples: when they run out, neighbours merge.

import { now } from '../runtime/copy.js';

const MOST_SAMPLES = 480;
const MOST_SITES = 32;

/** One slice of time. */
export interface Sample {
  /** The bytes of each site, at the moment in the slice when their sum was highest. */
  bytes: number[];
  /** The collections and the out-of-memory retries in the slice. */
  young: number;
  full: number;
  retry: number;
}

export interface TimelineData {
  sampleMs: number;
  sites: string[];
  samples: Sample[];
}

export function total(bytes: readonly number[]): number {
  return bytes.reduce((sum, part) => sum + part, 0);
}

export class Timeline {
  readonly #started = now();
  readonly #sites: string[] = [];
  readonly #bytes: number[] = [];
  #samples: Sample[] = [];
  #sampleMs = 0.25;

  change(site: string, bytes: number): void {
    const sample = this.#now();
    const name = this.#sites.includes(site) || this.#sites.length < MOST_SITES ? site : '(other sites)';
    if (!this.#sites.includes(name)) this.#bytes[this.#sites.push(name) - 1] = 0;
    this.#bytes[this.#sites.indexOf(name)] += bytes;
    if (total(this.#bytes) > total(sample.bytes)) sample.bytes = [...this.#bytes];
  }

  mark(what: 'young' | 'full' | 'retry'): void {
    this.#now()[what]++;
  }

  data(): TimelineData {
    this.#now();
    const sites = [...this.#sites];
    const samples = this.#samples.map((sample) => ({
      ...sample,
      bytes: sites.map((_, index) => sample.bytes[index] ?? 0),
    }));
    return { sampleMs: this.#sampleMs, sites, samples };
  }

  #now(): Sample {
    const elapsed = now() - this.#started;
    while (elapsed / this.#sampleMs >= MOST_SAMPLES) this.#halve();
    while (this.#samples.length <= elapsed / this.#sampleMs)
      this.#samples.push({ bytes: [...this.#bytes], young: 0, full: 0, retry: 0 });
    return this.#samples[this.#samples.length - 1];
  }

  #halve(): void {
    this.#sampleMs *= 2;
    this.#samples = this.#samples.flatMap((a, index, all) => {
      if (index % 2 === 1) return [];
      const b = all.at(index + 1);
      if (!b) return a;
      const { bytes } = total(b.bytes) > total(a.bytes) ? b : a;
      return { bytes, young: a.young + b.young, full: a.full + b.full, retry: a.retry + b.retry };
    });
  }
}
