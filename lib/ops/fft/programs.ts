// The programs of a transform's passes. A CPU has one for each precision, and a GPU one for each kind of pass.

import { product } from '../../compute/arrays/layout.js';
import { partOf } from '../../expressions/element-types.js';
import type { Precision } from '../../expressions/values.js';
import type { Capture } from '../core/capture.js';
import { CPU_VECTOR_BYTES } from '../core/limits.js';
import { memoized } from '../core/memo.js';
import { program, type Program, type ProgramOptions } from '../core/program.js';
import { butterflies } from './butterflies.js';
import { groupLayoutFor, type GroupLayout } from './group-layout.js';
import { limitsOf, MOST_PAIRS } from './limits.js';
import cpuSource from './pass-cpu.cl';
import gpuSource from './pass-gpu.cl';
import passSource from './pass.cl';
import type { Pass, Plan } from './plan.js';

type Constants = NonNullable<ProgramOptions['constants']>;

interface PassProgram {
  readonly program: Program;
  readonly linesPerGroup: number;
}

export function typesFor({ element }: Plan): { Real: Precision; Complex: string } {
  const Real = partOf(element.scalar) as Precision;
  return { Real, Complex: `${Real}2` };
}

export function cpuProgram(graph: Capture, plan: Plan, constants: Constants): PassProgram {
  const types = typesFor(plan);
  const { along: LONGEST, radix: LARGEST_RADIX } = limitsOf(plan.device, plan.element.bytes);
  const LINES = CPU_VECTOR_BYTES / plan.element.bytes;
  return memoized(graph.owner, `fft ${types.Real} ${LONGEST}`, () => {
    const radices = Array.from({ length: LARGEST_RADIX - 1 }, (_, at) => at + 2);
    const options = {
      files: [passSource, butterflies(radices, types.Real), cpuSource],
      types: { ...types, Lanes: types.Real + LINES, BothLanes: types.Real + 2 * LINES },
      constants: { ...constants, LINES, LONGEST, LARGEST_RADIX, MOST_PAIRS, LOAD_BOTH_LANES: `vload${2 * LINES}` },
      group: 1,
    };
    return { program: program(graph, options), linesPerGroup: LINES };
  });
}

/** A call for each stage, with the fields of its `Stage` in order. */
function stageCalls({ radices, stageTwiddles }: Pass, { pairs, gaps }: GroupLayout): string {
  const calls = radices.map((radix, at) => {
    const fields = [
      radix,
      product(radices.slice(0, at)),
      stageTwiddles[at] - stageTwiddles[0],
      gaps[at - 1] ?? 0,
      gaps[at],
      pairs[at],
      at === 0,
      at === radices.length - 1,
    ];
    return `${pairs[at] > 0 ? 'prime' : 'radix'}_stage(item, isSecondRound, (Stage){${fields.join(', ')}})`;
  });
  return calls.join('; ');
}

export function gpuProgram(graph: Capture, plan: Plan, pass: Pass, constants: Constants): PassProgram {
  const types = typesFor(plan);
  const isAcross = Boolean(constants.IS_IN_ACROSS || constants.IS_OUT_ACROSS);
  const key = `fft ${types.Real} ${pass.length} ${Object.values({ ...plan.device, ...constants }).join()}`;
  return memoized(graph.owner, key, () => {
    const layout = groupLayoutFor(pass, isAcross, plan.device, plan.element.bytes);
    const inRegisters = pass.radices.filter((_, at) => layout.pairs[at] === 0);
    const options = {
      files: [passSource, butterflies(inRegisters, types.Real), gpuSource],
      types: { ...types, Lanes: types.Real, TwoComplex: `${types.Real}4` },
      constants: {
        ...constants,
        LENGTH: pass.length,
        LINES: layout.lines,
        ITEMS: layout.items,
        PITCH: layout.pitch,
        MOST_POINTS: layout.mostPoints,
        LARGEST_RADIX: Math.max(...inRegisters),
        MOST_PAIRS,
        'RUN_STAGES(item, isSecondRound)': stageCalls(pass, layout),
      },
      group: layout.lines * layout.items,
    };
    return { program: program(graph, options), linesPerGroup: layout.lines };
  });
}
