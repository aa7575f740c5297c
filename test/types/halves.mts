// Compiled with a library that has Float16Array, and with noUncheckedIndexedAccess.

import cl from 'opencl-napi';

const gpu = cl.open();
const halves = gpu.array(new Float16Array(4));
export const copy: Float16Array = await gpu.zeros(Float16Array, 4).read();
(await gpu.compile<'scale'>('')).kernels.scale({ global: 4 }, halves);
