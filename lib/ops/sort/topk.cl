// The kernels of a selection. A row is cut into *blocks* of equal width, and a tail that is shorter. So many `lanes` of a
// GPU's group share each block.

typedef struct {
  // The keys of a row and of a block, and the blocks that a kernel takes of each row and in all.
  uint length, width, perRow, count;
  // The items of a block, which are a power of two, and the blocks of a group.
  uint lanes, perGroup;
  // What `ordinal_of` takes.
  int flip;
} Blocks;

// Leaves the greatest ordinal of each block.
KERNEL best_of_blocks(Blocks blocks, global const Key* keys, long keysStart, global Key* bests) {
  local Key shared[GROUP];
  const uint item = get_local_id(0), lane = item % blocks.lanes;
  for (uint turn = 0; turn < (IS_GPU ? 1 : blocks.perGroup); turn++) {
    const uint block = group_id() * blocks.perGroup + turn + item / blocks.lanes, row = block / blocks.perRow;
    const long first = keysStart + (long)row * blocks.length + (block - row * blocks.perRow) * blocks.width;
    const int width = block < blocks.count ? blocks.width : 0;
    Key best = 0;
    for (int at = IS_GPU ? lane : 0; at < width; at += IS_GPU ? blocks.lanes : 1) {
      const Key ordinal = ordinal_of(keys[first + at], blocks.flip);
      best = ordinal > best ? ordinal : best;
    }
#if IS_GPU
    shared[item] = best;
    for (uint distance = blocks.lanes / 2; distance > 0; distance /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      if (lane < distance) shared[item] = best = max(best, shared[item + distance]);
    }
#endif
    if (lane == 0 && block < blocks.count) bests[block] = best;
  }
}

// Copies the blocks that were `chosen` of each row, with their keys' indices. The row's last block is its tail.
KERNEL gather_blocks(Blocks blocks, global const uint* chosen, global const Key* keys, long keysStart, global Key* newKeys,
                     global uint* indices) {
  const uint item = get_local_id(0), k = blocks.perRow - 1, tail = blocks.length % blocks.width;
  for (uint turn = 0; turn < (IS_GPU ? 1 : blocks.perGroup); turn++) {
    const uint block = group_id() * blocks.perGroup + turn + item / blocks.lanes, row = block / blocks.perRow;
    if (block >= blocks.count) return;
    const uint place = block - row * blocks.perRow;
    const uint first = place < k ? chosen[row * k + place] * blocks.width : blocks.length - tail;
    const long to = (long)row * (k * blocks.width + tail) + place * blocks.width;
    for (uint at = item % blocks.lanes; at < (place < k ? blocks.width : tail); at += blocks.lanes) {
      newKeys[to + at] = keys[keysStart + (long)row * blocks.length + first + at];
      indices[to + at] = first + at;
    }
  }
}
