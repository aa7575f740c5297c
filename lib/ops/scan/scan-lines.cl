// Running totals along the middle axis of a contiguous (outer, length, inner), where that axis is short or strided.
// An item takes one chunk of one line, and neighbouring items take neighbouring lines. The passes are as in `scan.cl`.

#define EACH_CHUNK                                                                                  \
  const long firstItem = get_group_id(0) * (long)CHUNKS_TILE, endItem = min(firstItem + CHUNKS_TILE, items); \
  for (long own = firstItem + get_local_id(0); own < endItem; own += GROUP)
#define FIND_CHUNK                                                                                  \
  const long row = inner == 1 ? own : own / inner, outer = chunks == 1 ? row : row / chunks;        \
  const long from = (row - outer * chunks) * CHUNK;                                                 \
  const long first = (outer * length + from) * inner + own - row * inner;                           \
  const int count = min(length - from, (long)CHUNK)

KERNEL opencl_napi_chunk_totals(long items, long length, long inner, long chunks, global void* totals INPUTS FLAG) {
  WATCH;
  EACH_CHUNK {
    FIND_CHUNK;
    TOTAL total = IDENTITY;
    for (int k = 0; k < count; k++) total = COMBINE(total, VALUE_AT(first + k * inner));
    ((global TOTAL*)totals)[own] = total;
  }
  REPORT;
}

KERNEL opencl_napi_scan_chunks(long items, long length, long inner, long chunks, global const void* totals, global void* out,
                               int isExclusive INPUTS FLAG) {
  WATCH;
  EACH_CHUNK {
    FIND_CHUNK;
    const TOTAL carried = opencl_napi_carried(totals, from == 0 ? -1 : own PASS_NOTE);
    TOTAL total = IDENTITY;
    for (int k = 0; k < count; k++) {
      const TOTAL next = COMBINE(total, VALUE_AT(first + k * inner));
      STORE(out, first + k * inner, COMBINE(carried, isExclusive ? total : next));
      total = next;
    }
  }
  REPORT;
}
