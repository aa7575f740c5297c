// Writes a Result to an array of Element. Halves are held as floats, which needs no extension.
INLINE void store(global Element* array, long at, Result value) {
#if IS_HALF
  vstore_half_rte(value, at, (global half*)array);
#else
  array[at] = value;
#endif
}
