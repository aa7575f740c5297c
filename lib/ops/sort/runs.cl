// What the sorts by comparison share. A *run* is a part of a row that is in order. The first kernel makes runs of a tile's
// length, which is all that a short row needs. It gives a tile as many whole rows as fit.

typedef struct {
  // The keys of the array and of a row, and how many of each row's first are kept.
  uint keyCount, length, kept;
  // What `ordinal_of` takes.
  int flip;
} RunPass;

typedef struct {
  // Its first key's row and index there, its keys, and those of each of its runs.
  uint row, index;
  int count, width;
} RunTile;

INLINE RunTile find_run_tile(RunPass pass) {
  const uint tilesPerRow = (pass.length - 1) / TILE + 1, rowsPerTile = max(TILE / pass.length, 1u);
  const uint row = group_id() / tilesPerRow * rowsPerTile, index = group_id() % tilesPerRow * TILE;
  const uint width = min(pass.length - index, (uint)TILE);
  const RunTile tile = {row, index, min(rowsPerTile * width, pass.keyCount - row * pass.length), width};
  return tile;
}

typedef struct {
  global const Key* keys;
  global Key* newKeys;
  global const Value* values;
  global Value* newValues;
} Arrays;

#define ARRAYS {keys + keysStart, newKeys + newKeysStart, values ? values + valuesStart : values, newValues + newValuesStart}

// Moves the pair at one index of a row to another.
INLINE void move_pair(RunPass pass, Arrays arrays, uint row, uint from, uint to) {
  if (to >= pass.kept) return;
  arrays.newKeys[row * pass.kept + to] = arrays.keys[row * pass.length + from];
  if (HAS_VALUES) arrays.newValues[row * pass.kept + to] = value_of(arrays.values, row * pass.length + from, from);
}
