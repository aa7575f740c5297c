import { native } from '../addon/addon.js';
import { callable, list, text } from '../errors/check.js';
import { setImmediate } from '../runtime/copy.js';
import { awaitDeliveries, expectDeliveries, onDelivery, stayForCallbacks, wake } from '../lifetime/deliveries.js';
import { begin, current, failure, keepingCall, OpenCLError } from '../errors/errors.js';
import { borrowed, created, idOf, type Context, type Device, type Kind, type Program } from '../lifetime/handle.js';
import { BuildKind, Releaser, type Id, type Natives } from '../addon/natives.js';
import * as status from '../errors/status.js';
import { idsOf } from './command.js';
import * as cl from './constants.js';
import { decoder, queries, string, u32, u64, type Decoder, type Results } from './info.js';
import { getProgramInfo } from './program.js';

/** Every build asks for argument types: they are what lets a wrong argument be refused before the driver reads it. */
const ARGUMENT_INFO = '-cl-kernel-arg-info';

/** Receives the program once its build has ended, well or badly, on the JavaScript thread. */
export type BuildCallback<T> = (program: Program, userData: T) => void;
/** The devices to build for. Null stands for all of the program's. */
export type BuildDevices = readonly Device[] | null;

type BuildRequest = Parameters<Natives['build']>;

const buildStatus: Decoder<number> = decoder((family, id, extra, name) =>
  native.isBuilding(id) ? cl.BUILD_IN_PROGRESS : u32(family, id, extra, name) | 0,
);
const buildOptions: Decoder<string> = (...query) => string(...query).replace(new RegExp(`^\\s*${ARGUMENT_INFO} ?`), '');

const BUILD_INFO = {
  [cl.PROGRAM_BUILD_STATUS]: buildStatus,
  [cl.PROGRAM_BUILD_OPTIONS]: buildOptions,
  [cl.PROGRAM_BUILD_LOG]: string,
  [cl.PROGRAM_BINARY_TYPE]: u32,
  [cl.PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE]: u64,
};
const askProgramBuild = queries('build', BUILD_INFO);

/** The result of each `getProgramBuildInfo` parameter. */
export type ProgramBuildInfo = Results<typeof BUILD_INFO>;

/** `clGetProgramBuildInfo`. */
export function getProgramBuildInfo<Name extends keyof ProgramBuildInfo>(
  program: Program,
  device: Device,
  name: Name,
): ProgramBuildInfo[Name] {
  begin('getProgramBuildInfo');
  return askProgramBuild(idOf(program, 'program'), name, idOf(device, 'device'));
}

function optionalIds(handles: unknown, kind: Kind, name: string): Id[] {
  return handles == null ? [] : idsOf(handles, kind, name);
}

export function buildRequest(program: Program, devices?: BuildDevices, options?: string | null): BuildRequest {
  const id = idOf(program, 'program');
  const all = `${ARGUMENT_INFO} ${text(options ?? '', 'options')}`.trimEnd();
  return [BuildKind.build, id, optionalIds(devices, 'device', 'devices'), all, [], []];
}

function compileRequest(
  program: Program,
  devices?: BuildDevices,
  options?: string | null,
  headers?: unknown,
  headerNames?: unknown,
): BuildRequest {
  const [, id, deviceIds, all] = buildRequest(program, devices, options);
  const names = headerNames == null ? [] : list(headerNames, 'headerNames', (name) => text(name, 'headerNames', 255));
  return [BuildKind.compile, id, deviceIds, all, optionalIds(headers, 'program', 'headers'), names];
}

function linkRequest(context: Context, devices: BuildDevices, options: string | null, programs: unknown): BuildRequest {
  const id = idOf(context, 'context');
  const deviceIds = optionalIds(devices, 'device', 'devices');
  return [
    BuildKind.link,
    id,
    deviceIds,
    options == null ? undefined : text(options, 'options'),
    idsOf(programs, 'program', 'programs'),
    [],
  ];
}

/** The logs of all the program's devices, or nothing if it has been released meanwhile. */
export function logOf(program: Program | undefined): string {
  if (!program || program.released) return '';
  try {
    const devices = getProgramInfo(program, cl.PROGRAM_DEVICES);
    const logs = devices.map((device) => getProgramBuildInfo(program, device, cl.PROGRAM_BUILD_LOG).trim());
    return [...new Set(logs)].join('\n').trim();
  } catch (error) {
    return `(the log could not be read: ${(error as Error).message})`;
  }
}

export function checkBuild(outcome: number, program: Program | undefined): void {
  if (outcome !== status.SUCCESS) throw new OpenCLError(current.call, outcome, undefined, logOf(program));
}

/** How many builds the program has asked for. What was learnt of a program holds until the next. */
export let buildsSoFar = 0;

function run<T>(program: Program, request: BuildRequest, callback?: BuildCallback<T> | null, userData?: T): void {
  buildsSoFar++;
  if (callback == null) return checkBuild(native.build(...request)[0], program);
  callable(callback, 'callback');
  onDelivery(native.buildInBackground(...request), () => callback(program, userData as T));
  stayForCallbacks();
}

function runAsync(program: Program, request: BuildRequest): Promise<void> {
  buildsSoFar++;
  return awaitDeliveries([native.buildInBackground(...request)], (outcome) => checkBuild(outcome, program));
}

/** Work that needs builds. It yields each, and is given its status, so that one text serves both manners of waiting. */
export type Builds<T> = Generator<BuildRequest, T, number>;

export function buildHere<T>(work: Builds<T>): T {
  const { call } = current;
  for (let step = work.next(); ;) {
    if (step.done) return step.value;
    let outcome: number;
    try {
      begin(call);
      [outcome] = native.build(...step.value);
    } catch (error) {
      step = work.throw(error);
      continue;
    }
    step = work.next(outcome);
  }
}

/** Work whose builds run on the library's threads. Each step goes on in the name of the call that began it. */
export class Background<T> {
  #outcome: PromiseSettledResult<T> | undefined;
  /** It resolves once `hasEnded` holds. */
  readonly ended: Promise<void>;
  readonly #work: Builds<T>;
  readonly #call = current.call;
  #end!: () => void;
  #program!: Id;
  #lastStep: (() => void) | undefined;

  /** Work that `isLazy` has one build, and does what follows that only when its value is asked for. */
  constructor(
    work: Builds<T>,
    private readonly isLazy = false,
  ) {
    this.#work = work;
    this.ended = new Promise((resolve) => (this.#end = resolve));
    this.#advance(() => work.next());
  }

  #advance(resume: () => IteratorResult<BuildRequest, T>): void {
    const fail = (error: unknown): void => this.#advance(() => this.#work.throw(error));
    let request: BuildRequest;
    try {
      begin(this.#call);
      const step = resume();
      if (step.done) return this.#settle({ status: 'fulfilled', value: step.value });
      request = step.value;
    } catch (reason) {
      return this.#settle({ status: 'rejected', reason });
    }
    try {
      begin(this.#call);
      this.#program = request[1];
      expectDeliveries([native.buildInBackground(...request)], (status) => this.#afterBuild(status), fail);
    } catch (error) {
      fail(error);
    }
  }

  #afterBuild(outcome: number): void {
    const step = (): void => this.#advance(() => this.#work.next(outcome));
    if (!this.isLazy) return step();
    this.#lastStep = step;
    this.#end();
  }

  #settle(outcome: PromiseSettledResult<T>): void {
    this.#outcome = outcome;
    this.#end();
  }

  get hasEnded(): boolean {
    return this.#outcome !== undefined || this.#lastStep !== undefined;
  }

  /** Waits on this thread, up to so long for each build. Returns whether it has ended. */
  join(patienceMs = Infinity): boolean {
    while (!this.hasEnded && native.isLive(this.#program) && native.joinBuild(this.#program, patienceMs))
      keepingCall(wake);
    return this.hasEnded;
  }

  /** What the work gave or threw. */
  get value(): T {
    if (!this.#outcome && this.#lastStep) keepingCall(this.#lastStep);
    const outcome = this.#outcome;
    if (outcome?.status === 'fulfilled') return outcome.value;
    throw outcome?.reason ?? failure(status.INVALID_PROGRAM, 'the program was released while it was being built');
  }
}

/** A failed link may still give a program, which holds the log and is not the caller's to release. */
function checkLink(outcome: number, linked: Id | undefined): Program {
  const program = linked === undefined ? undefined : borrowed('program', linked);
  try {
    checkBuild(program ? outcome : outcome || status.LINK_PROGRAM_FAILURE, program);
  } catch (error) {
    if (linked !== undefined) native.releaseEach([linked], Releaser.library);
    throw error;
  }
  return program as Program;
}

/** `clBuildProgram`. A failure throws with the compiler's log. With a callback it builds off this thread, and throws no log. */
export function buildProgram<T = undefined>(
  program: Program,
  devices?: BuildDevices,
  options?: string | null,
  callback?: BuildCallback<T> | null,
  userData?: T,
): void {
  begin('buildProgram');
  run(program, buildRequest(program, devices, options), callback, userData);
}

/** Builds off this thread. A failure rejects with the compiler's log. */
export async function buildProgramAsync(
  program: Program,
  devices?: BuildDevices,
  options?: string | null,
): Promise<void> {
  begin('buildProgramAsync');
  return runAsync(program, buildRequest(program, devices, options));
}

/** `clCompileProgram`. Each of `headers` can be included under its name in `headerNames`. */
export function compileProgram<T = undefined>(
  program: Program,
  devices?: BuildDevices,
  options?: string | null,
  headers?: readonly Program[] | null,
  headerNames?: readonly string[] | null,
  callback?: BuildCallback<T> | null,
  userData?: T,
): void {
  begin('compileProgram');
  run(program, compileRequest(program, devices, options, headers, headerNames), callback, userData);
}

/** Compiles off this thread. A failure rejects with the compiler's log. */
export async function compileProgramAsync(
  program: Program,
  devices?: BuildDevices,
  options?: string | null,
  headers?: readonly Program[] | null,
  headerNames?: readonly string[] | null,
): Promise<void> {
  begin('compileProgramAsync');
  return runAsync(program, compileRequest(program, devices, options, headers, headerNames));
}

/** `clLinkProgram`. It links before it returns, with a callback too, and a failure throws with the linker's log. */
export function linkProgram<T = undefined>(
  context: Context,
  devices: BuildDevices,
  options: string | null,
  programs: readonly Program[],
  callback?: BuildCallback<T> | null,
  userData?: T,
): Program {
  begin('linkProgram');
  if (callback != null) callable(callback, 'callback');
  const program = checkLink(...native.build(...linkRequest(context, devices, options, programs)));
  if (callback) setImmediate(callback, program, userData as T);
  return created(program, idOf(program, 'program'));
}

/** Links off this thread, and resolves to the new program. A failure rejects with the linker's log. */
export async function linkProgramAsync(
  context: Context,
  devices: BuildDevices,
  options: string | null,
  programs: readonly Program[],
): Promise<Program> {
  begin('linkProgramAsync');
  const ticket = native.buildInBackground(...linkRequest(context, devices, options, programs));
  const program = await awaitDeliveries([ticket], checkLink);
  // After the await, so that the program joins the caller's scope.
  return created(program, idOf(program, 'program'));
}
