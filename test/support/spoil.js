// Wrong arguments, made from right ones.

const detached = new Uint8Array(64);
structuredClone(detached.buffer, { transfer: [detached.buffer] });
const oddities = [undefined, null, Symbol('odd'), {}, 1n, 'a\0b'];
const numbers = [NaN, -1, 0, 1, 3, 0.5, 2 ** 31, 2 ** 32 - 1, 2 ** 32, 2 ** 53 - 1, Infinity];
const memory = [
  detached,
  detached.buffer,
  new Uint8Array(0),
  new Uint8Array(1),
  new ArrayBuffer(64, { maxByteLength: 128 }),
];

/** `interrupted` says that a getter in an argument has released the others. */
const state = { interrupted: false };

/** Wrong values for one that is right, each a function of the right arguments. `others` gives those for one of the library's objects. */
function* spoil(right, others) {
  const constants = (values) => values.map((value) => () => value);
  yield* constants(oddities);
  if (typeof right === 'number') yield* constants(numbers);
  if (ArrayBuffer.isView(right) || right instanceof ArrayBuffer) yield* constants(memory);
  const isObject = right?.kind || right?.release;
  if (isObject) yield* [...others(right), () => Object.create(right)];
  if (
    isObject ||
    typeof right !== 'object' ||
    right === null ||
    ArrayBuffer.isView(right) ||
    right instanceof ArrayBuffer
  )
    return;
  if (Array.isArray(right)) yield* constants([[], new Array(3), new Array(2 ** 32 - 1)]);
  const copy = (value) => (Array.isArray(value) ? [...value] : { ...value });
  const releaseThem = (args) => {
    state.interrupted = true;
    args.flat().forEach((value) => (value?.kind || value?.subarray) && value[Symbol.dispose]?.());
  };
  for (const key of Object.keys(right)) {
    yield (args, own) => Object.defineProperty(copy(own), key, { get: () => (releaseThem(args.splice(0)), own[key]) });
    if (!Object.isFrozen(right))
      for (const wrong of spoil(right[key], others))
        yield (args, own) => Object.assign(copy(own), { [key]: wrong([], own[key]) });
  }
}

module.exports = { spoil, state };
