// A seeded generator for property tests. FUZZ_SEED chooses another sequence.

function seeded(salt = 0) {
  let state = Number(process.env.FUZZ_SEED ?? 1) * 7919 + salt;
  const uint = () => {
    let mixed = (state = (state + 0x9e3779b9) | 0);
    mixed = Math.imul(mixed ^ (mixed >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return (mixed ^ (mixed >>> 15)) >>> 0;
  };
  const below = (count) => uint() % count;
  return { uint, below, pick: (items) => items[below(items.length)] };
}

module.exports = { seeded };
