// A top-k selection's pass on a CPU: an item keeps the best of its tile so far in order, by insertion.

KERNEL top(Selection pass, global const Key* keys, long keysStart, global const int* indices, global Key* newKeys,
           global int* newIndices) {
  const Candidates tile = find_candidates(pass, keys + keysStart, indices, newKeys, newIndices);
  Key best[MOST_KEPT], least = 0;
  int places[MOST_KEPT], kept = 0;
  for (int at = 0; at < tile.length; at++) {
    const Key rank = rank_of(tile.keys[at], pass.flip);
    if (rank <= least && kept == pass.k) continue;
    int place = kept < pass.k ? kept++ : pass.k - 1;
    for (; place > 0 && best[place - 1] < rank; place--) {
      best[place] = best[place - 1];
      places[place] = places[place - 1];
    }
    best[place] = rank;
    places[place] = at;
    least = best[kept - 1];
  }
  for (int place = 0; place < kept; place++) keep_key(tile, place, places[place]);
}
