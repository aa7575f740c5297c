/**
 * The most elements that a CPU's work-item may loop over. Rusticl 22.3 on llvmpipe silently ends an item's loops after
 * 65,535 rounds in all, and this leaves room for the rounds that set up and finish.
 */
export const MOST_ROUNDS = 56 * 1024;

/** The elements that a CPU's work-item takes. Fewer show the cost of starting a group, and more leave cores idle. */
export const CPU_TILE = 16 * 1024;

/** The widest vectors of a CPU. A narrower one takes each in several parts. */
export const CPU_VECTOR_BYTES = 64;

/** The local memory that a GPU's driver may add to what a kernel declares. */
export const DRIVER_LOCAL_BYTES = 64;
