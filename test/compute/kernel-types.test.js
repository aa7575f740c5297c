// What a parameter's type is, under any name, and how structs are laid out.

const { assert, cl, device, driver, info, has, build, opened, scoped, inChild, throwsCode } = require('../support');
const { seeded } = require('../support/random');

const CLASSES = {
  ...{ char: Int8Array, uchar: Uint8Array, short: Int16Array, ushort: Uint16Array, int: Int32Array },
  ...{ uint: Uint32Array, long: BigInt64Array, ulong: BigUint64Array, float: Float32Array, double: Float64Array },
  half: Uint16Array,
};
const HALVES = { 1: 0x3c00, 2: 0x4000, 3: 0x4200, 4: 0x4400 };
const hasHalves = () => info(cl.DEVICE_EXTENSIONS).includes('cl_khr_fp16');
const pragmas = () => (hasHalves() ? '#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n' : '');

/** Every scalar and vector type of the device. */
function builtInTypes() {
  const elements = Object.keys(CLASSES).filter(
    (name) => (name !== 'double' || has('doubles')) && (name !== 'half' || hasHalves()),
  );
  return elements.flatMap((element) =>
    [1, 2, 3, 4, 8, 16].map((lanes) => ({ element, lanes, name: element + (lanes > 1 ? lanes : '') })),
  );
}

function sample(random, { element, lanes }) {
  const one = () => {
    const number = element === 'half' ? 1 + random.below(4) : random.below(100) - (element[0] === 'u' ? 0 : 50);
    return /long/.test(element) ? BigInt(number) * 2n ** 33n : /float|double/.test(element) ? number + 0.25 : number;
  };
  return lanes === 1 ? one() : Array.from({ length: lanes }, one);
}

/** Source that gives `type` a new name, by way of several others and past decoys. */
function aliasChain(random, type, stem, decoy) {
  let [source, name, options] = ['', type, ''];
  for (let link = 0, links = 1 + random.below(4); link < links; link++) {
    const [next, wrong] = [`${stem}_${link}`, decoy()];
    const [right, other] = [`typedef ${name} ${next};\n`, `typedef ${wrong} ${next};\n`];
    source += random.pick([
      () => right,
      () => `#define ${next} ${name}\n`,
      () => `#if ${link} > 10\n${other}#else\n${right}#endif\n`,
      () => `/* ${other} */\n#if 0\n#define ${next} ${wrong}\n#endif\n${right}`,
      () => `#define ${next}_M ${wrong}\n#undef ${next}_M\n#define ${next}_M ${name}\ntypedef ${next}_M ${next};\n`,
      () => `#define ${next}_F(t) typedef t ${next};\n${next}_F(${name})\n`,
      () => {
        options += ` -D${next}_T=${name}`;
        return `#ifndef ${next}_T\n#define ${next}_T ${wrong}\n#endif\ntypedef ${next}_T ${next};\n`;
      },
    ])();
    name = next;
  }
  return { source, name, options };
}

describe('a parameter whose type has another name', () => {
  it(
    'gets each value intact or refuses it, through random typedefs, macros and conditionals',
    opened((gpu) => {
      const [random, types] = [seeded(1), builtInTypes()];
      const cases = types.map((type, at) => ({
        type,
        ...aliasChain(random, type.name, `t${at}`, () => random.pick(types).name),
      }));
      // Many parameters share a kernel, since the first launch of each is slow on some drivers.
      const groups = Array.from({ length: cases.length / 6 }, (_, at) => cases.slice(6 * at, 6 * at + 6));
      const kernelOf = (group, at) =>
        `kernel void k${at}(${group.map(({ name }, i) => `${name} v${i}, global ${name}* p${i}`)}) {
          ${group.map((_, i) => `*p${i} = v${i};`).join(' ')} }\n`;
      const source = pragmas() + cases.map((it) => it.source).join('') + groups.map(kernelOf).join('');
      const options = cases.map((it) => it.options).join('');
      const { kernels } = gpu.compileSync(source, { options });
      const program = cl.createProgramWithSource(gpu.context, source);
      cl.buildProgram(program, null, options);
      groups.forEach((group, at) => {
        const outputs = group.map(({ type }) => gpu.zeros(CLASSES[type.element], 16));
        const check = (launch) => {
          const values = group.map(({ type }) => sample(random, type));
          launch(values.flatMap((value, i) => [value, outputs[i]]));
          group.forEach(({ type }, i) => {
            const expected = [values[i]].flat().map((lane) => (type.element === 'half' ? HALVES[lane] : lane));
            assert.deepEqual([...outputs[i].readSync().subarray(0, type.lanes)], expected, group[i].source);
          });
          return values.flatMap((value, i) => [value, outputs[i]]);
        };
        const args = check((args) => kernels[`k${at}`]({ global: 1 }, ...args));
        const flat = cl.createKernel(program, `k${at}`);
        check((args) => {
          args.forEach((value, i) => cl.setKernelArg(flat, i, null, value.buffer ?? value));
          cl.enqueueTask(gpu.queue, flat);
        });
        const other = gpu.empty(group[0].type.element === 'int' ? Float32Array : Int32Array, 16);
        for (const [index, wrong] of [
          [0, [1, 2]],
          [0, 'one'],
          [1, other],
          [2, 1],
          [4, [1, 2, 3, 4]],
        ]) {
          assert.throws(() => kernels[`k${at}`]({ global: 1 }, ...args.with(index, wrong)), /parameter "[vp]\d"/);
        }
      });
    }),
  );

  it(
    'is what an option made it, not what the text suggests',
    opened(async (gpu) => {
      const source = `#ifndef T\n#define T float\n#endif\ntypedef T item;
        kernel void put(global item* out, item value) { *out = value; }
        #define item char\n#define int float`;
      const { put } = (await gpu.compile(source, { options: '-DT=int -Werror' })).kernels;
      const out = gpu.zeros(Int32Array, 1);
      put({ global: 1 }, out, 7);
      assert.equal(await out.read().then(([value]) => value), 7);
      assert.throws(() => put({ global: 1 }, out, 0.5), /"value" \(item\) must be an integer/);
      assert.throws(() => put({ global: 1 }, gpu.zeros(Float32Array, 1), 7), /must be a device array of Int32Array/);
    }),
  );

  it(
    'takes enums and pointer typedefs',
    opened((gpu) => {
      const { k } = gpu.compileSync(`enum colour { RED, GREEN }; typedef enum { LOW = -1 } level;
        typedef float real; typedef global real* floats; typedef signed char tiny; typedef struct hidden hidden; typedef float image_value_t;
        kernel void k(floats out, enum colour c, level l, tiny t, image_value_t v, global enum colour* cs, global hidden* h) {
          out[0] = c; out[1] = l; out[2] = t; out[3] = v; out[4] = cs[0];
        }`).kernels;
      const [out, colours] = [gpu.zeros(Float32Array, 5), gpu.array(Int32Array.of(1))];
      k({ global: 1 }, out, 1, -1, -3, 2.5, colours, colours);
      assert.deepEqual([...out.readSync()], [1, -1, -3, 2.5, 1]);
      assert.throws(() => k({ global: 1 }, colours, 1, -1, 0, 1, colours, null), /of Float32Array/);
    }),
  );

  it(
    'refuses too few bytes for a struct, with both sizes',
    opened((gpu) => {
      const source = 'typedef struct { long a, b, c; } three; kernel void k(global long* out, three s) { *out = s.c; }';
      const [{ k }, out] = [gpu.compileSync(source).kernels, gpu.zeros(BigInt64Array, 1)];
      assert.throws(() => k({ global: 1 }, out, new Uint8Array(16)), /"s".*24 bytes.*got 16/);
      assert.throws(() => cl.setKernelArg(k.kernel, 1, null, new Uint8Array(16)), /24 bytes.*got 16/);
      k({ global: 1 }, out, BigInt64Array.of(1n, 2n, 3n));
      assert.equal(out.readSync()[0], 3n);
    }),
  );

  it(
    'is found through a kernel whose program has been released, and is opaque in a linked one',
    scoped(({ context }) => {
      const source = 'typedef int item; kernel void k(item value) {}';
      const program = build(context, source);
      const kernel = cl.createKernel(program, 'k');
      program.release();
      cl.setKernelArg(kernel, 0, null, 7);
      assert.throws(() => cl.setKernelArg(kernel, 0, null, 0.5), /must be an integer/);
      const part = cl.createProgramWithSource(context, source);
      cl.compileProgram(part);
      const linked = cl.createKernel(cl.linkProgram(context, null, null, [part]), 'k');
      assert.throws(() => cl.setKernelArg(linked, 0, null, 7), /not built in|ARG_INFO_NOT_AVAILABLE/);
    }),
  );

  it('costs one more build, which leaks nothing, and a program without one costs none', () => {
    const body = (type) => {
      const gpu = cl.open({ device: device() });
      gpu.compileSync(
        `typedef int item; kernel void a(${type} x, global void* y) {} kernel void b(global ${type}* x) {}`,
      );
      assert.equal(driver.live('program'), 1);
    };
    const builds = (type) => inChild(body, { data: type }).driver.count('create', 'program');
    assert.deepEqual([builds('int'), builds('item')], [1, 2]);
  });
});

describe('a kernel function', () => {
  it(
    'can be called beside a kernel that has no parameters',
    opened((gpu) => {
      const source =
        'typedef int item; kernel void e(){} kernel void v(void){} kernel void f(global int* a, item b){ *a = b; }';
      const [{ e, v, f }, out] = [gpu.compileSync(source).kernels, gpu.zeros(Int32Array, 1)];
      for (const bare of [e, v]) bare({ global: 1 });
      f({ global: 1 }, out, 5);
      assert.deepEqual([out.readSync()[0], e.parameters, f.parameters[1]], [5, [], { name: 'b', type: 'item' }]);
    }),
  );

  it(
    'is right when reading an argument or the range launches another kernel',
    opened((gpu) => {
      const { put } = gpu.compileSync(
        'kernel void put(global int* out, int2 v) { out[get_global_id(0)] = v.x + v.y; }',
      ).kernels;
      const [outer, inner] = [gpu.zeros(Int32Array, 2), gpu.zeros(Int32Array, 1)];
      const launching = (value) => ({ get: () => (put({ global: 1 }, inner, [100, 200]), value), enumerable: true });
      put(
        Object.defineProperty({ global: 2 }, 'local', launching(1)),
        outer,
        Object.defineProperty([1, 0], 1, launching(2)),
      );
      assert.deepEqual([...outer.readSync(), ...inner.readSync()], [3, 3, 300]);
    }),
  );
});

describe('struct', () => {
  it(
    "has the compiler's own layout, for random fields and nestings",
    opened((gpu) => {
      const [random, types, structs] = [seeded(2), builtInTypes(), []];
      const threes = types.filter(({ lanes }) => lanes === 3 || lanes === 1);
      for (let at = 0; at < 40; at++) {
        const small = structs.filter(({ size }) => size < 300);
        const field = () =>
          small.length > 0 && random.below(4) === 0
            ? random.pick(small)
            : random.pick(random.pick([types, threes])).name;
        const fields = Array.from({ length: 1 + random.below(6) }, (_, index) => [`f${index}`, field()]);
        structs.push(cl.struct(`S${at}`, Object.fromEntries(fields)));
      }
      const facts = structs.flatMap(({ name, size, alignment, offsets }) => [
        [`sizeof(${name})`, size],
        [`__alignof__(${name})`, alignment],
        ...Object.entries(offsets).map(([field, offset]) => [`__builtin_offsetof(${name}, ${field})`, offset]),
      ]);
      const source = `kernel void layout(global int* out) { ${facts.map(([fact], at) => `out[${at}] = ${fact};`).join('\n')} }`;
      const out = gpu.zeros(Int32Array, facts.length);
      gpu.compileSync([...structs.map((it) => it.source), source]).kernels.layout({ global: 1 }, out);
      assert.deepEqual(
        [...out.readSync()].map((value, at) => [facts[at][0], value]),
        facts,
      );
      const valueOf = (field) =>
        field.fields
          ? Object.fromEntries(Object.entries(field.fields).map(([name, inner]) => [name, valueOf(inner)]))
          : sample(
              random,
              types.find(({ name }) => name === field),
            );
      for (const type of structs) {
        const values = [valueOf(type), valueOf(type)];
        assert.deepEqual(type.unpack(type.pack(values)), values);
      }
    }),
  );

  it(
    'goes to a kernel by value and in arrays, and comes back',
    opened(async (gpu) => {
      const Body = cl.struct('Body', { tag: 'char', at: 'float3', mass: 'long' });
      assert.deepEqual([Body.size, Body.offsets], [48, { tag: 0, at: 16, mass: 32 }]);
      const move =
        'kernel void move(global Body* all, Body by) { global Body* b = all + get_global_id(0); b->at += by.at; b->mass *= by.mass; }';
      const bodies = gpu.array(
        Body.pack([
          { tag: 1, at: [1, 2, 3], mass: 4 },
          { tag: -2, at: [0, 0, 0], mass: 5n },
        ]),
      );
      (await gpu.compile([Body.source, move])).kernels.move(
        { global: 2 },
        bodies,
        Body.pack({ tag: 0, at: [1, 1, 1], mass: 2 }),
      );
      assert.deepEqual(Body.unpack(await bodies.read()), [
        { tag: 1, at: [2, 3, 4], mass: 8n },
        { tag: -2, at: [1, 1, 1], mass: 10n },
      ]);
      throwsCode(
        () => gpu.compileSync([Body.source, cl.struct('Body', { tag: 'int' }).source, move]),
        'BUILD_PROGRAM_FAILURE',
      );
    }),
  );

  it('names the field that is wrong', () => {
    const Pair = cl.struct('Pair', { inner: cl.struct('Inner', { at: 'int2' }), weight: 'half' });
    const good = { inner: { at: [1, 2] }, weight: -0.5 };
    assert.deepEqual(Pair.unpack(Pair.pack(good)), [good]);
    assert.throws(() => Pair.pack([good, { ...good, inner: { at: [1] } }]), /value\[1\]\.inner\.at must be 2 numbers/);
    assert.throws(() => Pair.pack({ inner: good.inner }), /value\.weight must be a number/);
    assert.throws(() => Pair.unpack(new Uint8Array(17)), /a multiple of Pair's 16, got 17/);
    assert.throws(() => cl.struct('S', { a: 'bool' }), /fields\.a must be a built-in type/);
    for (const fields of [{}, { global: 'int' }, { 'a b': 'int' }])
      assert.throws(() => cl.struct('S', fields), RangeError);
  });
});
