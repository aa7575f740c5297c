// A merge sort on a GPU. Each key finds its own place in a merge, by a binary search of the runs that its own is merged
// with.

// The keys of an item.
#define KEYS_EACH (TILE / GROUP)

// The search for the keys of another run that belong before one key.
typedef struct {
  // The first key that is not yet known to belong before it, and the end of the run.
  uint next, end;
  // The greatest ordinal that belongs before it.
  Key limit;
} Search;

// Of equal keys, those of an earlier run stay first.
INLINE Search begin_search(uint first, uint end, Key ordinal, bool isOtherRunEarlier) {
  const Search search = {first, isOtherRunEarlier || ordinal > 0 ? end : 0, ordinal - !isOtherRunEarlier};
  return search;
}

// Sorts a tile in local memory, by merging pairs of runs from a width of 1 up.
KERNEL sort_tiles(RunPass pass, global const Key* keys, long keysStart, global Key* newKeys, long newKeysStart,
                  global const Value* values, long valuesStart, global Value* newValues, long newValuesStart) {
  local Key ordinals[TILE];
  local ushort origins[TILE];
  const Arrays arrays = ARRAYS;
  const RunTile tile = find_run_tile(pass);
  const uint item = get_local_id(0);
  uint indices[KEYS_EACH];
  UNROLLED for (int k = 0; k < KEYS_EACH; k++) {
    const uint at = item + k * GROUP;
    ordinals[at] = ordinal_of(arrays.keys[tile.row * pass.length + tile.index + min(at, tile.count - 1u)], pass.flip);
    origins[at] = indices[k] = at % tile.width;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint width = 1; width < tile.width; width *= 2) {
    Search searches[KEYS_EACH];
    UNROLLED for (int k = 0; k < KEYS_EACH; k++) {
      const uint at = item + k * GROUP, other = (indices[k] ^ width) & -width, first = at - indices[k];
      const uint end = at < tile.count ? first + min(other + width, (uint)tile.width) : 0;
      searches[k] = begin_search(first + other, end, ordinals[at], indices[k] & width);
    }
    // An item's searches go in step, so that their loads are in flight together.
    for (uint step = width; step > 0; step /= 2) {
      UNROLLED for (int k = 0; k < KEYS_EACH; k++) {
        const uint probe = searches[k].next + step - 1;
        searches[k].next += (probe < searches[k].end) & (ordinals[probe % TILE] <= searches[k].limit) ? step : 0;
      }
    }
    Key ownOrdinals[KEYS_EACH];
    ushort ownOrigins[KEYS_EACH];
    UNROLLED for (int k = 0; k < KEYS_EACH; k++) ownOrdinals[k] = ordinals[item + k * GROUP], ownOrigins[k] = origins[item + k * GROUP];
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED for (int k = 0; k < KEYS_EACH; k++) {
      // `next` counts from the other run's start. For a key of the left run, that is `width` past the pair's start.
      const uint to = searches[k].next + (indices[k] & (width - 1)) - (~indices[k] & width);
      if (item + k * GROUP < tile.count) ordinals[to] = ownOrdinals[k], origins[to] = ownOrigins[k];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  UNROLLED for (int k = 0; k < KEYS_EACH; k++) {
    const uint at = item + k * GROUP;
    if (at < tile.count) move_pair(pass, arrays, tile.row + at / tile.width, tile.index + origins[at], tile.index + indices[k]);
  }
}

// Merges each WAYS neighbouring runs of this width, with an item for each key. Both are powers of two.
KERNEL merge_runs(RunPass pass, uint width, global const Key* keys, long keysStart, global Key* newKeys, long newKeysStart,
                  global const Value* values, long valuesStart, global Value* newValues, long newValuesStart) {
  const Arrays arrays = ARRAYS;
  const uint at = group_id() * GROUP + get_local_id(0), row = at / pass.length, index = at - row * pass.length;
  if (at >= pass.keyCount) return;
  global const Key* rowKeys = arrays.keys + row * pass.length;
  const Key ordinal = ordinal_of(rowKeys[index], pass.flip);
  uint to = (index & -(WAYS * width)) + (index & (width - 1));
  Search searches[WAYS];
  UNROLLED for (int k = 1; k < WAYS; k++) {
    const uint other = (index ^ k * width) & -width;
    searches[k] = begin_search(other, min(other + width, pass.length), ordinal, other < index);
    to -= other;
  }
  for (uint step = width; step > 0; step /= 2) {
    UNROLLED for (int k = 1; k < WAYS; k++) {
      const uint probe = searches[k].next + step - 1;
      const Key theirs = ordinal_of(rowKeys[min(probe, pass.length - 1)], pass.flip);
      searches[k].next += (probe < searches[k].end) & (theirs <= searches[k].limit) ? step : 0;
    }
  }
  UNROLLED for (int k = 1; k < WAYS; k++) to += searches[k].next;
  move_pair(pass, arrays, row, index, to);
}
