// The programs of a transform's passes.

import type { Element } from '../../compute/arrays/elements.js';
import type { OpenDevice } from '../../compute/device/open-device.js';
import { partOf } from '../../expressions/element-types.js';
import type { Precision } from '../../expressions/values.js';
import { formOf, planFor, type Form, type Plan } from '../core/programs.js';
import { butterfly } from './butterflies.js';
import ends from './ends.cl';
import lanes from './lanes.cl';
import { limitsOf, MOST_PAIRS, teamFor, type Limits, type Pass, type Room, type Team } from './planner.js';
import primes from './primes.cl';
import teams from './teams.cl';

/** What a GPU's program is built for, beside its radices. Each is a macro of `ends.cl` or `teams.cl`. */
export type Manner = Record<
  | `${'IN' | 'OUT'}_FORM`
  | `HAS_${'IN' | 'OUT'}_FACTORS`
  | `IS_${'IN' | 'OUT'}_${'ACROSS' | 'DENSE'}`
  | 'CONVOLUTION'
  | 'HAS_TWIDDLES'
  | 'IS_WHOLE',
  number
>;

/** A smaller group is not worth its local memory, so such a device takes the form for a CPU. */
const LEAST_GROUP = 32;

const roomIn = ({ group, localBytes }: Form, { bytes }: Element): Room => ({ group, localBytes, bytes });

export const isOnCpu = (owner: OpenDevice): boolean => formOf(owner).group < LEAST_GROUP;

export function limitsFor(owner: OpenDevice, element: Element): Limits {
  return limitsOf({ ...roomIn(formOf(owner), element), ...(isOnCpu(owner) && { group: 1 }) });
}

export function planLanes(owner: OpenDevice, element: Element): Plan {
  return planFor(owner, `transform ${element.scalar}`, () => {
    const REAL = partOf(element.scalar) as Precision;
    const LINES = 64 / element.bytes;
    const LONGEST = limitsFor(owner, element).along;
    return {
      name: 'transform',
      files: [ends, ...[2, 3, 4, 5, 6, 7, 8].map((radix) => butterfly(radix, REAL)), lanes],
      macros: { REAL, LINES, LANES: REAL + LINES, BOTH_LANES: 2 * LINES, LONGEST, MOST_PAIRS },
      tile: () => LINES,
      refine: () => ({ group: 1, macros: {} }),
    };
  });
}

/** `places` are those of the stages' twiddles. */
function stagesText({ radices }: Pass, places: readonly number[], { pairs, gaps }: Team): string {
  let stride = 1;
  const stages = radices.map((radix, index) => {
    const where = [radix, stride, places[index] - places[0]];
    const isLast = Number(index === radices.length - 1);
    const found = gaps[index - 1] ?? 0;
    stride *= radix;
    return pairs[index] > 0
      ? `OF_PRIME(${[...where, pairs[index], isLast, found].join()})`
      : `IN_REGISTERS(${[...where, Number(index === 0), isLast, found, gaps[index]].join()})`;
  });
  return stages.join(' ');
}

export function planTeams(
  owner: OpenDevice,
  element: Element,
  pass: Pass,
  places: readonly number[],
  manner: Manner,
): Plan {
  return planFor(owner, `transform ${element.scalar} ${pass.length} ${Object.values(manner).join('')}`, () => {
    const REAL = partOf(element.scalar) as Precision;
    const inRegisters = new Set(pass.radices.filter((it) => it <= limitsFor(owner, element).radix));
    return {
      name: 'transform',
      files: [ends, ...[...inRegisters].map((radix) => butterfly(radix, REAL)), primes, teams],
      macros: { REAL, LANES: REAL, LENGTH: pass.length, MOST_PAIRS, ...manner },
      tile: () => 1,
      refine(form) {
        const team = teamFor(pass, manner.IS_IN_ACROSS + manner.IS_OUT_ACROSS > 0, roomIn(form, element));
        const { lines: LINES, items: ITEMS, pitch: PITCH } = team;
        return {
          group: LINES * ITEMS,
          tile: LINES,
          macros: { LINES, ITEMS, PITCH, STAGES: stagesText(pass, places, team) },
        };
      },
    };
  });
}
