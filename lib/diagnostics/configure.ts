import { boolean, options, outOfRange, size, wrongType } from '../errors/check.js';
import { begin } from '../errors/errors.js';
import { applySettings, settings, type Settings } from '../lifetime/settings.js';
import { reconsider } from '../memory/pressure.js';
import { profileFromEnvironment } from './profile.js';
import { readSwitch } from './text.js';
import { checkTrace, setTrace } from './trace.js';

/** Changes this thread's settings, and returns them all. Those left out stay as they are. */
export function configure(changes: Partial<Settings> = {}): Settings {
  begin('configure');
  const next = { ...settings };
  const { release, autoCollect, exitTimeoutMs, trace, check } = options(changes, 'settings', Object.keys(settings));
  if (release !== undefined && release !== 'immediate' && release !== 'atExit') {
    throw (typeof release === 'string' ? outOfRange : wrongType)('release', "'immediate' or 'atExit'", release);
  }
  next.release = release ?? next.release;
  if (autoCollect !== undefined) next.autoCollect = boolean(autoCollect, 'autoCollect');
  if (check !== undefined) next.check = boolean(check, 'check');
  if (exitTimeoutMs !== undefined)
    next.exitTimeoutMs = exitTimeoutMs === Infinity ? Infinity : size(exitTimeoutMs, 'exitTimeoutMs');
  if (trace !== undefined) setTrace((next.trace = checkTrace(trace, 'trace')));
  applySettings(next);
  reconsider();
  return next;
}

function fromSwitch(name: string, changes: (value: true | string) => Partial<Settings>): void {
  const value = readSwitch(name);
  try {
    begin('opencl-napi');
    if (value) configure(changes(value));
  } catch (error) {
    process.emitWarning((error as Error).message);
  }
}

/** Applies the switches for debugging. A wrong value is a warning, since it must not stop a program. */
export function configureFromEnvironment(): void {
  profileFromEnvironment();
  fromSwitch('OPENCL_NAPI_TRACE', (value) => ({ trace: checkTrace(value, 'OPENCL_NAPI_TRACE') }));
  fromSwitch('OPENCL_NAPI_CHECK', (value) => ({ check: boolean(value, 'OPENCL_NAPI_CHECK') }));
}
