// For each of some greatest magnitudes, the power of two that is nearest below it and whose inverse is a normal number too.
// It is NaN for one that is not finite, which is a fault if the call has an error flag.
KERNEL powers_below(uint count, global const Real* greatest, global Real* powers, global Real* inverses,
                    global int* errorFlag, long errorFlagStart) {
  if (is_idle(count)) return;
  const Real size = greatest[team_id()];
  const int exponent = size > 0 ? clamp(ilogb(size), -MOST_EXPONENT, MOST_EXPONENT) : 0;
  powers[team_id()] = isfinite(size) ? ldexp((Real)1, exponent) : NAN;
  inverses[team_id()] = isfinite(size) ? ldexp((Real)1, -exponent) : NAN;
  if (errorFlag && !isfinite(size)) atomic_max(errorFlag + errorFlagStart, NOT_FINITE);
}
