/** What a machine without OpenCL needs, for the end of a message. */
export function howToInstall(): string {
  if (process.platform === 'darwin') return 'macOS includes OpenCL, so check that its OpenCL framework is intact';
  if (process.platform === 'win32') return "Install the graphics driver from your GPU's maker, or Intel's CPU runtime";
  return (
    "Install the OpenCL loader and your GPU's driver, or the loader and PoCL for the CPU: " +
    '`apt install pocl-opencl-icd ocl-icd-libopencl1` on Debian and Ubuntu, `dnf install pocl ocl-icd` on Fedora, ' +
    '`pacman -S pocl ocl-icd` on Arch'
  );
}
