// The operators of reductions and scans.

import type { Operator } from '../compute/operations.js';
import { options, text, wrongType } from '../lifetime/check.js';
import type { Element } from './elements.js';
import type { UserCode } from './programs.js';

export function checkOperator(op: unknown): Operator {
  if (op === 'sum' || op === 'min' || op === 'max') return op;
  if (Object(op) !== op) throw wrongType('op', "'sum', 'min', 'max' or { combine, identity }", op);
  const { combine, identity } = options(op as Record<string, unknown>, 'op', ['combine', 'identity']);
  return { combine: text(combine, 'op.combine'), identity: text(identity, 'op.identity') };
}

export const operatorKey = (op: Operator): string => (typeof op === 'string' ? op : JSON.stringify(op));

function bodies(op: Operator, { isFloat, isClamped, least, greatest }: Element): [combine: string, identity: string] {
  if (typeof op !== 'string') return [op.combine, op.identity];
  if (op === 'sum') return [isClamped ? 'add_sat(a, b)' : 'a + b', '0'];
  const [wins, lower, identity] = op === 'min' ? ['a < b', 'a', greatest] : ['a > b', 'b', least];
  // As in Math.min and Math.max, a NaN wins, and -0 is below 0.
  return [isFloat ? `${wins} || a != a || (a == b && signbit(${lower})) ? a : b` : `${wins} ? a : b`, identity];
}

/** `TOTAL` is the type of a running total, `COMBINE(a, b)` joins two, and `IDENTITY` is the total of nothing. */
export function operatorCode(op: Operator, total: Element): { macros: Record<string, string>; user: UserCode[] } {
  const [{ held }, [combine, identity]] = [total, bodies(op, total)];
  const [before, after] = total.convert('\0').split('\0');
  const heads = [`${held} opencl_napi_combine(${held} a, ${held} b)`, `${held} opencl_napi_identity(void)`];
  const define = (name: string, text: string, head: string): UserCode => ({
    ...{ name, text },
    before: `${head} { return ${before}`,
    after: `${after}; }`,
  });
  return {
    macros: {
      TOTAL: held,
      'COMBINE(a, b)': 'opencl_napi_combine(a, b)',
      IDENTITY: 'opencl_napi_identity()',
      OPERATOR_PROTOTYPES: heads.join('; '),
    },
    user: [define('identity', identity, heads[1]), define('combine', combine, heads[0])],
  };
}
