// Parsing and typing by themselves. These tests use no device.

const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const { seeded } = require('../support/random');
const { LIMITS, parse, expression, statementsFor, naturalType, typeCondition } = require('../support/typing');

const RUNS = Number(process.env.FUZZ_RUNS ?? 10);

/** The tree, with every bracket written. */
function bracketed(text) {
  const show = (tree) => {
    const all = (trees) => trees.map(show).join(', ');
    const forms = {
      unary: () => `(${tree.operator}${show(tree.operand)})`,
      chain: () =>
        tree.links.reduce((left, { operator, operand }) => `(${left} ${operator} ${show(operand)})`, show(tree.first)),
      choice: () => `(${show(tree.condition)} ? ${show(tree.yes)} : ${show(tree.no)})`,
      cast: () => `<${tree.type}>${show(tree.operand)}`,
      compound: () => `<${tree.type}>[${all(tree.items)}]`,
      call: () => `${tree.name}(${all(tree.args)})`,
      member: () => `{${show(tree.object)}${tree.member}}`,
      subscript: () => `${show(tree.object)}[${show(tree.index)}]`,
    };
    return forms[tree.kind]?.() ?? tree.name ?? text.slice(tree.start, tree.end);
  };
  return show(
    parse({ name: 'expression', text }, { isInput: (name) => name.length === 1, isType: (name) => name === 'real' }),
  );
}

describe('the parser', () => {
  it('groups as C does', () => {
    for (const [text, expected] of Object.entries({
      'a - b - c * d % e': '((a - b) - ((c * d) % e))',
      'a || b && c | d ^ e & f == g < h << j + k': '(a || (b && (c | (d ^ (e & (f == (g < (h << (j + k)))))))))',
      'a ? b : c ? d : e': '(a ? b : (c ? d : e))',
      'a < b == c < d': '((a < b) == (c < d))',
      '-(unsigned int)~a * b': '((-<unsigned int>(~a)) * b)',
      '(a) - b + (K) - c + (real) - d': '((((a - b) + K) - c) + <real>(-d))',
      '(other)(a + b) * (other)!c': '(<other>(a + b) * <other>(!c))',
      '(float2)(a, b).x + (int)(a).y': '({<float2>[a, b].x} + <int>{a.y})',
      '(int)(float)(a)': '<int><float>a',
      'sizeof(float) * sizeof a + T[a][1e+2]': '((sizeof(float) * sizeof(a)) + T[a][1e+2])',
    }))
      assert.equal(bracketed(text), expected);
  });

  it('says where a mistake is', () => {
    assert.throws(() => bracketed('a +\n  * ) b'), /\(expected a value, found '\)'\)\n<expression>:2:5: error/);
  });

  it('answers any text with code or a refusal of its own', () => {
    const random = seeded(35);
    const values =
      'x n u k 0 1 255 0x80000000 2654435761 18446744073709551615 1.5 2.0f 1e400 1u 7L \'a\' "s" i NAN LONG_MIN oops f()'.split(
        ' ',
      );
    const joins = '+ - * / % << >> & | ^ && || < == ? : ,'.split(' ');
    const openings =
      '( - ! ~ & * (int) (ulong)( (float2)( (real) min( pow( clamp( abs( sqrt( ldexp( convert_uchar_sat( f( T[ (S){ sizeof'.split(
        ' ',
      );
    const others = [...') ) ) ] } .x ->y = ++ // /* */ ; # " \' \\ 0x 1e 核'.split(' '), '\n', '\0', '\ud800'];
    const answers = [
      undefined,
      'other',
      { scalar: 'float', lanes: 1 },
      { scalar: 'int', lanes: 1 },
      { scalar: 'uint', lanes: 2 },
    ];
    const surroundings = {
      preamble: 'typedef float real; float f(); \n#define oops (k + x)',
      ask: (questions) => questions.map(() => random.pick(answers)),
    };
    const inputs = { x: Float32Array, n: Int32Array, u: BigUint64Array, k: 3 };
    let accepted = 0;
    for (let run = 0; run < 1000 * RUNS; run++) {
      const tokens = [];
      for (let terms = 1 + random.below(6); terms > 0; terms--) {
        while (random.below(3) === 0) tokens.push(random.pick(openings));
        tokens.push(random.pick(values));
        if (random.below(8) === 0) tokens.push(random.pick(others));
        if (terms > 1) tokens.push(random.pick(joins));
      }
      let text = tokens.join(random.below(9) ? ' ' : '');
      text += ')'.repeat(Math.max(0, text.split('(').length - text.split(')').length));
      try {
        const parsed = expression(text, inputs, surroundings);
        naturalType(parsed);
        const { lines, result } = statementsFor(parsed, random.pick([Float32Array, Int16Array, Uint8ClampedArray]));
        assert.doesNotMatch(lines.join('\n') + result, /undefined|NaN|\[object/, text);
        accepted++;
      } catch (error) {
        assert.match(
          error.message,
          /^: (CL_BUILD_PROGRAM_FAILURE: the expression did not compile|in the expression, )/,
          `${text}\n${error.stack}`,
        );
      }
    }
    assert.ok(accepted > 100 * RUNS, `only ${accepted} were accepted`);
  });
});

describe('the limits', () => {
  const inputs = { x: Int32Array };
  const terms = (count, join, write) => Array.from({ length: count }, (_, at) => write(at)).join(join);

  it('lie above what people write or generate', () => {
    const horner = `${terms(60, '', (at) => `${at}.5f + x * (`)}1${')'.repeat(60)}`;
    const table = `${terms(190, '', (at) => `x == ${at} ? ${2 * at} : `)}0`;
    for (const text of [terms(2000, ' || ', (at) => `x == ${at}`), terms(4000, '+', () => 'x'), horner, table])
      assert.ok(statementsFor(expression(text, inputs), Float32Array).lines.length > 100);
  });

  it('are named at once, in a process with little memory', () => {
    const body = () => {
      const { expression, statementsFor } = require('../support/typing');
      const ask = (questions) =>
        questions.map((it) => ({ scalar: it.includes('(float*)') ? 'int' : 'float', lanes: 1 }));
      const nest = (count, open, close) => `${open.repeat(count)}x${close.repeat(count)}`;
      for (const text of [
        ' '.repeat(2 ** 20),
        Array(20_000).fill('x == 1').join('||'),
        ...[
          ['(', ')'],
          ['- ', ''],
          ['(int)', ''],
          ['x?x:', ''],
          ['abs(', ')'],
          ['', '.x'],
          ['x[', ']'],
        ].map((it) => nest(1000, ...it)),
        Array.from({ length: 300 }, (_, at) => `f${at}(x)`).join('+'),
        `${Array.from({ length: 20 }, (_, at) => `f${at}(`).join('')}x${')'.repeat(20)}`,
        '1'.repeat(200_000),
        `x ${'/* '.repeat(80_000)}`,
        `"${'\\"'.repeat(100_000)}`,
      ]) {
        try {
          statementsFor(expression(text, { x: Int32Array }, { ask }), Int32Array);
        } catch (error) {
          console.log(/more than (\d+)/.exec(error.message)?.[1] ?? error.code);
        }
      }
    };
    const child = spawnSync(process.execPath, ['--max-old-space-size=48', '-e', `(${body})()`], {
      cwd: __dirname,
      encoding: 'utf8',
      timeout: 60_000,
    });
    const expected = [
      LIMITS.characters,
      LIMITS.tokens,
      ...Array(7).fill(LIMITS.levels),
      LIMITS.questions,
      LIMITS.rounds,
      ...Array(3).fill('CL_BUILD_PROGRAM_FAILURE'),
    ];
    assert.deepEqual(child.stdout.trim().split('\n'), expected.map(String), child.stderr);
  });
});

describe('typing', () => {
  const mayFault = (text, inputs) => statementsFor(expression(text, inputs), Int32Array).mayFault;

  it('adds a check only where a value can fault', () => {
    const n = Int32Array;
    for (const text of [
      'n / 7',
      'n % k',
      'n / (abs(n) + 1)',
      'n / (c | 1)',
      'n / (float)c',
      'pow(n, c)',
      'n % (i + 1)',
    ])
      assert.equal(mayFault(text, { n, c: Uint8Array, k: -3 }), false, text);
    for (const text of ['n / n', 'n % k', 'n / 0', '1 / i', 'pow(2, n)'])
      assert.equal(mayFault(text, { n, k: 0 }), true, text);
  });

  it('uses no double for floats, nor on a device without them', () => {
    const inputs = { x: Float32Array, c: Uint8Array, n: Int32Array, k: 0.1, w: 3 };
    const usesDoubles = (text, widest) => statementsFor(expression(text, inputs, { widest }), Float32Array).usesDoubles;
    for (const text of ['x * 0.1 + k', 'x * (1 - k) / (w / 2)', 'x > 0 ? k : 1', 'c * k + x', 'n > k', 'x * M_PI * 2'])
      assert.equal(usesDoubles(text, 'double'), false, text);
    for (const text of ['n * k', 'sqrt(n)', 'n / w', 'exp(k) * x'])
      assert.deepEqual([usesDoubles(text, 'double'), usesDoubles(text, 'float')], [true, false], text);
  });

  it('chooses one type in every order of the inputs', () => {
    const random = seeded(36);
    const classes = [
      Int8Array,
      Uint8Array,
      Uint8ClampedArray,
      Int16Array,
      Uint32Array,
      Int32Array,
      BigInt64Array,
      Float32Array,
      Float64Array,
    ];
    for (let run = 0; run < 500; run++) {
      const text = random.pick(['a + b', 'a ? b : c', 'a > b', 'a * 0.5', 'i % 3', 'min(a, b) * c']);
      const entries = [...'abc'].map((name) => [name, random.pick(classes)]);
      const [forward, backward] = [entries, entries.toReversed()].map(
        (it) => naturalType(expression(text, Object.fromEntries(it))).element?.name,
      );
      assert.equal(forward, backward);
      assert.ok(forward === undefined || entries.some(([, Type]) => Type.name === forward));
    }
  });

  it('asks the compiler once for each level of foreign parts, and not at all without any', () => {
    const rounds = (text) => {
      const asked = [];
      const ask = (questions) => (asked.push(questions.length), questions.map(() => ({ scalar: 'float', lanes: 1 })));
      statementsFor(expression(text, { x: Float32Array }, { ask }), Float32Array);
      return asked;
    };
    assert.deepEqual(['sin(x) + M_PI', 'f(x) + f(x + 1) + g(x)', 'f(g(x)) + LIMIT'].map(rounds), [[], [2], [2, 1]]);
  });
});

describe('a typed expression', () => {
  const inputs = { z: Float32Array, t: Float32Array, k: Int32Array, unused: Int32Array, s: 2 };
  const preamble = '#define INNER k\n#define OUTER (INNER + s)\n#define OTHER unused';
  const ask = (questions) => questions.map(() => ({ scalar: 'int', lanes: 1 }));

  it('lists the inputs that its text names, whatever its code needs', () => {
    const names = [...Object.keys(inputs), 'i'];
    for (const [text, ...expected] of [
      ['imag(z - t[k])', 'z,k', 't'],
      ['(z ? 1 : 1) + s', 'z', ''],
      ['t[i] + t', 't,i', 't'],
      ['OUTER + z', 'z,k', ''],
    ]) {
      const { named, tables } = typeCondition(expression(text, inputs, { preamble, ask }));
      assert.deepEqual(
        [named, tables].map((places) => places.map((at) => names[at]).join()),
        expected,
        text,
      );
    }
  });

  it('has parameters that are plain data', () => {
    const given = { n: Int32Array, a: 2.5, b: 2 ** 40 };
    const text = '(n < a * 2) + (int)(b / 3) + b * b + ldexp(1.0f, a * 2) + (int)a';
    const parameters = statementsFor(expression(text, given), BigInt64Array).parameters;
    assert.deepEqual(structuredClone(parameters), parameters);
  });
});
