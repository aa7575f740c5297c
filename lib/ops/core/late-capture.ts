// Captures a graph of very many commands a slice at a time, while its call waits on the waitlist. Until then an *outline*
// stands in for the graph, so that the call can return its results.

import { SLICE_MS, type Prerequisite } from '../../compute/device/waitlist.js';
import { begin, current, keepingCall } from '../../errors/errors.js';
import { now } from '../../runtime/copy.js';
import type { Graph } from './graph.js';
import type { Building, Built } from './replay.js';

/** A capture, which yields the graph's outline wherever it may pause. */
export type Outlining<Result> = Generator<Graph, Result, void>;

export function toEnd<Result>(capturing: Outlining<Result>): Result {
  for (;;) {
    const step = capturing.next();
    if (step.done) return step.value;
  }
}

/** The rest of a capture, and then its builds. */
class LateCapture implements Prerequisite {
  readonly #call = current.call;
  #outcome: Built | Building | undefined;

  /** `recall` finds the graph if an earlier call, which was still waiting when this one was made, has captured it since. */
  constructor(
    private readonly capturing: Outlining<Building>,
    private readonly outline: Graph,
    private readonly recall: () => Built | undefined,
  ) {}

  get #running(): Prerequisite | undefined {
    return this.#outcome?.builds?.find(({ hasEnded }) => !hasEnded);
  }

  get hasEnded(): boolean {
    return this.#outcome !== undefined && !this.#running;
  }

  get ended(): Promise<void> | undefined {
    return this.#running?.ended;
  }

  #captureUntil(end: number): void {
    begin(this.#call);
    try {
      this.#outcome = this.recall();
      while (!this.#outcome && now() < end) {
        const step = this.capturing.next();
        if (step.done) this.#outcome = step.value;
      }
    } catch (error) {
      const afterBuilds = (): never => {
        throw error;
      };
      this.#outcome = { graph: this.outline, builds: [], afterBuilds };
    }
  }

  join(patienceMs = Infinity): boolean {
    if (!this.#outcome) keepingCall(() => this.#captureUntil(patienceMs > 0 ? Infinity : now() + SLICE_MS));
    return this.#outcome !== undefined && (this.#outcome.builds ?? []).every((it) => it.join(patienceMs));
  }

  readonly afterBuilds = (): Built => {
    const outcome = this.#outcome as Built | Building;
    return outcome.builds ? outcome.afterBuilds() : outcome;
  };
}

/** What the capture gives, or its outline if it pauses. */
export function begunOrOutlined(capturing: Outlining<Building>, recall: () => Built | undefined): Building {
  const { done, value } = capturing.next();
  if (done) return value;
  const late = new LateCapture(capturing, value, recall);
  return { graph: value, builds: [late], afterBuilds: late.afterBuilds };
}
