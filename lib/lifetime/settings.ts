import { native } from '../addon/addon.js';

/** The options of `configure`. */
export interface Settings {
  /**
   * With `'atExit'` a release kills the handle, but no `clRelease*` is made before `releaseAll`. It is the way round
   * a driver whose reference counting is broken. The default is `'immediate'`.
   */
  release: 'immediate' | 'atExit';
  /** Whether memory pressure may start a garbage collection. The default is true. */
  autoCollect: boolean;
  /** How long `releaseAll` and exit wait for running work. The default is 5000. */
  exitTimeoutMs: number;
  /** True reports leaks to stderr at exit, and the name of a `.html` or `.json` file writes the report there. */
  trace: boolean | string;
  /** Whether a kernel runs on guarded memory, is waited for, and throws if it wrote outside an array. The default is false. */
  check: boolean;
}

export const settings: Settings = {
  release: 'immediate',
  autoCollect: true,
  exitTimeoutMs: 5000,
  trace: false,
  check: false,
};

export function applySettings(changes: Partial<Settings>): void {
  Object.assign(settings, changes);
  native.configure(settings.release === 'atExit', settings.exitTimeoutMs);
}

applySettings({});
