// Prices a European call option from random paths, with no kernel, and checks it against the Black-Scholes formula.
//
//   node examples/monte-carlo.js [paths]

const cl = require('opencl-napi');

const [spot, strike, rate, volatility, years] = [100, 100, 0.05, 0.2, 1];
const drift = (rate - volatility ** 2 / 2) * years;
const spread = volatility * Math.sqrt(years);
const discount = Math.exp(-rate * years);

/** The chance that a standard normal value is below `z`, from its power series. */
function below(z) {
  let sum = 0;
  for (let odd = 1, term = z; odd < 200; odd += 2, term *= (z * z) / odd) sum += term;
  return 0.5 + (sum * Math.exp((-z * z) / 2)) / Math.sqrt(2 * Math.PI);
}

function blackScholes() {
  const d2 = (Math.log(spot / strike) + drift) / spread;
  return spot * below(d2 + spread) - strike * discount * below(d2);
}

async function main(paths) {
  const gpu = cl.open();
  const z = gpu.random(1).normal(Float32Array, paths);
  const inputs = { z, spot, strike, drift, spread, discount };
  const payoff = gpu.map('discount * fmax(spot * exp(drift + spread * z) - strike, 0.0f)', inputs);
  const price = (await payoff.sum()) / paths;
  const error = Math.sqrt(await gpu.reduce('sum', 'pown(payoff - price, 2)', { payoff, price })) / paths;

  const exact = blackScholes();
  if (!(Math.abs(price - exact) < 4 * error)) throw new Error(`${price} is too far from ${exact}`);
  console.log(`${paths} paths give ${price.toFixed(4)} ± ${error.toFixed(4)}; Black-Scholes gives ${exact.toFixed(4)}`);
}

cl.scope(() => main(Number(process.argv[2] ?? 2 ** 24)));
