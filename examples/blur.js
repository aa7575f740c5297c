// Blurs a PNG, with OpenCL images from the flat API as arguments of a compute-layer kernel.
// It needs the npm package pngjs.
//
//   node examples/blur.js input.png output.png [radius]

const fs = require('node:fs');
const cl = require('opencl-napi');
const { PNG } = require('pngjs');

const SOURCE = `
constant sampler_t edges = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void blur(read_only image2d_t from, write_only image2d_t to, int radius) {
  int2 here = (int2)(get_global_id(0), get_global_id(1));
  float4 sum = 0;
  for (int y = -radius; y <= radius; y++)
    for (int x = -radius; x <= radius; x++) sum += read_imagef(from, edges, here + (int2)(x, y));
  write_imagef(to, here, sum / ((2 * radius + 1) * (2 * radius + 1)));
}`;

const [input, output, radius = '2'] = process.argv.slice(2);
if (!output || !/^\d+$/.test(radius)) {
  console.error('Usage: node examples/blur.js input.png output.png [radius]');
  process.exit(2);
}

cl.scope(() => {
  const png = PNG.sync.read(fs.readFileSync(input));
  const { width, height, data } = png;
  const gpu = cl.open();
  const format = { channel_order: cl.RGBA, channel_data_type: cl.UNORM_INT8 };
  const shape = { type: cl.MEM_OBJECT_IMAGE2D, width, height };
  const from = cl.createImage(gpu.context, cl.MEM_READ_ONLY | cl.MEM_COPY_HOST_PTR, format, shape, data);
  const to = cl.createImage(gpu.context, cl.MEM_WRITE_ONLY, format, shape);

  gpu.compileSync(SOURCE).kernels.blur({ global: [width, height] }, from, to, Number(radius));
  cl.enqueueReadImage(gpu.queue, to, true, [0, 0], [width, height], 0, 0, data);
  fs.writeFileSync(output, PNG.sync.write(png));
  console.log(`Blurred ${width} x ${height} pixels on ${gpu.name}`);
});
