import { native } from '../addon/addon.js';
import { boolean, uint } from '../errors/check.js';
import { begin } from '../errors/errors.js';
import { created, idOf, release, retain, blankHandle, type Context, type Sampler } from '../lifetime/handle.js';
import type { Flag } from './command.js';
import * as cl from './constants.js';
import { bool, object, properties, queries, u32, type Results } from './info.js';
import { numericPairsOf } from './properties.js';

const SAMPLER_INFO = {
  [cl.SAMPLER_CONTEXT]: object('context'),
  [cl.SAMPLER_REFERENCE_COUNT]: u32,
  [cl.SAMPLER_ADDRESSING_MODE]: u32,
  [cl.SAMPLER_FILTER_MODE]: u32,
  [cl.SAMPLER_NORMALIZED_COORDS]: bool,
  [cl.SAMPLER_PROPERTIES]: properties,
};
const askSampler = queries('sampler', SAMPLER_INFO);

/** The result of each `getSamplerInfo` parameter. */
export type SamplerInfo = Results<typeof SAMPLER_INFO>;

/** `clGetSamplerInfo`. */
export function getSamplerInfo<Name extends keyof SamplerInfo>(sampler: Sampler, name: Name): SamplerInfo[Name] {
  begin('getSamplerInfo');
  return askSampler(idOf(sampler, 'sampler'), name);
}

/** `clCreateSampler`. */
export function createSampler(
  context: Context,
  normalizedCoords: Flag,
  addressingMode: number,
  filterMode: number,
): Sampler {
  begin('createSampler');
  const sampler = blankHandle('sampler');
  return created(
    sampler,
    native.createSampler(
      sampler,
      idOf(context, 'context'),
      boolean(normalizedCoords, 'normalizedCoords'),
      uint(addressingMode, 'addressingMode'),
      uint(filterMode, 'filterMode'),
    ),
  );
}

/** `clCreateSamplerWithProperties`, with flat pairs such as `[cl.SAMPLER_NORMALIZED_COORDS, false]`. */
export function createSamplerWithProperties(
  context: Context,
  properties?: readonly (number | boolean)[] | null,
): Sampler {
  begin('createSamplerWithProperties');
  const sampler = blankHandle('sampler');
  return created(
    sampler,
    native.createSamplerWithProperties(sampler, idOf(context, 'context'), numericPairsOf(properties)),
  );
}

/** One `clRetainSampler`. */
export function retainSampler(sampler: Sampler): void {
  begin('retainSampler');
  retain(sampler, 'sampler');
}

/** One `clReleaseSampler`, at once. The last one kills the handle. */
export function releaseSampler(sampler: Sampler): void {
  begin('releaseSampler');
  release(sampler, 'sampler');
}
