const { assert, cl, RW, build, upload, download, throwsCode, has, itWith, scoped } = require('../support');

const FORMAT = { channel_order: cl.RGBA, channel_data_type: cl.UNSIGNED_INT8 };
const COPY = RW | cl.MEM_COPY_HOST_PTR;
/** Each pixel is one number. */
const pixels = (length) => Uint32Array.from({ length }, (_, index) => index);

function read(queue, image, region, origin = [0]) {
  const host = new Uint32Array(region.reduce((a, b) => a * b));
  cl.enqueueReadImage(queue, image, true, origin, region, 0, 0, host);
  return [...host];
}

describe('images and samplers', () => {
  const itWithImages = (title, body, ...needs) => itWith(['images', ...needs], title, scoped(body));

  itWithImages('makes every type of image', ({ context, queue }) => {
    const backing = upload(context, pixels(8));
    for (const [description, region] of [
      [{ type: cl.MEM_OBJECT_IMAGE1D, width: 8 }, [8]],
      [{ type: cl.MEM_OBJECT_IMAGE1D_ARRAY, width: 4, array_size: 2 }, [4, 2]],
      [{ type: cl.MEM_OBJECT_IMAGE2D, width: 4, height: 2 }, [4, 2]],
      [{ type: cl.MEM_OBJECT_IMAGE2D_ARRAY, width: 2, height: 2, array_size: 2 }, [2, 2, 2]],
      [{ type: cl.MEM_OBJECT_IMAGE3D, width: 2, height: 2, depth: 2 }, [2, 2, 2]],
    ]) {
      const image = cl.createImage(context, COPY, FORMAT, description, pixels(8));
      assert.deepEqual(
        [cl.getMemObjectInfo(image, cl.MEM_TYPE), read(queue, image, region)],
        [description.type, [...pixels(8)]],
      );
      assert.throws(() => cl.createImage(context, COPY, FORMAT, description, pixels(7)), RangeError);
    }
    const shared = cl.createImage(context, RW, FORMAT, {
      type: cl.MEM_OBJECT_IMAGE1D_BUFFER,
      width: 8,
      buffer: backing,
    });
    assert.equal(cl.getImageInfo(shared, cl.IMAGE_BUFFER), backing);
    if (has('commands on 1D buffer images')) assert.deepEqual(read(queue, shared, [8]), [...pixels(8)]);
    else throwsCode(() => read(queue, shared, [8]), 'INVALID_OPERATION', /the image's buffer/);
    throwsCode(
      () => cl.createImage(context, RW, FORMAT, { type: cl.MEM_OBJECT_IMAGE1D_BUFFER, width: 9, buffer: backing }),
      'INVALID_IMAGE_DESCRIPTOR',
    );
  });

  itWithImages("makes images with OpenCL 1.1's functions, and answers queries", ({ context, queue }) => {
    const [flat, deep] = [
      cl.createImage2D(context, COPY, FORMAT, 2, 2, 12, pixels(6)),
      cl.createImage3D(context, COPY, FORMAT, 1, 2, 2, 0, 0, pixels(4)),
    ];
    assert.deepEqual(
      [read(queue, flat, [2, 2]), read(queue, deep, [1, 2, 2])],
      [
        [0, 1, 3, 4],
        [0, 1, 2, 3],
      ],
    );
    const answers = [cl.IMAGE_FORMAT, cl.IMAGE_ELEMENT_SIZE, cl.IMAGE_DEPTH].map((name) => cl.getImageInfo(deep, name));
    assert.deepEqual(answers, [FORMAT, 4, 2]);
    const formats = cl.getSupportedImageFormats(context, RW, cl.MEM_OBJECT_IMAGE2D);
    assert.ok(formats.some((format) => JSON.stringify(format) === JSON.stringify(FORMAT)));
    throwsCode(() => cl.getImageInfo(cl.createBuffer(context, RW, 4), cl.IMAGE_WIDTH), 'INVALID_MEM_OBJECT');
  });

  for (const [title, description, region, expected] of [
    ['a row pitch', { type: cl.MEM_OBJECT_IMAGE2D, width: 2, height: 2, row_pitch: 12 }, [2, 2], [0, 1, 3, 4]],
    [
      'a slice pitch',
      { type: cl.MEM_OBJECT_IMAGE3D, width: 1, height: 2, depth: 2, slice_pitch: 12 },
      [1, 2, 2],
      [0, 1, 3, 4],
    ],
    [
      'both pitches',
      { type: cl.MEM_OBJECT_IMAGE2D_ARRAY, width: 1, height: 2, array_size: 2, row_pitch: 8, slice_pitch: 24 },
      [1, 2, 2],
      [0, 2, 6, 8],
    ],
    [
      '1D layers a row pitch apart',
      { type: cl.MEM_OBJECT_IMAGE1D_ARRAY, width: 2, array_size: 2, row_pitch: 12 },
      [2, 2],
      [0, 1, 3, 4],
    ],
    [
      '1D layers a slice pitch apart',
      { type: cl.MEM_OBJECT_IMAGE1D_ARRAY, width: 2, array_size: 2, slice_pitch: 16 },
      [2, 2],
      [0, 1, 4, 5],
    ],
  ]) {
    itWithImages(`makes an image from host data with ${title}`, ({ context, queue }) => {
      const make = (flag) => cl.createImage(context, RW | flag, FORMAT, description, pixels(12));
      assert.deepEqual(read(queue, make(cl.MEM_COPY_HOST_PTR), region), expected);
      if (has(`images over host memory with gaps${description.slice_pitch ? ' between slices' : ''}`))
        assert.deepEqual(read(queue, make(cl.MEM_USE_HOST_PTR), region), expected);
      else throwsCode(() => make(cl.MEM_USE_HOST_PTR), 'INVALID_OPERATION', /MEM_COPY_HOST_PTR/);
    });
  }

  itWithImages('reads and writes the layers of a 1D array a slice pitch apart', ({ context, queue }) => {
    const image = cl.createImage(context, RW, FORMAT, { type: cl.MEM_OBJECT_IMAGE1D_ARRAY, width: 2, array_size: 2 });
    cl.enqueueWriteImage(queue, image, true, [0], [2, 2], 0, 16, pixels(6));
    assert.deepEqual(read(queue, image, [2, 2]), [0, 1, 4, 5]);
    const host = new Uint32Array(6).fill(9);
    cl.enqueueReadImage(queue, image, true, [0], [2, 2], 8, 16, host);
    assert.deepEqual([...host], [0, 1, 9, 9, 4, 5]);
  });

  itWithImages('moves the right pixels of a 1D buffer image, or refuses to', ({ context, queue }) => {
    const written = (command) => (image, buffer) => (command(image), download(queue, buffer, Uint32Array));
    const commands = [
      [(image) => read(queue, image, [2], [1]), [1, 2]],
      [(image) => [...new Uint32Array(cl.enqueueMapImage(queue, image, true, cl.MAP_READ, [1], [2]).buffer)], [1, 2]],
      [
        written((image) => cl.enqueueWriteImage(queue, image, true, [1], [2], 0, 0, Uint32Array.of(8, 9))),
        [0, 8, 9, 3],
      ],
      [
        written((image) => cl.enqueueCopyBufferToImage(queue, upload(context, pixels(4)), image, 8, [1], [2])),
        [0, 2, 3, 3],
      ],
    ];
    for (const [command, expected] of commands) {
      const buffer = upload(context, pixels(4));
      const image = cl.createImage(context, RW, FORMAT, { type: cl.MEM_OBJECT_IMAGE1D_BUFFER, width: 4, buffer });
      if (has('commands on 1D buffer images')) assert.deepEqual(command(image, buffer), expected);
      else throwsCode(() => command(image, buffer), 'INVALID_OPERATION', /the image's buffer/);
    }
  });

  itWithImages(
    'makes an image with an empty list of properties',
    ({ context, queue }) => {
      const image = cl.createImageWithProperties(
        context,
        null,
        COPY,
        FORMAT,
        { type: cl.MEM_OBJECT_IMAGE1D, width: 2 },
        pixels(2),
      );
      assert.deepEqual(read(queue, image, [2]), [0, 1]);
    },
    'OpenCL 3.0',
  );

  itWithImages('writes, fills and copies, within the image and the host data', ({ context, queue }) => {
    const [a, b] = [0, 1].map(() => cl.createImage2D(context, RW, FORMAT, 3, 2));
    const buffer = upload(context, Uint32Array.of(70, 80));
    cl.enqueueWriteImage(queue, a, false, [0, 0], [3, 2], 0, 0, pixels(6));
    cl.enqueueFillImage(queue, b, Uint32Array.of(9, 0, 0, 0), [0, 0], [3, 2]);
    cl.enqueueCopyImage(queue, a, b, [1, 1], [0, 0], [2, 1]);
    cl.enqueueCopyBufferToImage(queue, buffer, b, 4, [2, 1], [1, 1]);
    cl.enqueueCopyImageToBuffer(queue, a, buffer, [2, 0], [1, 2], 0);
    assert.deepEqual(
      [read(queue, b, [3, 2]), download(queue, buffer, Uint32Array)],
      [
        [4, 5, 9, 9, 9, 80],
        [2, 5],
      ],
    );
    assert.throws(() => cl.enqueueReadImage(queue, a, true, [0], [3, 2], 16, 0, pixels(6)), RangeError);
    assert.throws(() => cl.enqueueFillImage(queue, a, new Uint8Array(4), [0], [1]), RangeError);
    throwsCode(() => read(queue, a, [2, 2], [2, 0]), 'INVALID_VALUE', /not within the image/);
    throwsCode(() => cl.enqueueCopyImageToBuffer(queue, a, buffer, [0], [3], 0), 'INVALID_VALUE');
  });

  itWithImages('maps a region, with its pitch', ({ context, queue }) => {
    const image = cl.createImage2D(context, COPY, FORMAT, 4, 4, 0, pixels(16));
    const { buffer, rowPitch } = cl.enqueueMapImage(queue, image, true, cl.MAP_READ, [1, 2], [2, 2]);
    const view = new Uint32Array(buffer);
    assert.deepEqual([view[0], view[rowPitch / 4], view.at(-1)], [9, 13, 14]);
    cl.enqueueUnmapMemObject(queue, image, buffer);
    assert.equal(view.length, 0);
  });

  itWithImages('samples in a kernel, also if the sampler is released before it runs', ({ context, queue }) => {
    const source =
      'kernel void pick(read_only image2d_t from, sampler_t how, global uint* out) { *out = read_imageui(from, how, (int2)(9, 0)).x; }';
    const kernel = cl.createKernel(build(context, source), 'pick');
    const [sampler, out, gate] = [
      cl.createSampler(context, false, cl.ADDRESS_CLAMP_TO_EDGE, cl.FILTER_NEAREST),
      cl.createBuffer(context, RW, 4),
      cl.createUserEvent(context),
    ];
    assert.deepEqual(
      [cl.SAMPLER_NORMALIZED_COORDS, cl.SAMPLER_ADDRESSING_MODE].map((name) => cl.getSamplerInfo(sampler, name)),
      [false, cl.ADDRESS_CLAMP_TO_EDGE],
    );
    cl.setKernelArg(kernel, 0, 'image2d_t', cl.createImage2D(context, COPY, FORMAT, 4, 1, 0, pixels(4)));
    cl.setKernelArg(kernel, 1, null, sampler);
    cl.setKernelArg(kernel, 2, null, out);
    throwsCode(() => cl.setKernelArg(kernel, 0, 'cl_mem', out), 'INVALID_MEM_OBJECT', /takes an image/);
    throwsCode(() => cl.setKernelArg(kernel, 1, 'long', 1), 'INVALID_SAMPLER');
    cl.enqueueTask(queue, kernel, [gate]);
    sampler.release();
    cl.setUserEventStatus(gate, cl.COMPLETE);
    assert.deepEqual(download(queue, out, Uint32Array), [3]);
  });

  itWithImages(
    'makes a sampler from a list of properties',
    ({ context }) => {
      const sampler = cl.createSamplerWithProperties(context, [
        cl.SAMPLER_NORMALIZED_COORDS,
        true,
        cl.SAMPLER_FILTER_MODE,
        cl.FILTER_LINEAR,
      ]);
      assert.equal(cl.getSamplerInfo(sampler, cl.SAMPLER_FILTER_MODE), cl.FILTER_LINEAR);
    },
    'OpenCL 2.0',
  );
});
