// The one place where the lower folders are given their ways up.

import {
  bytesBehindBuilds,
  countCachedPrograms,
  countCachedBuffers,
  countWaiting,
  finishWaiting,
  trimCachedBuffers,
  trimProgramCaches,
} from './compute/device/open-device.js';
import { discardProfiles } from './compute/device/profile.js';
import { wake } from './lifetime/deliveries.js';
import { hooks, type Hooks } from './addon/hooks.js';
import { whereReleased } from './lifetime/released.js';
import { answerOtherThreads, onLimitsChanged, onStalled, recover } from './memory/pressure.js';

// No function does this, since webpack's minifier makes invalid code as it inlines one that is given such an object.
Object.assign(hooks, {
  wake,
  recover,
  onStalled,
  answerOtherThreads,
  onLimitsChanged,
  whereReleased,
  countCachedPrograms,
  trimProgramCaches,
  countCachedBuffers,
  trimCachedBuffers,
  discardProfiles,
  finishWaiting,
  bytesBehindBuilds,
  countWaiting,
} satisfies Hooks);
