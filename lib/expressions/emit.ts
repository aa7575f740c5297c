// Writes code as the statements of a function.

import { FAULTS, type Code, type Parameter } from './code.js';

/** Every name that the library gives begins with this, so that none meets one of the user's. */
export const PREFIX = 'opencl_napi_';
/** The variable that notes faults, with a bit for each kind. */
export const FAULT = `${PREFIX}fault`;

export interface NamedParameter {
  readonly name: string;
  readonly type: string;
  readonly parameter: Parameter;
}

export class Statements {
  readonly lines: string[] = [];
  mayFault = false;
  usesDoubles = false;
  /** The functions that the library's own pieces call. */
  readonly calls = new Set<string>();
  /** What has a name in each block that is open. */
  readonly #blocks = [new Map<Code, string>()];
  #variables = 0;

  /** Functions of the same inputs share one list of `parameters`. */
  constructor(readonly parameters: NamedParameter[] = []) {}

  /** Adds the statements that compute `code`, and returns text that stands for its value. */
  add(code: Code): string {
    // A long sum is deep only in its first operands, so those are taken in a loop.
    const spine: Code[] = [];
    for (let next: Code | undefined = code; next && !this.#nameOf(next); next = next.operands[0]) spine.push(next);
    for (const piece of spine.reverse()) this.#blocks[this.#blocks.length - 1].set(piece, this.#write(piece));
    return this.#nameOf(code) as string;
  }

  #nameOf(code: Code): string | undefined {
    return this.#blocks.findLast((block) => block.has(code))?.get(code);
  }

  #write(code: Code): string {
    this.usesDoubles ||= code.type?.startsWith('double') ?? false;
    if (code.form === 'parameter') return this.#parameter(code.type as string, code.parameter);
    if (code.form === 'branch') return this.#branch(code);
    const operands = code.operands.map((operand) => this.add(operand));
    if (code.form === 'inPlace') return code.write(...operands);
    const name = PREFIX + this.#variables++;
    if (code.form === 'check') {
      const [value, isWrong, instead] = operands;
      this.mayFault = true;
      this.lines.push(`${FAULT} |= ${isWrong} ? ${1 << FAULTS.indexOf(code.fault)} : 0;`);
      this.lines.push(`${code.type} ${name} = ${isWrong} ? ${instead} : ${value};`);
    } else {
      // Written without its operands, which may be the user's own calls.
      for (const call of code.write(...operands.map(() => '')).match(/\w+(?=\()/g) ?? []) this.calls.add(call);
      this.lines.push(`${code.type} ${name} = ${code.write(...operands)};`);
    }
    return name;
  }

  #parameter(type: string, parameter: Parameter): string {
    const same = this.parameters.find((it) => it.type === type && it.parameter.key === parameter.key);
    if (same) return same.name;
    const name = `${PREFIX}in${this.parameters.length}`;
    this.parameters.push({ name, type, parameter });
    return name;
  }

  #branch({ type, operands: [condition, yes, no] }: Code): string {
    const test = this.add(condition);
    const name = PREFIX + this.#variables++;
    const block = (opening: string, value: Code): void => {
      this.lines.push(opening);
      this.#blocks.push(new Map());
      this.lines.push(`${name} = ${this.add(value)};`);
      this.#blocks.pop();
    };
    this.lines.push(`${type} ${name};`);
    block(`if (${test}) {`, yes);
    block('} else {', no);
    this.lines.push('}');
    return name;
  }
}
