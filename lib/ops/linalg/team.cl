// A *team* is TEAM work-items, its *members*, that work on one matrix. Small matrices have several teams to a work-group.
// On a CPU, and for the smallest matrices on a GPU, a team is one item and meets no barrier.

#define TEAMS (GROUP / TEAM)

INLINE int member(void) { return get_local_id(0) % TEAM; }
INLINE int team_in_group(void) { return get_local_id(0) / TEAM; }
INLINE uint team_id(void) { return group_id() * TEAMS + team_in_group(); }

// Whether the item must return at once, where `count` teams have work. PoCL 7.1 can run a group of one twice.
INLINE bool is_idle(uint count) { return TEAM == 1 && (get_local_id(0) >= GROUP || team_id() >= count); }

// A spare team of several members must still pass the barriers. It repeats the last team's work, and stores nothing.
INLINE bool is_spare(uint count) { return team_id() >= count; }
INLINE uint work_of_team(uint count) { return min(team_id(), count - 1); }

INLINE void meet(void) {
#if TEAM > 1
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif
}

// Each member takes every TEAM-th vector of a column. This is its first, of those that have `row` or a later one.
INLINE int first_vector(int row) { return row / WIDTH + member(); }

// The sums, or else the one with the greatest x, and of those the least y.
INLINE Real4 combined(Real4 a, Real4 b, bool isSum) {
  if (isSum) return a + b;
  return b.x > a.x || (b.x == a.x && b.y < a.y) ? b : a;
}

#define FAN (TEAM < 16 ? TEAM : 16)

// Combines what the members have, and gives that to each. `shared` has room for every item of the group.
INLINE Real4 team_reduce(Real4 own, local volatile Real4* shared, bool isSum) {
#if TEAM > 1
  shared += team_in_group() * TEAM;
  shared[member()] = own;
  meet();
#if TEAM > FAN
  if (member() < FAN) {
    UNROLLED for (int other = FAN; other < TEAM; other += FAN) own = combined(own, shared[member() + other], isSum);
    shared[member()] = own;
  }
  meet();
#endif
  own = shared[0];
  UNROLLED for (int other = 1; other < FAN; other++) own = combined(own, shared[other], isSum);
  meet();
#endif
  return own;
}
