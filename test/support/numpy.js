// NumPy, as the judge of operations on shapes.

const { execFileSync, spawnSync } = require('node:child_process');

const path = ['/usr/bin/python3', 'python3'].find((it) => spawnSync(it, ['-c', 'import numpy']).status === 0);

/** For `itWith`. */
const numpy = { name: 'NumPy', missing: !path };
const python = (...args) => execFileSync(path, args.map(String), { encoding: 'utf8', maxBuffer: 2 ** 29 });

module.exports = { numpy, python };
