// Totals a table of sales by shop and finds the best shops, with no kernel, and checks that against a plain loop.
//
//   node examples/group-by.js [rows]

const assert = require('node:assert/strict');
const cl = require('opencl-napi');

const SHOPS = 1000;

/** `sales` has a device array for each column. Prices are in cents, so the totals are exact. */
function bestShops(gpu, sales) {
  const revenue = gpu.reduce('sum', 'quantity * price', sales, { by: 'shop', length: SHOPS });
  return revenue.topk(3);
}

async function main(rows) {
  const column = (Type, count) => Type.from({ length: rows }, () => Math.floor(Math.random() * count));
  const [shop, quantity, price] = [column(Uint16Array, SHOPS), column(Uint8Array, 10), column(Int32Array, 100_000)];

  const gpu = cl.open();
  const best = bestShops(gpu, { shop: gpu.array(shop), quantity: gpu.array(quantity), price: gpu.array(price) });
  const [shops, revenues] = [await best.indices.read(), await best.values.read()];

  const totals = new BigInt64Array(SHOPS);
  shop.forEach((key, row) => (totals[key] += BigInt(quantity[row] * price[row])));
  assert.deepEqual(revenues, totals.toSorted().reverse().slice(0, 3));
  shops.forEach((key, place) => assert.equal(totals[key], revenues[place]));
  shops.forEach((key, place) => console.log(`Shop ${key} took ${revenues[place]} cents`));
}

module.exports = { bestShops };
if (require.main === module) cl.scope(() => main(Number(process.argv[2] ?? 4_000_000)));
