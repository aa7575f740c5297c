// The worker of server.js. pngjs works on the thread that calls it, and would hold up every other request.

const { parentPort } = require('node:worker_threads');
const { PNG } = require('pngjs');

const asBuffer = (bytes) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

parentPort.on('message', ({ file, image }) => {
  try {
    const { width, height, data } = file
      ? PNG.sync.read(asBuffer(file))
      : { data: PNG.sync.write({ ...image, data: asBuffer(image.data) }) };
    // A small Buffer shares its memory with others, so a copy is what can be transferred.
    const own = new Uint8Array(data);
    parentPort.postMessage({ width, height, data: own }, [own.buffer]);
  } catch {
    parentPort.postMessage(null);
  }
});
