// Covariance through CLBlast's SYRK, called with koffi on this library's buffers. It needs CLBlast (Debian: libclblast1).
//
//   node examples/clblast.js [rounds]

const koffi = require('koffi');
const cl = require('opencl-napi');
const { SOURCE, randomMatrix, onCpu, check } = require('./covariance');

const clblast = koffi.load({ darwin: 'libclblast.dylib', win32: 'clblast.dll' }[process.platform] ?? 'libclblast.so.1');
const syrk = clblast.func(`int CLBlastSsyrk(int layout, int triangle, int transpose, size_t n, size_t k, float alpha,
  uint64_t a, size_t aOffset, size_t aStride, float beta, uint64_t c, size_t cOffset, size_t cStride,
  const uint64_t* queue, void* event)`);
const [ROW_MAJOR, UPPER, TRANSPOSED] = [101, 121, 112];

// CLBlast keeps the programs that it has built for each context, and with them the context.
cl.registerCache({ name: 'CLBlast', clear: clblast.func('int CLBlastClearCache()') });

/** Opens a device, computes, and releases nothing. */
function covariance(data, rows, columns) {
  const gpu = cl.open();
  const [input, output] = [gpu.array(data), gpu.zeros(Float32Array, columns * columns)];
  gpu.compileSync(SOURCE).kernels.center({ global: columns }, input, rows);

  const [a, c, queue] = [input.buffer, output.buffer, gpu.queue].map(cl.nativeHandle);
  const status = syrk(
    ROW_MAJOR,
    UPPER,
    TRANSPOSED,
    columns,
    rows,
    1 / (rows - 1),
    a,
    0,
    columns,
    0,
    c,
    0,
    columns,
    [queue],
    null,
  );
  if (status !== 0) throw new Error(`CLBlastSsyrk failed with ${status}`);

  const result = output.readSync();
  for (let i = 0; i < columns; i++) for (let j = 0; j < i; j++) result[i * columns + j] = result[j * columns + i];
  return result;
}

function main(rounds) {
  const [rows, columns] = [2048, 64];
  const data = randomMatrix(rows, columns);
  const expected = onCpu(data, rows, columns);
  for (let round = 1; round <= rounds; round++) {
    console.log(
      `round ${round}: within ${check(covariance(data, rows, columns), expected).toExponential(1)} of the CPU`,
    );
  }
  cl.reclaim();
  console.log(`After reclaim(): ${cl.referenceCounts().context.live} contexts are left`);
}

module.exports = { covariance };
if (require.main === module) main(Number(process.argv[2] ?? 3));
