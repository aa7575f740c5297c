const { assert, cl, RW, build, upload, download, throwsCode, itWith, scoped } = require('./support');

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
    assert.deepEqual(
      [cl.getImageInfo(shared, cl.IMAGE_BUFFER) === backing, read(queue, shared, [8])],
      [true, [...pixels(8)]],
    );
    throwsCode(
      () => cl.createImage(context, RW, FORMAT, { type: cl.MEM_OBJECT_IMAGE1D_BUFFER, width: 9, buffer: backing }),
      'INVALID_IMAGE_DESCRIPTOR',
    );
  });

  itWithImages(
    "makes images with OpenCL 1.1's functions, and answers queries",
    ({ context, queue }) => {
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
      const answers = [cl.IMAGE_FORMAT, cl.IMAGE_ELEMENT_SIZE, cl.IMAGE_DEPTH].map((name) =>
        cl.getImageInfo(deep, name),
      );
      assert.deepEqual(answers, [FORMAT, 4, 2]);
      const formats = cl.getSupportedImageFormats(context, RW, cl.MEM_OBJECT_IMAGE2D);
      assert.ok(formats.some((format) => JSON.stringify(format) === JSON.stringify(FORMAT)));
      throwsCode(() => cl.getImageInfo(cl.createBuffer(context, RW, 4), cl.IMAGE_WIDTH), 'INVALID_MEM_OBJECT');
    },
    'row pitches at creation',
  );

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
