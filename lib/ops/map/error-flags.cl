// Merges the flags of `from` that are in `mask` into the first flag of a new page. The first merge also clears that page.
KERNEL merge_flags(global const int* from, long fromStart, uint mask, int isFirst, global int* page) {
  int code = isFirst ? 0 : page[0];
  for (int at = 0; at < FLAGS_PER_PAGE; at++) code = max(code, mask >> at & 1 ? from[fromStart + at] : 0);
  for (int at = 0; at < FLAGS_PER_PAGE; at++) page[at] = at == 0 ? code : 0;
}
