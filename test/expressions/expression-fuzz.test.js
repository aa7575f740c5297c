// Random expressions, against an evaluator in JavaScript. FUZZ_RUNS makes more of them, and FUZZ_SEED others.

const fs = require('node:fs');
const path = require('node:path');
const { assert, cl, ROOT, has, info, isFull } = require('../support');
const { checked, isSimulated } = require('../support/arrays');
const { seeded } = require('../support/random');
const { randomExpression } = require('../support/random-expressions');
const { stored } = require('../support/scalars');
const { smoothExpression } = require('../support/smooth-expressions');
const typing = require('../support/typing');

const RUNS = Number(process.env.FUZZ_RUNS ?? (isFull ? 6 : 3));
const traits = () => ({
  hasDoubles: has('doubles'),
  hasSubnormals: (info(cl.DEVICE_SINGLE_FP_CONFIG) & cl.FP_DENORM) !== 0,
});
const classes = () =>
  typing.ELEMENT_TYPES.map(({ name }) => globalThis[name]).filter(
    (Type) => Type && (Type !== Float64Array || has('doubles')),
  );

const show = ({ text, inputs }, i) => {
  const shown = Object.entries(inputs).map(
    ([name, it]) => `${name} = ${ArrayBuffer.isView(it) ? `${it.constructor.name} ${it[i]}` : it}`,
  );
  return `${text} at ${i}, with ${shown.join(', ')}`;
};

/** The evaluator does not follow which integers are too large for a device without doubles. */
const lacksDoubles = (error) => !has('doubles') && /needs doubles/.test(error.message);

function compare(sample, Type, actual) {
  sample.values.forEach((value, i) => {
    const expected = value === undefined ? actual[i] : stored(Type, value);
    if (!Object.is(actual[i], expected))
      assert.fail(`${show(sample, i)}, is ${actual[i]} in ${Type.name}, not ${expected}`);
  });
}

/** Leaves a pattern in the idle memory that the next results will be given. */
function poisonPool(gpu, length) {
  const sizes = [1, 2, 4, 8].flatMap((bytes) => [bytes, bytes * length]);
  const arrays = sizes.flatMap((bytes) => [0, 1].map(() => gpu.empty(Uint8Array, bytes).fill(0xa5)));
  for (const array of arrays) array.release();
}

function shuffled(random, gpu, inputs) {
  const entries = Object.entries(inputs).map(([name, it]) => [
    name,
    ArrayBuffer.isView(it) ? gpu.array(it) : it,
    random.uint(),
  ]);
  return Object.fromEntries(entries.sort((a, b) => a[2] - b[2]));
}

/** Draws again where the host refuses a number. */
function typedSample(random, length, Type, widest) {
  const sample = randomExpression(random, length, Type, traits());
  const statements = typing.statementsFor(typing.expression(sample.text, sample.inputs, { widest }), Type);
  try {
    for (const { parameter } of statements.parameters)
      if (parameter.value) typing.evaluate(parameter.value, Object.values(sample.inputs));
  } catch (error) {
    assert.ok(lacksDoubles(error), error);
    return typedSample(random, length, Type, widest);
  }
  return { sample, ...statements };
}

describe('a random expression', function () {
  this.timeout(0);

  /** `check` is given an expression with a value for every element, and a function that gives its inputs in a new order. */
  const itAgrees = (title, salt, pickType, check) =>
    it(
      title,
      checked(async (gpu) => {
        const random = seeded(salt);
        for (let run = 0; run < RUNS;) {
          const Type = pickType(random);
          const length = random.pick(isSimulated() ? [1, 40] : [1, 300, 2500]);
          const sample = randomExpression(random, length, Type, traits());
          if (!sample.faults && sample.values.includes(undefined)) continue;
          run++;
          for (let order = 0; order < 2; order++) {
            await cl.scope(async () => {
              const inputs = shuffled(random, gpu, sample.inputs);
              poisonPool(gpu, length);
              const checking = check(gpu, sample, inputs, Type, length);
              const expected = sample.faults
                ? assert.rejects(checking, /^RangeError: .* by zero/, sample.text)
                : checking;
              await expected.catch((error) => assert.ok(lacksDoubles(error.actual ?? error), error));
            });
          }
        }
      }),
    );

  itAgrees(
    'is mapped to its values, in any order of the inputs',
    31,
    (random) => random.pick(classes()),
    async (gpu, sample, inputs, type, length) => {
      compare(sample, type, await gpu.map(sample.text, inputs, { type, length }).read());
    },
  );

  // Where no type is given, the evaluator cannot tell when a float will do for a fraction, unless the widest is one.
  const forAnyType = () => (has('doubles') ? Float64Array : Float32Array);

  itAgrees(
    'is reduced to their exact total',
    32,
    forAnyType,
    async (gpu, { text, type, values }, inputs, Type, length) => {
      const isFloat = type === 'float' || type === 'double';
      const isExactType = isFloat || Object.values(inputs).some((it) => /Float(16|32)/.test(it.type?.name));
      const options = isExactType
        ? { type: isFloat ? Type : type.startsWith('u') ? BigUint64Array : BigInt64Array, length }
        : { length };
      const actual = await gpu.reduce(isFloat ? 'max' : 'sum', text, inputs, options);
      if (isFloat) return assert.equal(actual, Math.max(...values), text);
      const sum = BigInt[type.startsWith('u') ? 'asUintN' : 'asIntN'](
        64,
        values.reduce((a, b) => a + b),
      );
      assert.equal(actual, typeof actual === 'bigint' ? sum : Number(sum), text);
    },
  );

  itAgrees(
    'keeps the elements for which it is not zero',
    33,
    forAnyType,
    async (gpu, { text, values }, inputs, Type, length) => {
      const places = Type.from({ length }, (_, i) => i);
      const kept = await gpu.array(places).filter(text, inputs);
      assert.deepEqual(
        await kept.read(),
        places.filter((i) => values[i] != 0),
        text,
      );
    },
  );

  const smallIntegers = (random, gpu) =>
    gpu.array(random.pick([Uint8Array, Int16Array, Int32Array]).from({ length: 64 }, () => 1 + random.below(50)));

  it(
    'gives neighbouring results for a whole number and for its fractional neighbour',
    checked((gpu) => {
      const random = seeded(35);
      for (let run = 0; run < 2 * RUNS; run++) {
        const text = smoothExpression(random);
        const inputs = { a: smallIntegers(random, gpu), b: smallIntegers(random, gpu) };
        const k = 2 + random.below(19);
        const type = random.pick([Int32Array, BigInt64Array, Uint8ClampedArray, Float32Array]);
        const [whole, near] = [k, k + 2 ** -36].map((k) => gpu.map(text, { ...inputs, k }, { type }).readSync());
        whole.forEach((value, i) => {
          const room = type === Float32Array ? 0.02 + 1e-5 * Math.abs(value) : 1;
          assert.ok(Math.abs(Number(value - near[i])) <= room, `${text} at ${i}, with k = ${k}: ${value}, ${near[i]}`);
        });
      }
    }),
  );

  it(
    'keeps the same elements of an array that it does not name, whatever its type',
    checked(async (gpu) => {
      const random = seeded(36);
      const types = classes().filter(({ name }) => !name.startsWith('Big'));
      for (let run = 0; run < RUNS; run++) {
        const text = `${smoothExpression(random, 2)} ${random.pick(['>', '<=', '* 0.1 >= 0.1 *'])} ${smoothExpression(random, 1)}`;
        const inputs = { a: smallIntegers(random, gpu), b: smallIntegers(random, gpu), k: 2 + random.below(19) };
        const kept = async (Type) => {
          const places = gpu.array(Type.from({ length: 64 }, (_, i) => i));
          return [...(await (await places.filter(text, inputs)).read())];
        };
        const first = await kept(Int32Array);
        for (const Type of [Float32Array, random.pick(types)]) assert.deepEqual(await kept(Type), first, text);
      }
    }),
  );

  // A build takes far longer than typing, so here one kernel computes many expressions.
  it(
    'has code that gives its values, among hundreds in a program',
    checked((gpu) => {
      const random = seeded(34);
      const length = isSimulated() ? 8 : 64;
      const widest = has('doubles') ? 'double' : 'float';
      const helpers = fs.readFileSync(path.join(ROOT, 'lib/ops/elementwise/arithmetic.cl'), 'utf8');
      const isOffered = (info(cl.DEVICE_SINGLE_FP_CONFIG) & cl.FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) !== 0;
      const defines = isOffered || has('doubles') ? { EXACT_FLOAT: isOffered ? 'float' : 'double' } : {};
      for (let run = 0; run < RUNS / 3; run++) {
        // Each value has a cell of 8 bytes, and each column of cells is a typed array.
        const columns = [];
        const cell = (type, values) => `*(global ${type}*)(cells + ${(columns.push([type, values]) - 1) * length} + i)`;
        const samples = Array.from({ length: 100 }, () => {
          const Type = random.pick(classes().filter(({ name }) => name !== 'Float16Array'));
          const { sample, parameters, lines, result } = typedSample(random, length, Type, widest);
          const given = Object.values(sample.inputs);
          const loads = parameters.map(({ name, type, parameter }) => {
            const values = parameter.value
              ? Array(length).fill(typing.evaluate(parameter.value, given))
              : parameter.position
                ? [...Array(length).keys()]
                : given[parameter.arrayAt];
            return `${type} ${name} = ${cell(type, values)};`;
          });
          const column = columns.length;
          const stores = [
            `${cell(typing.elementOf(Type).scalar, [])} = ${result};`,
            `${cell('int', [])} = ${typing.FAULT};`,
          ];
          return {
            ...sample,
            Type,
            column,
            body: [`int ${typing.FAULT} = 0;`, ...loads, ...lines, ...stores].join('\n'),
          };
        });
        const host = new BigUint64Array(columns.length * length);
        const cellAt = (Type, column, i) => new Type(host.buffer, 8 * (column * length + i), 1);
        columns.forEach(([type, values], column) => {
          const Type = globalThis[typing.ELEMENT_TYPES.find(({ scalar }) => scalar === type).name];
          values.forEach((value, i) => (cellAt(Type, column, i)[0] = type.endsWith('long') ? BigInt(value) : value));
        });
        const functions = samples.map(({ body }, at) => `void f${at}(global ulong* cells, long i) {\n${body}\n}`);
        const kernel = `kernel void all_of(global ulong* cells) { ${samples.map((_, at) => `f${at}(cells, get_global_id(0));`).join(' ')} }`;
        const { kernels } = gpu.compileSync([helpers, '#pragma OPENCL FP_CONTRACT OFF', ...functions, kernel], {
          defines,
          options: '-w',
        });
        const cells = gpu.array(host);
        kernels.all_of({ global: length, local: 1 }, cells);
        cells.readSync(host);
        for (const sample of samples) {
          const read = (Type, column) => Array.from({ length }, (_, i) => cellAt(Type, column, i)[0]);
          const faults = read(Int32Array, sample.column + 1).flatMap((bits) =>
            typing.FAULTS.filter((_, at) => bits & (1 << at)),
          );
          if (faults.some((message) => lacksDoubles({ message }))) continue;
          compare(sample, sample.Type, read(sample.Type, sample.column));
          if (sample.faults || !sample.values.includes(undefined))
            assert.equal(faults.length > 0, sample.faults, sample.text);
        }
      }
    }),
  );
});
