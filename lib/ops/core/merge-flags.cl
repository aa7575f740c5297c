// A flag that is set if either of two is.

KERNEL opencl_napi_merge_flags(global int* flag, global const int* first, global const int* second) {
  if (get_global_id(0) == 0) *flag = max(*first, *second);
}
