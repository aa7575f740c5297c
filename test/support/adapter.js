// What the tests of the node-opencl adapter build with.

const old = require('opencl-napi/node-opencl');
const { assert, cl, device } = require('./kit');

const UNSUPPORTED = { name: 'TypeError', message: "Unsupported type of buffer. Use node's Buffer or JS' ArrayBuffer" };
const PIXELS = { channel_order: old.RGBA, channel_data_type: old.UNSIGNED_INT8 };
const SQUARE = { type: old.MEM_OBJECT_IMAGE2D, width: 2, height: 2 };
const [START, WHOLE] = [
  [0, 0],
  [2, 2],
];

const fails = (action, message) => assert.throws(action, { name: 'Error', message });
const upload = (context, data) => old.createBuffer(context, old.MEM_COPY_HOST_PTR, data.byteLength, data);
const counting = (length) => Uint8Array.from({ length }, (_, index) => index + 1);
const joined = ([high, low]) => high * 2 ** 32 + low;

/** A test's body that is given the adapter's own platform, device, context and queue, and leaves nothing behind. */
const adapted = (body) => () =>
  cl.scope(() => {
    const platform = old.getDeviceInfo(device(), old.DEVICE_PLATFORM);
    const [target] = old.getDeviceIDs(platform);
    const context = old.createContext([old.CONTEXT_PLATFORM, platform], [target], null, null);
    const queue = old.createCommandQueueWithProperties(context, target, []);
    return body({ platform, target, context, queue });
  });

function read(queue, buffer, Type = Uint8Array) {
  const data = new ArrayBuffer(old.getMemObjectInfo(buffer, old.MEM_SIZE));
  old.enqueueReadBuffer(queue, buffer, true, 0, data.byteLength, data);
  return [...new Type(data)];
}

function readImage(queue, image) {
  const data = new Uint8Array(16);
  old.enqueueReadImage(queue, image, true, START, WHOLE, 0, 0, data);
  return [...data];
}

function kernelOf(context, source) {
  const program = old.createProgramWithSource(context, source);
  old.buildProgram(program);
  return old.createKernelsInProgram(program)[0];
}

/** Resolves to the arguments of the callback that `start` is given, which must not come before `start` returns. */
function calledBack(start) {
  return new Promise((resolve, reject) => {
    let returned = false;
    start((...args) => (returned ? resolve(args) : reject(new Error('called back at once'))));
    returned = true;
  });
}

module.exports = {
  old,
  UNSUPPORTED,
  PIXELS,
  SQUARE,
  START,
  WHOLE,
  fails,
  upload,
  counting,
  joined,
  adapted,
  read,
  readImage,
  kernelOf,
  calledBack,
};
