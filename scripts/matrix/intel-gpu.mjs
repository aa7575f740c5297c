// The matrix's target `intel-gpu`: Intel's runtime for GPUs, set to write its commands to a file in place of a device.
// It builds and enqueues as it does for Tiger Lake, and runs nothing.

import fs from 'node:fs';
import { join } from 'node:path';
import { root } from '../run.mjs';
import { failuresOf, makeCalls } from './journal.mjs';
import { debianSysroot } from './sysroot.mjs';

const cache = (...parts) => join(root, '.cache', 'intel-gpu', ...parts);

function runtime() {
  const sysroot = debianSysroot('intel-gpu', {
    release: 'bookworm',
    architecture: 'amd64',
    packages: ['intel-opencl-icd'],
  });
  const libraries = join(sysroot, 'usr/lib/x86_64-linux-gnu');
  fs.mkdirSync(cache('vendors'), { recursive: true });
  fs.writeFileSync(cache('vendors', 'intel.icd'), join(libraries, 'intel-opencl/libigdrcl.so'));
  return {
    OCL_ICD_VENDORS: cache('vendors'),
    LD_LIBRARY_PATH: libraries,
    NEOReadDebugKeys: '1',
    SetCommandStreamReceiver: '1',
    ProductFamilyOverride: 'tgllp',
    UseAubStream: '0',
    AUBDumpCaptureFileName: '/dev/null',
  };
}

const spillsOf = ({ title, launches }) =>
  launches.filter((it) => it.spilledBytes > 0).map((it) => `${title}: ${it.kernel} spills ${it.spilledBytes} bytes`);

export const intelGpu = () => ({
  findFaults: (pattern) =>
    [64, 32].flatMap((kib) => {
      const calls = makeCalls(cache(`sources-${kib}`), { env: { ...runtime(), OverrideSlmSize: kib }, pattern });
      console.log(`With ${kib} KiB: ${calls.length} calls, ${calls.flatMap((it) => it.builds).length} programs`);
      return [...failuresOf(calls), ...new Set(calls.flatMap(spillsOf))].map((fault) => `${kib} KiB, ${fault}`);
    }),
});
