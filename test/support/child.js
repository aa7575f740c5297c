// The entry of a child process or worker. It runs a function that was sent as text, with the kit's names in scope.

const { isMainThread, workerData, Worker } = require('node:worker_threads');
const { DriverLog } = require('./driver-log');
const kit = require('./kit');

const driver = new DriverLog(process.env.LAYER_LOG);
const inWorker = (body, data) => new Worker(__filename, { workerData: { source: String(body), data } });
const names = { ...kit, driver, inWorker, require };
const { source, data } = isMainThread ? JSON.parse(process.env.CHILD_JOB) : workerData;

const result = new Function(...Object.keys(names), `return ${source}`)(...Object.values(names))(data);

// A promise that never settles would otherwise end the process quietly, with its assertions unmade.
if (isMainThread && result instanceof Promise) {
  const unfinished = () => {
    // The library takes its own last look at this event, and may have more to do.
    setImmediate(() => process.once('beforeExit', () => kit.assert.fail('the function never finished')));
  };
  process.once('beforeExit', unfinished);
  result.then(() => process.removeAllListeners('beforeExit'));
}
