// What typing asks of the device's compiler: the types of an expression's foreign parts, and why one does not compile.

import { buildHere } from '../../api/build.js';
import { askCompiler } from '../../api/probe.js';
import type { OpenDevice } from '../../compute/device/open-device.js';
import { keepingCall, OpenCLError } from '../../errors/errors.js';
import type { RealScalar } from '../../expressions/element-types.js';
import { PREFIX } from '../../expressions/emit.js';
import type { Answer } from '../../expressions/foreign.js';
import { scanPreamble, type Preamble } from '../../expressions/preamble.js';
import { didNotCompile, type Written } from '../../expressions/refusals.js';
import type { Exposed, Surroundings } from '../../expressions/typing.js';
import type { Precision } from '../../expressions/values.js';
import type { Origin } from '../../source/includes.js';
import type { Recipe } from '../../source/recipe.js';
import { sourceOf, withHeaders, type Section } from './preamble-source.js';

/** An input as the compiler sees it. */
export interface Declared {
  readonly name: string;
  readonly type: string | undefined;
}

export const declared = ({ name, code }: Exposed): Declared => ({ name, type: code.type });

export const generated = (text: string): Written => ({ name: 'generated', text });

export const EXTENSIONS = '#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif';

export function recipeOf(key: string | undefined, sections: readonly Section[]): Recipe {
  // Each ends in an empty line, which stops a backslash, and is where an error at its very end is found.
  const texts = sections.map((it) => `${sourceOf(it)}\n`.replace(/\r\n?/g, '\n'));
  const originOf = (line: number): Origin | undefined => {
    for (const [at, text] of texts.entries()) {
      const count = text.split('\n').length;
      if (line <= count) return [`<${sections[at].name}>`, Math.min(line, count - 1)];
      line -= count;
    }
    return undefined;
  };
  const source = `${texts.join('\n')}\n`;
  const files = sections.flatMap((it) => it.files ?? []).map(({ path }) => path);
  return { source, options: '-w', key, preludeLines: 0, originOf, files, missing: [] };
}

export class Compiler implements Surroundings {
  readonly preamble: Preamble;
  readonly widest: Precision;

  constructor(
    private readonly owner: OpenDevice,
    readonly section = withHeaders(''),
  ) {
    const all = (section.files ?? [section]).map(({ text }) => text).join('\n');
    this.preamble = scanPreamble(all.replace(/\\(\r\n?|\n)/g, ''));
    this.widest = owner.traits.widest;
  }

  get withoutPreamble(): Compiler {
    return new Compiler(this.owner);
  }

  ask(questions: readonly string[], exposed: readonly Exposed[]): Answer[] {
    const inputs = exposed.map(({ name, code }) => `#undef ${name}\nconstant ${code.type} ${name} = 0;`);
    const isBool = (it: string): string => `__builtin_types_compatible_p(__typeof__(${it}), bool)`;
    const asked = questions.map((it) => `__typeof__(__builtin_choose_expr(${isBool(it)}, (uchar)0, ${it}))`);
    const types = asked.map((type, at) => ({ name: `${PREFIX}type${at}`, use: 'pointee' as const, definition: type }));
    const { source } = recipeOf(undefined, [generated(EXTENSIONS), this.section, generated(inputs.join('\n'))]);
    const original = { near: this.owner.claim.id, device: this.owner.device, source, options: '' };
    const answers = keepingCall(() => buildHere(askCompiler(original, types)));
    return answers.map(
      (answer) =>
        answer && (answer.value ? { scalar: answer.value.element as RealScalar, lanes: answer.value.lanes } : 'other'),
    );
  }

  explain(written: Written, inputs: readonly Exposed[]): void {
    this.compileAsWritten(written, inputs.map(declared));
  }

  /** Builds the expression as it was written, so that the compiler's words are about that. */
  compileAsWritten(written: Written, inputs: readonly Declared[]): void {
    const parameters = inputs.map(({ name, type }) => `${type} ${name}`).join(', ') || 'void';
    const [open, close] = /\blet\s+\w+\s*=/.test(written.text) ? ['\n#define let __auto_type', ''] : ['(void)(', ')'];
    const head = `${inputs.map(({ name }) => `#undef ${name}\n`).join('')}void ${PREFIX}check(${parameters}) { ${open}`;
    const tail = `${close}; }\nkernel void ${PREFIX}nothing(int ${PREFIX}unused) {}`;
    const sections = [generated(EXTENSIONS), this.section, generated(head), written, generated(tail)];
    try {
      keepingCall(() => this.owner.operationPrograms.compileSync(recipeOf(undefined, sections)));
    } catch (error) {
      this.throwIfNamed(error, [written]);
      throw error;
    }
  }

  /** Throws an error about the preamble or one of `parts`, if the log of a failed build names them. */
  throwIfNamed(error: unknown, parts: readonly Written[]): void {
    if (!(error instanceof OpenCLError) || error.buildLog === undefined) return;
    const { buildLog } = error;
    const errors = buildLog.split('\n').filter((line) => /error/i.test(line));
    // A linker's error names only a symbol.
    const symbol = /(?:symbol|function|reference)\W+(?:to\W+)?(\w+)/i.exec(buildLog)?.[1];
    const placesOf = ({ name, files }: Section): string[] => files?.map(({ path }) => path) ?? [`<${name}>`];
    const faulty =
      [this.section, ...parts].find((it) =>
        placesOf(it).some((place) => errors.some((line) => line.includes(place))),
      ) ?? [...parts, this.section].find(({ text }) => symbol !== undefined && text.split(/\W+/).includes(symbol));
    if (faulty) throw didNotCompile(faulty, buildLog);
  }
}
