// Specialises and launches the solvers' kernels. `team.cl` says what a team is, and `panel.cl` what a panel is.

import { outOfRange } from '../../errors/check.js';
import type { Argument } from '../core/arguments.js';
import type { Tensor } from '../core/capture.js';
import { DRIVER_LOCAL_BYTES } from '../core/limits.js';
import { program, type Program } from '../core/program.js';
import { powerAbove } from '../elementwise/tiling.js';
import { CODES } from './faults.js';
import panelSource from './panel.cl';
import teamSource from './team.cl';
import vectorsSource from './vectors.cl';

/** The lanes of a Vector on a CPU. The columns of a matrix that is worked on in place are padded to this. */
export const CPU_WIDTH = 8;
/** A GPU's team needs the loads of this many lanes in flight, to walk global memory quickly. */
export const GPU_WIDTH = 4;
/** The side of the largest matrix that one team takes whole. */
export const LARGEST_SIDE = 64;
/** On a GPU, one item takes a matrix of up to this side by itself. */
export const LARGEST_FOR_ONE = 4;
/** The items of a GPU's group of several teams. Small groups leave the least local memory unused. */
const SMALL_GROUP = 64;
/** Kernels count their teams in 32 bits. */
const MOST_TEAMS = 2 ** 31;

const OF_TYPE = {
  float: { EPSILON: 'FLT_EPSILON', TINY: '0x1p-100f', MOST_EXPONENT: 126, LOG_OF_2: 'M_LN2_F' },
  double: { EPSILON: 'DBL_EPSILON', TINY: '0x1p-960', MOST_EXPONENT: 1022, LOG_OF_2: 'M_LN2' },
};

export interface Teams {
  readonly members: number;
  readonly perGroup: number;
  /** The lanes of a Vector. */
  readonly width: number;
  readonly files?: readonly string[];
  readonly constants?: Program['constants'];
}

/** Teams of one item. */
export function loners({ graph: { traits } }: Tensor): Teams {
  return { members: 1, perGroup: Math.min(traits.group, SMALL_GROUP), width: traits.isGpu ? 1 : CPU_WIDTH };
}

/** A GPU's teams with a member for each of so many rows. */
export function rowTeams(x: Tensor, rows: number, width: number): Teams {
  const members = classOf(x, rows);
  return { members, perGroup: Math.max(loners(x).perGroup / members, 1), width };
}

/** The local memory that is left for a kernel's own arrays, in elements of `x`. */
export const localRoom = ({ graph, element }: Tensor): number =>
  (graph.traits.localBytes - DRIVER_LOCAL_BYTES) / element.bytes;

/** A size as it is compiled in. A CPU has few of those, since room that it does not use costs it nothing. */
export const classOf = ({ graph }: Tensor, size: number): number =>
  Math.max(powerAbove(size), graph.traits.isGpu ? LARGEST_FOR_ONE : LARGEST_SIDE / 2);

/** Teams that each hold a panel in local memory, if there is room for that. A GPU's team has up to `wanted` members. */
export function localTeams(x: Tensor, rows: number, columns: number, wanted = classOf(x, rows)): Teams | undefined {
  const { isGpu, group } = x.graph.traits;
  const { width } = loners(x);
  const members = rows <= LARGEST_FOR_ONE ? 1 : Math.min(wanted, group);
  // Odd distances spread a row over a GPU's banks, and over the sets of a CPU's cache.
  const PITCH = classOf(x, rows) / width + 1;
  const COLUMNS = classOf(x, columns);
  const ROOM = PITCH * COLUMNS + (members === 1 ? 1 : 0);
  // No kernel has more beside its panel than two Real4s for each column, and one for each member.
  const fitting = Math.floor(localRoom(x) / (ROOM * width + 8 * COLUMNS + 4 * members));
  if (fitting === 0 || (!isGpu && rows > LARGEST_SIDE)) return undefined;
  const perGroup = Math.min(Math.max(loners(x).perGroup / members, 1), powerAbove(fitting + 1) / 2);
  return { members, perGroup, width, files: [panelSource], constants: { IS_LOCAL: true, PITCH, ROOM, COLUMNS } };
}

/** Teams for panels of any height. */
export function panelTeams(x: Tensor, rows: number, columns: number): Teams {
  const { isGpu, group } = x.graph.traits;
  const constants = { IS_LOCAL: false, ROOM: 1, COLUMNS: classOf(x, columns) };
  const inPlace = {
    members: group,
    perGroup: 1,
    width: isGpu ? GPU_WIDTH : CPU_WIDTH,
    files: [panelSource],
    constants,
  };
  return localTeams(x, rows, columns) ?? inPlace;
}

/** Launches a kernel with `count` teams. */
export type Launcher = (kernel: string, count: number, args: Readonly<Record<string, Argument>>) => void;

/** For kernels on the elements of `x`. */
export function launcher(x: Tensor, teams: Teams, files: readonly string[], own: Program['constants'] = {}): Launcher {
  const { graph, element } = x;
  const { members, perGroup, width } = teams;
  const Real = element.scalar as keyof typeof OF_TYPE;
  const [Vector, Mask] = width === 1 ? [Real, 'int'] : [Real + width, (Real === 'float' ? 'int' : 'long') + width];
  const kernels = program(graph, {
    files: [vectorsSource, teamSource, ...(teams.files ?? []), ...files],
    types: { Real, Real2: `${Real}2`, Real4: `${Real}4`, Vector, Mask },
    constants: { TEAM: members, WIDTH: width, ...OF_TYPE[Real], ...CODES, ...teams.constants, ...own },
    group: members * perGroup,
  });
  return (kernel, count, args) => {
    if (count > MOST_TEAMS) throw outOfRange('the columns of all the matrices', `at most ${MOST_TEAMS}`, count);
    graph.launch(kernels, kernel, Math.ceil(count / perGroup), { count, ...args });
  };
}

/** The arguments for batches of matrices: each under its name, with its strides. */
export function strided(named: Readonly<Record<string, Tensor | null>>): Record<string, Argument> {
  const args: Record<string, Argument> = { ...named };
  for (const [name, x] of Object.entries(named)) args[`${name}Strides`] = [...(x?.layout.strides ?? [0, 0, 0]), 0];
  return args;
}
