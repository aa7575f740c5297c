// Filters a table of orders, joins it to the customers by a sparse key, and sums it up by region, with no kernel. It checks
// that against a plain loop.
//
//   node examples/join.js [orders]

const assert = require('node:assert/strict');
const cl = require('opencl-napi');

const CUSTOMERS = 5000;

/** The revenue of each region from the orders of at least `least` cents. Orders of unknown customers are left out. */
async function revenueByRegion(gpu, orders, customers, least) {
  const order = customers.id.argsort();
  const ids = customers.id.take(order);
  const at = gpu.map('min(at, last)', { at: ids.searchsorted(orders.customer), last: ids.length - 1 });
  const kept = await gpu.nonzero('cents >= least && ids[at] == customer', { ...orders, ids, at, least });
  const region = customers.region.take(order.take(at.take(kept)));
  const { values: regions, inverse: key } = await region.unique({ inverse: true });
  const cents = orders.cents.take(kept);
  return { regions, revenue: gpu.reduce('sum', 'cents', { cents, key }, { by: 'key', length: regions.length }) };
}

async function main(length) {
  const below = (count) => Math.floor(Math.random() * count);
  const idOf = (number) => Math.imul(number, 0x9e3779b1);
  const id = Int32Array.from({ length: CUSTOMERS }, (_, at) => idOf(at));
  const region = id.map(() => 1000 * (1 + below(4)));
  const customer = Int32Array.from({ length }, () => idOf(below(1.1 * CUSTOMERS)));
  const cents = customer.map(() => below(100_000));

  const gpu = cl.open();
  const orders = { customer: gpu.array(customer), cents: gpu.array(cents) };
  const result = await revenueByRegion(gpu, orders, { id: gpu.array(id), region: gpu.array(region) }, 500);
  const [regions, revenue] = [await result.regions.toArray(), await result.revenue.toArray()];

  const regionOf = new Map(Array.from(id, (key, at) => [key, region[at]]));
  const totals = new Map();
  customer.forEach((key, row) => {
    const own = regionOf.get(key);
    if (own && cents[row] >= 500) totals.set(own, (totals.get(own) ?? 0n) + BigInt(cents[row]));
  });
  assert.deepEqual(new Map(regions.map((it, at) => [it, revenue[at]])), totals);
  regions.forEach((it, at) => console.log(`Region ${it} took ${revenue[at]} cents`));
}

module.exports = { revenueByRegion };
if (require.main === module) cl.scope(() => main(Number(process.argv[2] ?? 4_000_000)));
