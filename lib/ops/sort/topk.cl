// Keeps the best `k` keys of each tile of a row, best first. Equal keys keep their order, so the next pass can take the
// kept ones as a shorter row. `indices` is null in the first pass, where a key's index is its place.

#define RANK_AT(at) (opencl_napi_rank(row[at]) ^ mask)
#define KEEP(place, at)                                                              \
  {                                                                                  \
    ((global KEY*)newKeys)[to + (place)] = row[at];                                  \
    newIndices[to + (place)] = indices ? indices[from + (at)] : (int)first + (at);   \
  }
#define IS_AHEAD(rank, at, otherRank, otherAt) (((rank) > (otherRank)) | (((rank) == (otherRank)) & ((at) < (otherAt))))

KERNEL opencl_napi_top(long length, uint tiles, int tileLength, long newLength, int k, int flip, global const void* keys,
                       long keysStart, global const int* indices, global void* newKeys, global int* newIndices) {
  const uint line = (uint)get_group_id(0) / tiles, tile = (uint)get_group_id(0) % tiles;
  const long first = (long)tile * tileLength, from = line * length + first, to = line * newLength + (long)tile * k;
  const int count = min(length - first, (long)tileLength);
  global const KEY* row = (global const KEY*)keys + keysStart + from;
  const KEY mask = flip ? ONES : 0;
#if GROUP == 1
  KEY best[MOST_KEPT];
  int places[MOST_KEPT], kept = 0;
  KEY least = 0;
  for (int at = 0; at < count; at++) {
    const KEY rank = RANK_AT(at);
    if (rank <= least && kept == k) continue;
    int place = kept < k ? kept++ : k - 1;
    for (; place > 0 && best[place - 1] < rank; place--) {
      best[place] = best[place - 1];
      places[place] = places[place - 1];
    }
    best[place] = rank;
    places[place] = at;
    least = best[kept - 1];
  }
  for (int place = 0; place < kept; place++) KEEP(place, places[place])
#else
  // Each item finds the best of its own keys. No key behind the k-th of those can be kept, which leaves few to order.
#define RUN (TILE / GROUP)
#define ROOM (MOST_KEPT * RUN > GROUP ? MOST_KEPT * RUN : GROUP)
  local KEY ranks[ROOM], barRank;
  local ushort places[ROOM];
  local int barAt, found;
  const int item = get_local_id(0);
  KEY own[RUN];
  UNROLLED for (int turn = 0; turn < RUN; turn++) own[turn] = RANK_AT(min(item + turn * GROUP, count - 1));
  KEY best = item < count ? own[0] : 0;
  int bestAt = item;
  UNROLLED for (int turn = 1; turn < RUN; turn++) {
    const bool isBetter = (own[turn] > best) & (item + turn * GROUP < count);
    bestAt = isBetter ? item + turn * GROUP : bestAt;
    best = isBetter ? own[turn] : best;
  }
  ranks[item] = best;
  places[item] = bestAt;
  barrier(CLK_LOCAL_MEM_FENCE);
  int ahead = 0;
  for (int other = 0; other < GROUP && ahead < k; other += 4) {
    UNROLLED for (int n = 0; n < (GROUP < 4 ? GROUP : 4); n++) ahead += IS_AHEAD(ranks[other + n], places[other + n], best, bestAt);
  }
  if (ahead == k - 1) {
    barRank = best;
    barAt = bestAt;
    found = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLLED for (int turn = 0; turn < RUN; turn++) {
    const int at = item + turn * GROUP;
    if (at < count && !IS_AHEAD(barRank, barAt, own[turn], at)) {
      const int place = atomic_inc(&found);
      ranks[place] = own[turn];
      places[place] = at;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int mine = item; mine < found; mine += GROUP) {
    int place = 0;
    for (int other = 0; other < found; other++) place += IS_AHEAD(ranks[other], places[other], ranks[mine], places[mine]);
    if (place < k) KEEP(place, places[mine])
  }
#endif
}
