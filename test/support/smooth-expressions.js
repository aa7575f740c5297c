/**
 * An expression of the arrays `a` and `b`, which hold 1 to 50, and the number `k`, which is 2 to 20. It is continuous in `k`,
 * and stays far within 32 bits.
 */
function smoothExpression(random, depth = 3) {
  const number = () => random.pick(['k', 'k', '(k + 1)', '(a * k)', '(k + b)', 'max(k, 3)', '(b % (k + 60) + 1)']);
  if (depth === 0) return random.pick(['a', 'b', 'i', '7', number()]);
  const part = () => smoothExpression(random, depth - 1);
  return random.pick([
    () => `(${part()} / ${number()})`,
    () => `(${part()} / ${number()} * 20)`,
    () => `((${part()} + k) / ${random.pick(['a', 'b', '3'])})`,
    () => `(${part()} ${random.pick('+-')} ${part()})`,
    () => `${random.pick(['min', 'max'])}(${part()}, ${part()})`,
    () => `(a > b ? ${part()} : ${part()})`,
    () => `abs(${part()})`,
  ])();
}

module.exports = { smoothExpression };
