// What every program begins with. The host has defined GROUP, the work-items of a group, and IS_GPU.

// Oclgrind 21.10 warns of a loop that it did not unroll, even under `-w`.
#pragma clang diagnostic ignored "-Wpass-failed"

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")

// The number of this work-group. A command with many groups is split into several launches, whose offsets say where each
// begins. So no kernel calls get_group_id, get_num_groups or get_global_id.
INLINE uint group_id(void) { return get_global_offset(1) + get_group_id(0); }
