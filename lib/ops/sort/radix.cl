// What the two kernels of a radix sort's pass share. A pass orders the keys of each row by one *digit* of 8 bits, and
// otherwise keeps their order. `count_digits` makes a histogram of each tile. The counts lie row by row, then digit by
// digit and then tile by tile, so their exclusive scan says where each tile's keys of each digit go. `move` scatters
// them there.

#define DIGITS 256

typedef struct {
  // The keys of a row, its tiles, and the rows.
  long length;
  uint tiles, rows;
  // The place of the digit's lowest bit.
  int shift;
  // All ones for descending order, or else 0. It is a long because Rusticl 22.3 refuses an argument that ends in padding.
  long flip;
} RadixPass;

typedef struct {
  // Its first key's place in the array, and that of its count of the digit 0. Each further digit's is `tiles` further.
  long first, counts;
  // Its first key's index in its row, and its keys.
  uint index;
  int length;
} KeyTile;

INLINE KeyTile find_tile(RadixPass pass) {
  const uint row = group_id() / pass.tiles, number = group_id() - row * pass.tiles;
  const long index = (long)number * TILE;
  const KeyTile tile = {row * pass.length + index, (long)row * DIGITS * pass.tiles + number, index,
                        min(pass.length - index, (long)TILE)};
  return tile;
}

// The bits of a key's ordinal from `shift` up, under `mask`.
INLINE uint bits_of(Key key, RadixPass pass, int shift, uint mask) {
  return ((uint)(ascending_ordinal(key) >> shift) ^ pass.flip) & mask;
}

INLINE uint digit_of(Key key, RadixPass pass) { return bits_of(key, pass, pass.shift, DIGITS - 1); }
