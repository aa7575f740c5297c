// The one place where the lower folders are given their ways up.

import { countCachedPrograms, trimProgramCaches } from './compute/programs.js';
import { wake } from './lifetime/deliveries.js';
import { setHooks } from './lifetime/hooks.js';
import { answerOtherThreads, onLimitsChanged, onStalled, recover } from './memory/pressure.js';

setHooks({ wake, recover, onStalled, answerOtherThreads, onLimitsChanged, countCachedPrograms, trimProgramCaches });
