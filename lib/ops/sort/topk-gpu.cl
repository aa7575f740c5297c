// A top-k selection's pass on a GPU. Each item finds the best of its own RUN keys. The k-th best of those is a *threshold*
// that no kept key can be behind, which leaves few for a rank sort.

#define ROOM (MOST_KEPT * RUN > GROUP ? MOST_KEPT * RUN : GROUP)

INLINE bool is_ahead(Key rank, int at, Key otherRank, int otherAt) {
  return (rank > otherRank) | ((rank == otherRank) & (at < otherAt));
}

KERNEL top(Selection pass, global const Key* keys, long keysStart, global const int* indices, global Key* newKeys,
           global int* newIndices) {
  local Key ranks[ROOM], threshold;
  local ushort places[ROOM];
  local int thresholdAt, found;
  const Candidates tile = find_candidates(pass, keys + keysStart, indices, newKeys, newIndices);
  const int item = get_local_id(0);
  Key own[RUN];
  UNROLLED for (int turn = 0; turn < RUN; turn++) {
    own[turn] = rank_of(tile.keys[min(item + turn * GROUP, tile.length - 1)], pass.flip);
  }
  Key best = item < tile.length ? own[0] : 0;
  int bestAt = item;
  UNROLLED for (int turn = 1; turn < RUN; turn++) {
    const bool isBetter = (own[turn] > best) & (item + turn * GROUP < tile.length);
    bestAt = isBetter ? item + turn * GROUP : bestAt;
    best = isBetter ? own[turn] : best;
  }
  ranks[item] = best;
  places[item] = bestAt;
  barrier(CLK_LOCAL_MEM_FENCE);

  int ahead = 0;
  for (int other = 0; other < GROUP && ahead < pass.k; other += 4) {
    UNROLLED for (int n = 0; n < 4; n++) ahead += is_ahead(ranks[other + n], places[other + n], best, bestAt);
  }
  if (ahead == pass.k - 1) {
    threshold = best;
    thresholdAt = bestAt;
    found = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  UNROLLED for (int turn = 0; turn < RUN; turn++) {
    const int at = item + turn * GROUP;
    if (at < tile.length && !is_ahead(threshold, thresholdAt, own[turn], at)) {
      const int place = atomic_inc(&found);
      ranks[place] = own[turn];
      places[place] = at;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int mine = item; mine < found; mine += GROUP) {
    int place = 0;
    for (int other = 0; other < found; other++) place += is_ahead(ranks[other], places[other], ranks[mine], places[mine]);
    if (place < pass.k) keep_key(tile, place, places[mine]);
  }
}
