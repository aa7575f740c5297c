// Sums by key on a GPU, by atomic additions of integers, whose order cannot matter. A float is added exactly, as an integer
// multiple of the least one, and its sum is rounded once: a Kulisch accumulator.
//
// A key's sum has DIGITS signed digits of 32 bits, so a change of its sign carries no further than any other addition. The
// table has a row for each digit and a column for each key. For floats, two more rows count the infinities of each sign,
// and a NaN counts in both.

// A group's view of the table. A word that comes first to its slot in local memory is added to there, so that a key that
// is common does not make all the groups wait for one word.
typedef struct {
  global int* words;
  uint wordCount, keyCount;
  // A slot's tag is the place of the word that has it.
  local int* sums;
  local uint* tags;
} Table;

#define FREE UINT_MAX

// Adds the low 32 bits of `value` to a word, and returns what is carried to the next digit.
INLINE long add_digit(Table table, bool isCached, uint at, long value) {
  const int digit = value;
  if (digit == 0) return value >> 32;
  const uint slot = at % SLOTS;
  if (isCached && table.wordCount > SLOTS) {
    const uint tag = atomic_cmpxchg(table.tags + slot, FREE, at);
    isCached = tag == FREE || tag == at;
  }
  const long sum = (long)digit + (isCached ? atomic_add(table.sums + slot, digit) : atomic_add(table.words + at, digit));
  return (value >> 32) + (digit < 0) + (sum >> 32) + ((int)sum < 0);
}

INLINE void add_digits(Table table, bool isCached, uint at, long value) {
  ROLLED for (; value != 0 && at < table.wordCount; at += table.keyCount) value = add_digit(table, isCached, at, value);
}

#if FRACTION_BITS == 0
INLINE void add_value(Table table, uint key, Accumulator value) { add_digits(table, true, key, value); }

INLINE Accumulator sum_of(global const int* column, long keyCount) { return ((ulong)column[keyCount] << 32) + column[0]; }
#else
#define EXPONENT_MASK ((1 << (8 * sizeof(Accumulator) - 1 - FRACTION_BITS)) - 1)

INLINE void add_value(Table table, uint key, Accumulator value) {
  const union {
    Accumulator value;
    Bits bits;
  } given = {value};
  const int exponent = given.bits >> FRACTION_BITS & EXPONENT_MASK, shift = max(exponent - 1, 0);
  if (exponent == EXPONENT_MASK) {
    add_digit(table, true, DIGITS * table.keyCount + key, !(value < 0));
    add_digit(table, true, (DIGITS + 1) * table.keyCount + key, !(value > 0));
    return;
  }
  const long size = (given.bits & ((1L << FRACTION_BITS) - 1)) | (long)(exponent != 0) << FRACTION_BITS;
  const long whole = given.bits >> (8 * sizeof(Bits) - 1) ? -size : size;
  const uint at = shift / 32 * table.keyCount + key;
  const long carried = add_digit(table, true, at, (uint)whole << shift % 32);
  add_digits(table, true, at + table.keyCount, (whole >> (32 - shift % 32)) + carried);
}

INLINE Accumulator sum_of(global const int* column, long keyCount) {
  const int positive = column[DIGITS * keyCount], negative = column[(DIGITS + 1) * keyCount];
  if (positive | negative) return !negative ? INFINITY : !positive ? -INFINITY : NAN;
  long sign = 1, carried = 0;
  for (int row = 0; row < DIGITS; row++) sign = column[row * keyCount] == 0 ? sign : column[row * keyCount] < 0 ? -1 : 1;
  // The magnitude's first 64 bits, of which the last says whether any later one is set.
  ulong leading = 0;
  uint second = 0, third = 0, rest = 0;
  int exponent = 0;
  for (int row = 0; row < DIGITS; row++) {
    carried += sign * column[row * keyCount];
    const uint first = carried, zeros = clz(first);
    if (first != 0) {
      leading = upsample(first, second) << zeros | (ulong)third << zeros >> 32 | ((third << zeros | rest) != 0);
      exponent = 32 * (row - 1) - (int)zeros;
    }
    rest |= third, third = second, second = first;
    carried >>= 32;
  }
  return sign * ldexp((Accumulator)leading, exponent + 1 - (int)(EXPONENT_MASK / 2) - FRACTION_BITS);
}
#endif

// Each group adds every `groups`-th tile to the table, which has been zeroed.
KERNEL tabulate(Tiling tiling, uint tiles, uint groups, uint keyCount, uint wordCount, global int* words, EVALUATOR_PARAMETERS) {
  local int sums[SLOTS];
  local uint tags[SLOTS];
  const Table table = {words, wordCount, keyCount, sums, tags};
  for (int slot = get_local_id(0); slot < SLOTS; slot += GROUP) sums[slot] = 0, tags[slot] = wordCount > SLOTS ? FREE : slot;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint number = group_id(); number < tiles; number += groups) {
    Evaluator e = EVALUATOR;
    Cursor unused = {0};
    const Tile tile = enter_tile(tiling, number, &unused, &e);
    if (tile.count == RUN) {
      // All the loads come first, so that they are in flight together.
      uint keys[RUN];
      Accumulator values[RUN];
      UNROLLED for (int i = 0; i < RUN; i++) keys[i] = key_at(&e, i), values[i] = value_at(&e, i);
      UNROLLED for (int i = 0; i < RUN; i++) add_value(table, keys[i], values[i]);
    } else {
      ROLLED for (int i = 0; i < tile.count; i++) add_value(table, key_at(&e, i), value_at(&e, i));
    }
    report_faults(&e);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int slot = get_local_id(0); slot < SLOTS; slot += GROUP) add_digits(table, false, tags[slot], sums[slot]);
}

KERNEL finish_sums(long keyCount, global const int* words, global Element* out, long outStart, EVALUATOR_PARAMETERS) {
  Evaluator e = EVALUATOR;
  const long key = (long)group_id() * GROUP + get_local_id(0);
  if (key < keyCount) store(out, outStart + key, finish(&e, sum_of(words + key, keyCount)));
  report_faults(&e);
}
