// How much memory the host lets this process have.

import { builtin } from '../runtime/builtin.js';

function read(path: string): string {
  try {
    return builtin('node:fs').readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

/** The lowest hard limit of the process's control group and those above it, in either version of Linux's cgroups. */
function cgroupLimit(): number {
  const limits = read('/proc/self/cgroup')
    .split('\n')
    .flatMap((line) => {
      const [, controllers, group] = /^\d+:([^:]*):(.*)/.exec(line) ?? [];
      if (controllers !== '' && !controllers?.split(',').includes('memory')) return [];
      const [root, file] = controllers
        ? ['/sys/fs/cgroup/memory', 'memory.limit_in_bytes']
        : ['/sys/fs/cgroup', 'memory.max'];
      const names = group.split('/');
      return names.map((_, depth) => Number(read(`${root}${names.slice(0, depth + 1).join('/')}/${file}`)) || Infinity);
    });
  return Math.min(...limits);
}

/** Past `hard` the system kills the process. `soft` may be lower, where it only starts to reclaim pages. */
export function hostMemory(): { installed: number; hard: number; soft: number } {
  const installed = builtin('node:os').totalmem();
  // The runtime's figure is the lower of the two limits.
  const constrained = Math.min(installed, process.constrainedMemory?.() || Infinity);
  const hard = process.platform === 'linux' ? Math.min(installed, cgroupLimit()) : constrained;
  return { installed, hard, soft: Math.min(hard, constrained) };
}
