const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const support = require('../support');

const { assert, cl, RW, device, info, platformName, rig, throwsCode } = support;
const { node, inChild, itWith, installed, onlyDriver, tempFolder } = support;

const header = installed('cl_ext.h', '/usr/include/CL/cl_ext.h');
const tools = [installed('cc'), installed('cl_layer.h', '/usr/include/CL/cl_layer.h')];
let layer;

/** The environment in which the device has a twin and answers as extensions-layer.c says. */
function imitation(more) {
  if (!layer) {
    layer = path.join(tempFolder(), 'extensions-layer.so');
    execFileSync('cc', ['-shared', '-fPIC', '-o', layer, path.join(__dirname, '..', 'support', 'extensions-layer.c')]);
  }
  return { OPENCL_LAYERS: layer, LAYER_PLATFORM: platformName(), OPENCL_NAPI_DEVICE: undefined, ...more };
}

const imitated = (body) => () => void inChild(body, { env: imitation(), balanced: false });

describe('extensions', () => {
  itWith(header, "have the values of the system's header", () => {
    const defined = [...fs.readFileSync(header.path, 'utf8').matchAll(/^#define CL_(\w+)\s+(0x\w+|\d+)\s*$/gm)];
    const wanted = /^DEVICE_(?!TOPOLOGY_TYPE)\w+_(NV|AMD)$|[UL]UID|ICD_SUFFIX|PCI_BUS_INFO/;
    const checked = defined.filter(([, name]) => name in cl || wanted.test(name));
    assert.ok(checked.length > 25);
    for (const [, name, value] of checked) assert.equal(cl[name], Number(value), name);
  });

  it('give the bytes of any answer', () => {
    const platform = info(cl.DEVICE_PLATFORM);
    const text = (value) => new TextEncoder().encode(`${value}\0`);
    assert.deepEqual(
      cl.getDeviceInfoBytes(device(), cl.DEVICE_VENDOR_ID),
      new Uint8Array(Uint32Array.of(info(cl.DEVICE_VENDOR_ID)).buffer),
    );
    assert.deepEqual(
      cl.getPlatformInfoBytes(platform, cl.PLATFORM_ICD_SUFFIX_KHR),
      text(cl.getPlatformInfo(platform, cl.PLATFORM_ICD_SUFFIX_KHR)),
    );
    throwsCode(() => cl.getDeviceInfoBytes(device(), 0x7777), 'INVALID_VALUE');
  });

  itWith(
    tools,
    'have typed answers, and the adapter keeps its numbers',
    imitated(() => {
      assert.equal(info(cl.DEVICE_UUID_KHR), 'abcd0203-0405-0607-0809-0a0b0c0d0e00');
      assert.equal(info(cl.DEVICE_LUID_VALID_KHR), true);
      assert.deepEqual(info(cl.DEVICE_LUID_KHR), Uint8Array.of(1, 2, 3, 4, 5, 6, 7, 8));
      assert.deepEqual(info(cl.DEVICE_PCI_BUS_INFO_KHR), { domain: 1, bus: 0x65, device: 3, function: 4 });
      assert.deepEqual([info(cl.DEVICE_WARP_SIZE_NV), info(cl.DEVICE_GPU_OVERLAP_NV)], [32, true]);
      assert.equal(info(cl.DEVICE_PROFILING_TIMER_OFFSET_AMD), 2n ** 60n + 1n);
      assert.deepEqual(info(cl.DEVICE_TOPOLOGY_AMD), { bus: 0xc1, device: 2, function: 3 });
      assert.equal(info(cl.DEVICE_BOARD_NAME_AMD), 'card');
      assert.deepEqual(info(cl.DEVICE_GLOBAL_FREE_MEMORY_AMD), [2048, 1024]);
      assert.deepEqual(cl.getDeviceInfoBytes(device(), 0x7777), Uint8Array.of(9, 8, 7));
      const old = require('opencl-napi/node-opencl');
      assert.equal(old.getDeviceInfo(device(), old.DEVICE_WARP_SIZE_NV), 32);
      assert.equal(old.getDeviceInfo(device(), old.DEVICE_GPU_OVERLAP_NV), 1);
    }),
  );

  itWith(
    [...tools, 'images'],
    'of image formats never let the driver pass the end of host data',
    imitated(() => {
      const { context, queue } = rig();
      const shape = { type: cl.MEM_OBJECT_IMAGE2D, width: 2, height: 2 };
      const make = (channel_order, channel_data_type, host) =>
        cl.createImage(context, host ? cl.MEM_COPY_HOST_PTR : RW, { channel_order, channel_data_type }, shape, host);
      const data = Uint8Array.from({ length: 32 }, (_, index) => index);
      for (const format of [
        [cl.RGBA, 0x7001],
        [cl.DEPTH_STENCIL, cl.FLOAT],
      ]) {
        assert.throws(() => make(...format, data.subarray(1)), /has 31 bytes, but the call needs 32/);
        const back = new Uint8Array(32);
        cl.enqueueReadImage(queue, make(...format, data), true, [0, 0], [2, 2], 0, 0, back);
        assert.deepEqual(back, data);
      }
      throwsCode(() => make(cl.RGBA, 0x7002), 'INVALID_IMAGE_FORMAT_DESCRIPTOR');

      const planar = make(cl.NV12_INTEL, cl.UNORM_INT8);
      assert.equal(cl.getImageInfo(planar, cl.IMAGE_WIDTH), 2);
      for (const call of [
        () => make(cl.NV12_INTEL, cl.UNORM_INT8, data),
        () => cl.enqueueWriteImage(queue, planar, true, [0, 0], [2, 2], 0, 0, data),
        () => cl.enqueueMapImage(queue, planar, true, cl.MAP_READ, [0, 0], [2, 2]),
      ])
        throwsCode(call, 'INVALID_OPERATION', /layout of this format is not known/);
    }),
  );
});

describe('the list of devices', () => {
  it('describes each one, and open takes its index', () => {
    const { index, uuid, type, ...rest } = cl.devices().find((listed) => listed.device === device());
    assert.deepEqual(rest, {
      device: device(),
      name: info(cl.DEVICE_NAME).trim(),
      platform: platformName(),
      bytes: info(cl.DEVICE_GLOBAL_MEM_SIZE),
    });
    assert.ok(info(cl.DEVICE_TYPE) & cl[`DEVICE_TYPE_${type.toUpperCase()}`]);
    assert.match(String(uuid), /^(null|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})$/);
    cl.scope(() => assert.equal(cl.open({ device: index }).device, device()));
    throwsCode(() => cl.open({ device: 999 }), 'DEVICE_NOT_FOUND', /no device matches "#999".*\(#0\)/);
    assert.throws(() => cl.open({ device: -1 }), RangeError);
  });

  it('is empty without a driver', () => {
    assert.equal(node(['-p', "require('opencl-napi').devices().length"], { env: onlyDriver() }).stdout, '0\n');
  });

  itWith(
    tools,
    'tells identical devices apart',
    imitated(() => {
      const listed = cl.devices();
      assert.deepEqual(
        listed.map(({ name }) => name),
        [listed[0].name, listed[0].name],
      );
      for (const { index, device: expected, uuid } of listed) {
        assert.equal(uuid, `abcd0203-0405-0607-0809-0a0b0c0d0e0${index}`);
        assert.equal(cl.open({ device: index }).device, expected);
        for (const choice of [`#${index}`, uuid, `GPU-${uuid}`, uuid.toUpperCase().replaceAll('-', '')]) {
          assert.equal(cl.open({ device: choice }).device, expected);
          process.env.OPENCL_NAPI_DEVICE = choice;
          assert.equal(cl.open().device, expected);
        }
      }
      throwsCode(() => cl.open({ device: 'f'.repeat(32) }), 'DEVICE_NOT_FOUND');
    }),
  );

  itWith(tools, 'is printed by the command, with indexes and UUIDs', () => {
    const env = imitation();
    assert.match(node(['dist/cli.js'], { env }).stdout, /\n {2}index #1, UUID abcd0203-0405-0607-0809-0a0b0c0d0e01\n/);
    const { devices } = JSON.parse(node(['dist/cli.js', '--json'], { env }).stdout);
    assert.deepEqual(
      devices.map(({ index, uuid }) => [index, uuid.slice(-4)]),
      [
        [0, '0e00'],
        [1, '0e01'],
      ],
    );
  });
});
