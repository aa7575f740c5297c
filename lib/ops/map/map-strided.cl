// Stores VALUE_AT for each element, where the operands have any strides.

#define PUT_VALUE(k, i) STORE(out, PLACE(out, i), values[k])

KERNEL opencl_napi_map(TILING, OUT INPUTS STRIDES FLAG) {
  WATCH;
  ENTER_TILE(get_group_id(0));
  TOTAL values[BATCH];
  EACH_ELEMENT(GET_VALUE, PUT_VALUE);
  REPORT;
}
