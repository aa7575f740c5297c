// Finds the last place at which each key occurs. A greatest value does not depend on the order of the atomics. Only the
// elements of `last` that are among the keys are touched, so the time does not depend on its length.

#define EACH_KEY(i) \
  for (long i = (long)group_id() * TILE + get_local_id(0), end = min((group_id() + 1L) * TILE, length); i < end; i += GROUP)

KERNEL clear_last(long length, global const int* keys, global int* last) {
  EACH_KEY(i) atomic_xchg(&last[keys[i]], 0);
}

KERNEL find_last(long length, global const int* keys, global int* last) {
  EACH_KEY(i) atomic_max(&last[keys[i]], (int)i);
}

// Leaves for each key the last place of its equals, and in `kept` the key if that is its own place, or else -1.
KERNEL read_last(long length, global const int* keys, global const int* last, global int* places, global int* kept) {
  EACH_KEY(i) {
    const int key = keys[i], place = last[key];
    if (places) places[i] = place;
    kept[i] = place == i ? key : -1;
  }
}
