// What the forms of a top-k selection's pass share. A pass keeps the best `k` keys of each tile of a row, best first. Equal
// keys keep their order, so the next pass can take the kept ones as a shorter row.

typedef struct {
  // The keys of a row, before the pass and after it.
  long length, newLength;
  // The tiles of a row, and the keys of a tile.
  uint tiles;
  int tileLength;
  // The keys to keep, and what `rank_of` takes.
  int k, flip;
} Selection;

typedef struct {
  global const Key* keys;
  // It is null in the first pass, where a key's index is its place in its row.
  global const int* indices;
  int firstIndex, length;
  global Key* newKeys;
  global int* newIndices;
} Candidates;

INLINE Candidates find_candidates(Selection pass, global const Key* keys, global const int* indices, global Key* newKeys,
                                  global int* newIndices) {
  const uint row = group_id() / pass.tiles, number = group_id() - row * pass.tiles;
  const long first = (long)number * pass.tileLength;
  const long from = row * pass.length + first, to = row * pass.newLength + (long)number * pass.k;
  const int length = min(pass.length - first, (long)pass.tileLength);
  const Candidates tile = {keys + from, indices ? indices + from : indices, first, length, newKeys + to, newIndices + to};
  return tile;
}

// Keeps the key at `at` as the one in this `place`.
INLINE void keep_key(Candidates tile, int place, int at) {
  tile.newKeys[place] = tile.keys[at];
  tile.newIndices[place] = tile.indices ? tile.indices[at] : tile.firstIndex + at;
}
