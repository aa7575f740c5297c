import { native } from '../addon/addon.js';
import { integer, uint } from '../errors/check.js';
import { begin, failure } from '../errors/errors.js';
import { borrowed, idOf, type Platform } from '../lifetime/handle.js';
import * as status from '../errors/status.js';
import * as cl from './constants.js';
import { askBytes, namedVersions, queries, string, u32, u64, type Results } from './info.js';

const PLATFORM_INFO = {
  [cl.PLATFORM_PROFILE]: string,
  [cl.PLATFORM_VERSION]: string,
  [cl.PLATFORM_NAME]: string,
  [cl.PLATFORM_VENDOR]: string,
  [cl.PLATFORM_EXTENSIONS]: string,
  [cl.PLATFORM_HOST_TIMER_RESOLUTION]: u64,
  [cl.PLATFORM_NUMERIC_VERSION]: u32,
  [cl.PLATFORM_EXTENSIONS_WITH_VERSION]: namedVersions,
  [cl.PLATFORM_ICD_SUFFIX_KHR]: string,
};
const askPlatform = queries('platform', PLATFORM_INFO);

/** The result of each `getPlatformInfo` parameter. */
export type PlatformInfo = Results<typeof PLATFORM_INFO>;

/** `clGetPlatformInfo`. */
export function getPlatformInfo<Name extends keyof PlatformInfo>(platform: Platform, name: Name): PlatformInfo[Name] {
  begin('getPlatformInfo');
  return askPlatform(idOf(platform, 'platform'), name);
}

/** `clGetPlatformInfo` for any parameter, such as an extension's: the bytes of the driver's answer. */
export function getPlatformInfoBytes(platform: Platform, name: number): Uint8Array {
  begin('getPlatformInfoBytes');
  return askBytes('platform', idOf(platform, 'platform'), name);
}

/** `clGetPlatformIDs`. With no driver installed it throws, and the message says what to install. */
export function getPlatformIDs(): Platform[] {
  begin('getPlatformIDs');
  const ids = native.platforms();
  if (ids.length === 0) throw failure(status.PLATFORM_NOT_FOUND_KHR);
  return ids.map((id) => borrowed('platform', id));
}

/** `clUnloadPlatformCompiler`. */
export function unloadPlatformCompiler(platform: Platform): void {
  begin('unloadPlatformCompiler');
  native.unloadCompiler(idOf(platform, 'platform'));
}

/** `clUnloadCompiler`, of OpenCL 1.1: unloads the compiler of every platform. */
export function unloadCompiler(): void {
  getPlatformIDs().forEach((platform) => unloadPlatformCompiler(platform));
}

const MINOR_SHIFT = cl.VERSION_PATCH_BITS;
const MAJOR_SHIFT = MINOR_SHIFT + cl.VERSION_MINOR_BITS;

/** `CL_VERSION_MAJOR`. */
export function VERSION_MAJOR(version: number): number {
  begin('VERSION_MAJOR');
  return uint(version, 'version') >>> MAJOR_SHIFT;
}

/** `CL_VERSION_MINOR`. */
export function VERSION_MINOR(version: number): number {
  begin('VERSION_MINOR');
  return (uint(version, 'version') >>> MINOR_SHIFT) & cl.VERSION_MINOR_MASK;
}

/** `CL_VERSION_PATCH`. */
export function VERSION_PATCH(version: number): number {
  begin('VERSION_PATCH');
  return uint(version, 'version') & cl.VERSION_PATCH_MASK;
}

/** `CL_MAKE_VERSION`. */
export function MAKE_VERSION(major: number, minor: number, patch: number): number {
  begin('MAKE_VERSION');
  return (
    integer(major, 'major', 0, cl.VERSION_MAJOR_MASK) * 2 ** MAJOR_SHIFT +
    integer(minor, 'minor', 0, cl.VERSION_MINOR_MASK) * 2 ** MINOR_SHIFT +
    integer(patch, 'patch', 0, cl.VERSION_PATCH_MASK)
  );
}
