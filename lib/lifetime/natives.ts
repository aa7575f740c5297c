// The functions of `src/bindings`, typed. An `Id` names an entry of the handle table. A `shell` is a handle that has
// no id yet: the addon attaches a finalizer to it, and the caller gives it the id that comes back.

export type Id = number;
export type Ticket = number;
type Shell = object;
type List<T> = readonly T[] | undefined;

/** A command: its queue, wait list and event come first, and it returns the event's id. */
type Command<Rest extends unknown[], Result = Id | undefined> = (
  queue: Id,
  waits: List<Id>,
  event: Shell | undefined,
  ...rest: Rest
) => Result;

export type NativeMapping = [buffer: ArrayBuffer, event: Id | undefined, rowPitch: number, slicePitch: number];
type Delivery = [ticket: Ticket, status: number, linked: Id | undefined, message: string | undefined];
export type BuildRequest = [
  step: 0 | 1 | 2,
  subject: Id,
  devices: List<Id>,
  options: string | undefined,
  inputs: List<Id>,
  headerNames: List<string>,
];
type Numbers = readonly number[];

export interface Natives {
  // These take their numbers in registers: call them through `quick.ts`.
  retain(): void;
  release(): void;
  infoNumber(): void;
  createUserEvent(shell: Shell, keepAlive: object): void;
  createBuffer(shell: Shell, keepAlive: object): void;
  setValueArgument(): void;
  setMemArgument(): void;

  kinds(): string[];
  configure(withholding: boolean, exitTimeoutMs: number): void;
  counts(): [created: number, retained: number, releasedBy: number[]][];
  objects(): [id: Id, kind: number, references: number, bytes: number, label: string | undefined, heldBy: Id[]][];
  settle(): void;
  linger(): void;
  watchCanary(object: object): void;
  /** Returns whether the canary has been collected. */
  sweep(young: boolean): boolean;
  takeCollected(keepNoting: boolean): Id[] | undefined;
  gauge(): [weight: number, floor: number, serial: number, bytesInUse: number, haste: number];
  armGauge(step: number, ceiling: number, delayMs: number): void;
  usage(device?: Id): number[];
  rootDevices(contextOrDevice: Id): Id[];
  processBytes(device: Id): number;
  armAccount(device: Id, askAbove: number, askBelow: number): void;
  setPoolLimit(bytes: number): void;
  admit(near: Id): void;
  emptyPools(): void;
  fence(): number;
  waitForFence(fence: number, timeoutMs: number): boolean;
  deliveries(thorough: boolean): Delivery[];
  outlook(): number;
  releaseAll(by: number): [released: number[], timedOut: boolean];
  exitWithWorkRunning(mainThreadCode: number | undefined): void;

  releaseEach(ids: readonly Id[], by: number): void;
  isLive(id: Id): boolean;
  isImmortal(id: Id): boolean;
  setLabel(id: Id, label: string | undefined): void;
  sizeOf(id: Id): number;
  handleFor(id: Id, spare: Shell): object;
  existingHandle(id: Id): object | undefined;
  addressOf(id: Id, kind: number): bigint;
  adopt(kind: number, address: bigint): Id;
  watchDestruction(id: Id, kind: number): Ticket;

  infoBytes(family: number, id: Id, extra: number, name: number): Buffer;
  infoObjects(family: number, id: Id, name: number): Id[];
  subGroupInfo(kernel: Id, device: Id, name: number, input: Numbers, count: number): Buffer;

  platforms(): Id[];
  devices(platform: Id, type: number): Id[];
  createSubDevices(device: Id, properties: Numbers): Id[];
  deviceAndHostTimer(device: Id): [bigint, bigint];
  hostTimer(device: Id): bigint;
  unloadCompiler(platform: Id): void;

  createContext(
    shell: Shell,
    platform: Id | undefined,
    interopUserSync: boolean | undefined,
    devices: List<Id>,
    type: number | undefined,
    wantsErrors: boolean,
  ): [Id, Ticket | undefined];
  createQueue(shell: Shell, context: Id, device: Id, bits: number): Id;
  createQueueWithProperties(shell: Shell, context: Id, device: Id, pairs: Numbers): Id;
  setDefaultDeviceQueue(context: Id, device: Id, queue: Id): void;
  flush(queue: Id): void;
  finish(queue: Id): void;
  isIdle(queue: Id): boolean;
  createSampler(shell: Shell, context: Id, normalized: boolean, addressing: number, filter: number): Id;
  createSamplerWithProperties(shell: Shell, context: Id, pairs: Numbers): Id;

  setUserEventStatus(event: Id, status: number): void;
  eventStatus(event: Id): number;
  waitForEvents(events: readonly Id[]): void;
  watchEvents(events: readonly Id[], status: number): Ticket[];
  watchQueue(queue: Id): Ticket;
  marker: Command<[barrier: boolean]>;

  createBufferFrom(
    shell: Shell,
    context: Id,
    flags: number,
    size: number,
    host: Uint8Array | undefined,
    v3: boolean,
  ): Id;
  createSubBuffer(shell: Shell, buffer: Id, flags: number, origin: number, size: number): Id;
  createPipe(shell: Shell, context: Id, flags: number, packetSize: number, packets: number): Id;
  lease(shell: Shell, queue: Id, size: number): Id;
  migrate: Command<[objects: readonly Id[], flags: number]>;
  transfer: Command<[read: boolean, buffer: Id, blocking: boolean, offset: number, size: number, host: Uint8Array]>;
  transferWatched: Command<[read: boolean, buffer: Id, offset: number, host: Uint8Array], Ticket>;
  preferHugePages(host: Uint8Array): void;
  transferRect: Command<
    [read: boolean, buffer: Id, blocking: boolean, inside: Numbers, outside: Numbers, region: Numbers, host: Uint8Array]
  >;
  fillBuffer: Command<[buffer: Id, patternSize: number, offset: number, size: number]>;
  copyBuffer: Command<[source: Id, destination: Id, from: number, to: number, size: number]>;
  copyRect: Command<[source: Id, destination: Id, from: Numbers, to: Numbers, region: Numbers]>;
  mapBuffer: Command<[buffer: Id, blocking: boolean, flags: number, offset: number, size: number], NativeMapping>;
  unmap: Command<[object: Id, mapping: Uint8Array]>;

  createImage(
    shell: Shell,
    context: Id,
    flags: number,
    numbers: Numbers,
    source: Id | undefined,
    host: Uint8Array | undefined,
    v3: boolean,
  ): Id;
  imageFormats(context: Id, flags: number, type: number): [order: number, dataType: number][];
  transferImage: Command<
    [read: boolean, image: Id, blocking: boolean, place: Numbers, region: Numbers, host: Uint8Array]
  >;
  fillImage: Command<[image: Id, color: Uint8Array, origin: Numbers, region: Numbers]>;
  copyImage: Command<[source: Id, destination: Id, from: Numbers, to: Numbers, region: Numbers]>;
  copyImageBuffer: Command<
    [outOfImage: boolean, image: Id, buffer: Id, origin: Numbers, region: Numbers, offset: number]
  >;
  mapImage: Command<[image: Id, blocking: boolean, flags: number, origin: Numbers, region: Numbers], NativeMapping>;

  svmAlloc(shell: Shell, context: Id, flags: number, size: number, alignment: number): [Id, ArrayBuffer];
  svmCheck(context: Id, allocation: Id): void;
  svmFreeAfter: Command<[allocations: readonly Id[]]>;
  svmCopy: Command<[blocking: boolean, to: Uint8Array, from: Uint8Array, size: number]>;
  svmFill: Command<[pointer: Uint8Array, patternSize: number, size: number]>;
  svmMap: Command<[blocking: boolean, flags: number, pointer: Uint8Array, size: number]>;
  svmUnmap: Command<[pointer: Uint8Array]>;
  svmMigrate: Command<[pointers: readonly Uint8Array[], sizes: Numbers, flags: number]>;

  programFromSource(shell: Shell, context: Id, source: string): Id;
  programFromBinaries(shell: Shell, context: Id, devices: readonly Id[], binaries: readonly Uint8Array[]): Id;
  programFromBuiltIns(shell: Shell, context: Id, devices: readonly Id[], names: string): Id;
  programFromIL(shell: Shell, context: Id, il: Uint8Array): Id;
  setSpecializationConstant(program: Id, constant: number, value: Uint8Array): void;
  programBinaries(program: Id): Uint8Array[];
  isBuilding(program: Id): boolean;
  build(...request: BuildRequest): [status: number, linked: Id | undefined];
  buildInBackground(...request: BuildRequest): Ticket;

  createKernel(shell: Shell, program: Id, name: string): Id;
  createKernels(program: Id): Id[];
  cloneKernel(shell: Shell, kernel: Id): Id;
  setBytesArgument(kernel: Id, index: number, bytes: Uint8Array): void;
  setArgument(kernel: Id, index: number, tag: number, number: number): void;
  setSvmArgument(kernel: Id, index: number, pointer: Uint8Array): void;
  setIndirectSvm(kernel: Id, pointers: readonly Uint8Array[]): void;
  setSystemSvm(kernel: Id, used: boolean): void;
  launch: Command<[kernel: Id]>;
  task: Command<[kernel: Id]>;
  /** `keepAlive` is not read: being an argument keeps the handles in it from a collection during the call. */
  invoke(queue: Id, kernel: Id, keepAlive: unknown): void;
}
