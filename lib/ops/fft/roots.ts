// Roots of unity on the host, in doubles.

/** exp(-2 pi i k / n). The angle is brought within an eighth of a turn in integers, so a large one is as exact as any. */
export function root(k: number, n: number): [re: number, im: number] {
  const quarters = Math.round((4 * (k % n)) / n);
  const angle = ((4 * (k % n) - quarters * n) / n) * (Math.PI / 2);
  const c = Math.cos(angle);
  const s = Math.sin(angle);
  return quarters === 1 ? [-s, -c] : quarters === 2 ? [-c, s] : quarters === 3 ? [s, c] : [c, -s];
}
