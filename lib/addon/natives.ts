// Generated from src/bindings by `npm run build`.

export type Id = number & { readonly brand: 'Id' };
export type Ticket = number & { readonly brand: 'Ticket' };

export type KindCode = number & { readonly brand: 'KindCode' };
export const KindCode = {
  mapping: 0 as KindCode,
  event: 1 as KindCode,
  kernel: 2 as KindCode,
  program: 3 as KindCode,
  sampler: 4 as KindCode,
  mem: 5 as KindCode,
  svm: 6 as KindCode,
  queue: 7 as KindCode,
  context: 8 as KindCode,
  device: 9 as KindCode,
  platform: 10 as KindCode,
} as const;

export type Releaser = number & { readonly brand: 'Releaser' };
export const Releaser = {
  program: 0 as Releaser,
  scope: 1 as Releaser,
  collector: 2 as Releaser,
  exit: 3 as Releaser,
  library: 4 as Releaser,
} as const;

export type ErrorClass = number & { readonly brand: 'ErrorClass' };
export const ErrorClass = { opencl: 0 as ErrorClass, range: 1 as ErrorClass, internal: 2 as ErrorClass } as const;

export type Direction = number & { readonly brand: 'Direction' };
export const Direction = { read: 0 as Direction, write: 1 as Direction } as const;

export type Outlook = number & { readonly brand: 'Outlook' };
export const Outlook = { idle: 0 as Outlook, background: 1 as Outlook, running: 2 as Outlook } as const;

export type Found = number & { readonly brand: 'Found' };
export const Found = { dead: 0 as Found, live: 1 as Found, last: 2 as Found } as const;

export type Family = number & { readonly brand: 'Family' };
export const Family = {
  platform: 0 as Family,
  device: 1 as Family,
  context: 2 as Family,
  queue: 3 as Family,
  mem: 4 as Family,
  sampler: 5 as Family,
  program: 6 as Family,
  kernel: 7 as Family,
  event: 8 as Family,
  image: 9 as Family,
  pipe: 10 as Family,
  profiling: 11 as Family,
  build: 12 as Family,
  argument: 13 as Family,
  workGroup: 14 as Family,
} as const;

export type Tag = number & { readonly brand: 'Tag' };
export const Tag = {
  value: 0 as Tag,
  local: 1 as Tag,
  null: 2 as Tag,
  mem: 3 as Tag,
  sampler: 4 as Tag,
  queue: 5 as Tag,
  svm: 6 as Tag,
} as const;

export type BuildKind = number & { readonly brand: 'BuildKind' };
export const BuildKind = { build: 0 as BuildKind, compile: 1 as BuildKind, link: 2 as BuildKind } as const;

export const EXCHANGE_BYTES = 98576;
export const EXCHANGE_REGIONS = {
  registers: { start: 0, bytes: 56 },
  dimensions: { start: 56, bytes: 8 },
  global: { start: 64, bytes: 24 },
  local: { start: 88, bytes: 24 },
  offset: { start: 112, bytes: 24 },
  refused: { start: 136, bytes: 8 },
  value: { start: 144, bytes: 128 },
  arguments: { start: 272, bytes: 32768 },
  argumentValues: { start: 33040, bytes: 65536 },
} as const;

export interface Natives {
  /** Takes `devices` or else a type. Returns the context, and the ticket of its errors if they are wanted. */
  createContext(
    handle: object,
    platform: Id | undefined,
    interopUserSync: boolean | undefined,
    devices: ReadonlyArray<Id> | undefined,
    deviceType: number | undefined,
    wantsErrors: boolean,
  ): [Id, Ticket | undefined];
  watchDestruction(id: Id, kind: KindCode): Ticket;
  createQueue(handle: object, context: Id, device: Id, bits: number): Id;
  createQueueWithProperties(handle: object, context: Id, device: Id, pairs: ReadonlyArray<number>): Id;
  setDefaultDeviceQueue(context: Id, device: Id, queue: Id): void;
  flush(queue: Id): void;
  finish(queue: Id): void;
  isIdle(queue: Id): boolean;
  createSampler(handle: object, context: Id, normalized: boolean, addressing: number, filter: number): Id;
  createSamplerWithProperties(handle: object, context: Id, pairs: ReadonlyArray<number>): Id;
  configure(withholding: boolean, exitTimeoutMs: number): void;
  /** One for each kind, with a count for each releaser. */
  counts(): ReadonlyArray<{ created: number; retained: number; releasedBy: ReadonlyArray<number> }>;
  /** The live objects, and the dead ones that a live one keeps in the driver, oldest first. A dead one is listed
   * under the id that its handle had. */
  objects(): ReadonlyArray<{
    id: Id;
    kind: KindCode;
    references: number;
    bytes: number;
    label: string | undefined;
    heldBy: ReadonlyArray<Id>;
  }>;
  settle(): void;
  /** Like `settle`, after a moment for the last commands of released queues, and for releases that were put off. */
  waitBriefly(): void;
  /** The ids that the collector has released since the last call, and whether to go on noting them. */
  takeCollected(keepNoting: boolean): ReadonlyArray<Id> | undefined;
  deliveries(thorough: boolean): ReadonlyArray<[Ticket, number, Id | undefined, string | undefined]>;
  /** Looks at a few awaited events without waiting for the driver's news. Returns whether there is anything to deliver. */
  checkOldestWatches(): boolean;
  outlook(): Outlook;
  /** Returns the references that handles owned, by kind, and whether running work outlasted the wait. */
  releaseAll(by: Releaser): [ReadonlyArray<number>, boolean];
  exitWithWorkRunning(mainThreadCode: number | undefined): void;
  /** Call this through `quick.ts`. */
  newUserEvent(handle: object): void;
  setUserEventStatus(event: Id, status: number): void;
  isUnsetUserEvent(event: Id): boolean;
  eventStatus(event: Id): number;
  waitForEvents(ids: ReadonlyArray<Id>): void;
  /** Returns a ticket for each event. */
  watchEvents(ids: ReadonlyArray<Id>, status: number): ReadonlyArray<Ticket>;
  watchQueue(queue: Id): Ticket;
  marker(queue: Id, waits: ReadonlyArray<Id> | undefined, event: object | undefined, barrier: boolean): Id | undefined;
  /** Call this through `quick.ts`. */
  retainById(): void;
  /** Call this through `quick.ts`. */
  releaseById(): void;
  /** For the collector this stands in for a finalizer, and so never waits. */
  releaseEach(ids: ReadonlyArray<Id>, by: Releaser): void;
  isLive(id: Id): boolean;
  isImmortal(id: Id): boolean;
  setLabel(id: Id, label: string | undefined): void;
  sizeOf(id: Id): number;
  handleFor(id: Id, spare: object): object;
  existingHandle(id: Id): object | undefined;
  addressOf(id: Id, kind: KindCode): bigint;
  /** The address as a name for the object. Foreign code does not get it, so the object does not count as shared. */
  addressToShow(id: Id, kind: KindCode): bigint;
  /** Retains the object at an address, which is taken on trust. The result awaits `handleFor`. */
  adopt(kind: KindCode, address: bigint): Id;
  /** `numbers` are the format and the description, in the order of their C structs. */
  createImage(
    handle: object,
    context: Id,
    flags: number,
    numbers: readonly [number, number, number, number, number, number, number, number, number],
    source: Id | undefined,
    host: Uint8Array | undefined,
    withProperties: boolean,
  ): Id;
  imageFormats(context: Id, flags: number, imageType: number): ReadonlyArray<[number, number]>;
  /** `place` has the origin in the image, and the pitches in the host data. */
  transferImage(
    queue: Id,
    waits: ReadonlyArray<Id> | undefined,
    event: object | undefined,
    way: Direction,
    id: Id,
    blocking: boolean,
    place: readonly [number, number, number, number, number],
    region: readonly [number, number, number],
    host: Uint8Array,
  ): Id | undefined;
  fillImage(
    queue: Id,
    waits: ReadonlyArray<Id> | undefined,
    event: object | undefined,
    id: Id,
    color: Uint8Array,
    origin: readonly [number, number, number],
    region: readonly [number, number, number],
  ): Id | undefined;
  copyImage(
    queue: Id,
    waits: ReadonlyArray<Id> | undefined,
    event: object | undefined,
    source: Id,
    destination: Id,
    from: readonly [number, number, number],
    to: readonly [number, number, number],
    region: readonly [number, number, number],
  ): Id | undefined;
  copyImageBuffer(
    queue: Id,
    waits: ReadonlyArray<Id> | undefined,
    event: object | undefined,
    way: Direction,
    image: Id,
    id: Id,
    origin: readonly [number, number, number],
    region: readonly [number, number, number],
    offset: number,
  ): Id | undefined;
  mapImage(
    queue: Id,
    waits: ReadonlyArray<Id> | undefined,
    event: object | undefined,
    id: Id,
    blocking: boolean,
    flags: number,
    origin: readonly [number, number, number],
    region: readonly [number, number, number],
  ): [ArrayBuffer, Id | undefined, number, number];
  infoBytes(family: Family, id: Id, extra: number, name: number): Buffer;
  /** Call this through `quick.ts`. */
  infoNumber(): void;
  /** The ids await `handleFor`. The kind is decided here, since an address must not be taken for the wrong thing. */
  infoObjects(family: Family, id: Id, name: number): ReadonlyArray<Id>;
  /** Asks for `count` sizes. */
  subGroupInfo(kernel: Id, id: Id, name: number, input: ReadonlyArray<number>, count: number): Buffer;
  createKernel(handle: object, program: Id, name: string): Id;
  /** The ids await `handleFor`. */
  createKernels(program: Id): ReadonlyArray<Id>;
  cloneKernel(handle: object, id: Id): Id;
  /** Call this through `quick.ts`. */
  setValueArgument(): void;
  setBytesArgument(kernel: Id, index: number, bytes: Uint8Array): void;
  /** Call this through `quick.ts`. */
  setMemArgument(): void;
  setArgument(kernel: Id, index: number, tag: Tag, number: number): void;
  setSvmArgument(kernel: Id, index: number, pointer: Uint8Array): void;
  setIndirectSvm(kernel: Id, pointers: ReadonlyArray<Uint8Array>): void;
  setSystemSvm(kernel: Id, used: boolean): void;
  launch(queue: Id, waits: ReadonlyArray<Id> | undefined, event: object | undefined, kernel: Id): Id | undefined;
  task(queue: Id, waits: ReadonlyArray<Id> | undefined, event: object | undefined, kernel: Id): Id | undefined;
  /** Sets every argument from the exchange array and launches, and leaves them all unset. `keepAlive` is not read: being
   * an argument keeps the handles in it from a collection during the call. */
  invoke(queue: Id, kernel: Id, keepAlive: unknown): void;
  /** Call this through `quick.ts`. */
  newBuffer(handle: object): void;
  createBufferFrom(
    handle: object,
    context: Id,
    flags: number,
    size: number,
    host: Uint8Array | undefined,
    withProperties: boolean,
  ): Id;
  createSubBuffer(handle: object, id: Id, flags: number, origin: number, size: number): Id;
  createPipe(handle: object, context: Id, flags: number, packetSize: number, packets: number): Id;
  /** Memory from the pool of `queue`. Only commands of the queue `borrower`, if there is one, may still be using it. */
  lease(handle: object, queue: Id, size: number, borrower: Id | undefined): Id;
  migrate(
    queue: Id,
    waits: ReadonlyArray<Id> | undefined,
    event: object | undefined,
    ids: ReadonlyArray<Id>,
    flags: number,
  ): Id | undefined;
  platforms(): ReadonlyArray<Id>;
  devices(platform: Id, deviceType: number): ReadonlyArray<Id>;
  /** Whether the device can compute in doubles. Its compiler may define `cl_khr_fp64` even if it cannot. */
  hasDoubles(deviceId: Id): boolean;
  /** Whether the driver reports a kernel that goes outside a buffer. */
  checksBounds(deviceId: Id): boolean;
  /** Whether the driver, if the device is a CPU, ends a work-item's loops early. */
  cutsLoops(deviceId: Id): boolean;
  createSubDevices(device: Id, properties: ReadonlyArray<number>): ReadonlyArray<Id>;
  deviceAndHostTimer(device: Id): [bigint, bigint];
  hostTimer(device: Id): bigint;
  unloadCompiler(platform: Id): void;
  /** Watches an object that the caller then drops, to see whether a collection finds anything at all. */
  watchCanary(): void;
  isCanaryCollected(): boolean;
  /** Whether a full collection has ended since the last call, whoever began it. */
  hasCollectedFully(): boolean;
  startIncrementalCollection(): void;
  sweep(young: boolean): {
    all: { bytes: number; overhead: number };
    promoted: { bytes: number; overhead: number };
    largest: { bytes: number; overhead: number };
  };
  gauge(): { weight: { bytes: number; overhead: number }; rise: { bytes: number; overhead: number }; serial: number };
  armGauge(bytes: number, overhead: number): void;
  /** Like `armGauge`, but keeps the rise so far. A step of 0 sends the next create to the policy. */
  setStep(bytes: number, overhead: number): void;
  /** Asks the policy now, if the next create beside this object would. */
  admit(near: Id): void;
  /** Of one device, or of all. */
  usage(device: Id | undefined): {
    inUse: { bytes: number; buffers: number };
    cached: { bytes: number; buffers: number };
    withheld: { bytes: number; buffers: number };
    pending: { bytes: number; buffers: number };
    peakBytes: number;
  };
  /** Of one device, or of all. Queues get a marker, so that a later call can see their commands end. */
  pending(device: Id | undefined): { bytes: number; buffers: number; commands: number };
  /** The root devices behind a context or a device, which may be dead. For any other id, all that are known. */
  rootDevices(id: Id): ReadonlyArray<Id>;
  /** What all threads hold, pending memory included: on one device, or summed over all. */
  processBytes(device: Id | undefined): number;
  armAccount(device: Id, above: number, below: number): void;
  allowPendingBytes(bytes: number): void;
  setPoolLimits(inHostMemory: number, onCard: number): void;
  emptyPools(): void;
  /** Gives the system what the C library keeps of the buffers that a driver has freed. */
  trimHeap(): void;
  trimHeapInBackground(): void;
  waitForPendingMemory(): void;
  /** Waits for all the commands so far, but not for those that a user event blocks. */
  waitForWork(timeoutMs: number): void;
  /** Asks them for memory, until the process holds at most `enough` bytes on the device. */
  waitForOtherThreads(device: Id, enough: number, timeoutMs: number): void;
  /** Whether another thread is waiting for this one to collect. */
  isMemoryWanted(): boolean;
  answerMemoryRequests(): void;
  buildOf(kernel: Id): { program: Id; source: string; options: string; device: Id };
  /** Makes a program in the context that `near` is, or belongs to. */
  programBeside(handle: object, near: Id, source: string): Id;
  /** Opens a profile of the context of `queue`, or else of every context, and returns its number. */
  openProfile(queue: Id | undefined): number;
  /** Makes a profile take no more commands, and returns whether one that it has is still running. */
  closeProfile(profile: number): boolean;
  /** Ends a profile. Profiles that overlap share pages of spans, so each page comes with its id and with only the spans
   * that no earlier call gave. The caller keeps a page until it is among the `droppedPages`. */
  takeProfile(
    profile: number,
    wantsResult: boolean,
  ): {
    first: number;
    endOfSpans: number;
    totals: ReadonlyArray<{ name: string; isKernel: boolean; calls: number; nanoseconds: number; bytes: number }>;
    devices: ReadonlyArray<string>;
    pages: ReadonlyArray<
      [number, ReadonlyArray<[number, [number, number], [number, string | undefined, number], [number, number]]>]
    >;
    droppedPages: ReadonlyArray<number>;
    failed: number;
    unfinished: number;
    untimed: number;
  };
  /** Says that only profiles ask for the times of a queue's commands. */
  timeOnDemand(queue: Id): void;
  programFromSource(handle: object, context: Id, source: string): Id;
  programFromBinaries(handle: object, context: Id, devices: ReadonlyArray<Id>, binaries: ReadonlyArray<Uint8Array>): Id;
  programFromBuiltIns(handle: object, context: Id, devices: ReadonlyArray<Id>, names: string): Id;
  programFromIl(handle: object, context: Id, il: Uint8Array): Id;
  setSpecializationConstant(program: Id, constant: number, value: Uint8Array): void;
  programBinaries(program: Id): ReadonlyArray<Buffer>;
  isBuilding(program: Id): boolean;
  /** Has the release of a program cancel its background build, if that has not started by then. */
  makeCancellable(program: Id): void;
  build(
    buildKind: BuildKind,
    subject: Id,
    devices: ReadonlyArray<Id>,
    options: string | undefined,
    inputs: ReadonlyArray<Id>,
    headerNames: ReadonlyArray<string>,
  ): [number, Id | undefined];
  buildInBackground(
    buildKind: BuildKind,
    subject: Id,
    devices: ReadonlyArray<Id>,
    options: string | undefined,
    inputs: ReadonlyArray<Id>,
    headerNames: ReadonlyArray<string>,
  ): Ticket;
  /** Waits up to `ms` for a program's background build, whose delivery is then due. Returns whether it has ended. */
  joinBuild(program: Id, ms: number): boolean;
  /** A queue that, unlike one of the flat API, does not start behind the work that the pool has relied on. */
  createQueueBeside(handle: object, context: Id, device: Id, bits: number): Id;
  beginStreams(queue: Id): void;
  /** A marker whose end the engine sees too, so that the pool knows when the commands before it have ended. */
  markStream(queue: Id, handle: object): Id | undefined;
  /** Like `isIdle`, but gives the queue's commands some time to end. */
  becomesIdle(queue: Id, withinMs: number): boolean;
  /** Maps all of a buffer that no command has used. The memory is ready on return. A map needs one of a CPU device's
   * cores, which kernels may be filling, so it is not waited for where that is known to be safe. */
  mapNewBuffer(queue: Id, id: Id): ArrayBuffer;
  /** Whether JavaScript can see the driver's memory, as a mapping and SVM need. */
  allowsExternalBuffers(): boolean;
  svmAlloc(handle: object, context: Id, flags: number, size: number, alignment: number): [Id, ArrayBuffer];
  svmCheck(context: Id, id: Id): void;
  /** A marker stands for the command. The allocations go the usual way, which waits for it and for every other queue. */
  svmFreeAfter(
    queue: Id,
    waits: ReadonlyArray<Id> | undefined,
    event: object | undefined,
    ids: ReadonlyArray<Id>,
  ): Id | undefined;
  svmCopy(
    queue: Id,
    waits: ReadonlyArray<Id> | undefined,
    event: object | undefined,
    blocking: boolean,
    to: Uint8Array,
    from: Uint8Array,
    size: number,
  ): Id | undefined;
  svmFill(
    queue: Id,
    waits: ReadonlyArray<Id> | undefined,
    event: object | undefined,
    host: Uint8Array,
    patternSize: number,
    size: number,
  ): Id | undefined;
  svmMap(
    queue: Id,
    waits: ReadonlyArray<Id> | undefined,
    event: object | undefined,
    blocking: boolean,
    flags: number,
    host: Uint8Array,
    size: number,
  ): Id | undefined;
  svmUnmap(
    queue: Id,
    waits: ReadonlyArray<Id> | undefined,
    event: object | undefined,
    host: Uint8Array,
  ): Id | undefined;
  svmMigrate(
    queue: Id,
    waits: ReadonlyArray<Id> | undefined,
    event: object | undefined,
    hosts: ReadonlyArray<Uint8Array>,
    sizes: ReadonlyArray<number>,
    flags: number,
  ): Id | undefined;
  transfer(
    queue: Id,
    waits: ReadonlyArray<Id> | undefined,
    event: object | undefined,
    way: Direction,
    id: Id,
    blocking: boolean,
    offset: number,
    size: number,
    host: Uint8Array,
  ): Id | undefined;
  /** A transfer of all of `host` that never holds up this thread. Returns the ticket of its end. */
  transferWatched(
    queue: Id,
    waits: ReadonlyArray<Id> | undefined,
    event: object | undefined,
    way: Direction,
    id: Id,
    offset: number,
    host: Uint8Array,
  ): Ticket;
  /** A blocking transfer of all of `host` through pinned memory, of which `room` more bytes may be allocated. Returns
   * false, having done nothing, where that route does not suit. */
  transferStaged(
    queue: Id,
    way: Direction,
    id: Id,
    offset: number,
    host: Uint8Array,
    isForced: boolean,
    room: number,
  ): boolean;
  /** Like `transferStaged`, but returns the ticket of the transfer's end, or nothing. */
  startStaged(
    queue: Id,
    way: Direction,
    id: Id,
    offset: number,
    host: Uint8Array,
    isForced: boolean,
    room: number,
  ): Ticket | undefined;
  preferHugePages(host: Uint8Array): void;
  transferRect(
    queue: Id,
    waits: ReadonlyArray<Id> | undefined,
    event: object | undefined,
    way: Direction,
    id: Id,
    blocking: boolean,
    inside: readonly [number, number, number, number, number],
    outside: readonly [number, number, number, number, number],
    region: readonly [number, number, number],
    host: Uint8Array,
  ): Id | undefined;
  /** The pattern is in the exchange array. */
  fillBuffer(
    queue: Id,
    waits: ReadonlyArray<Id> | undefined,
    event: object | undefined,
    id: Id,
    patternSize: number,
    offset: number,
    size: number,
  ): Id | undefined;
  copyBuffer(
    queue: Id,
    waits: ReadonlyArray<Id> | undefined,
    event: object | undefined,
    source: Id,
    destination: Id,
    from: number,
    to: number,
    size: number,
  ): Id | undefined;
  copyRect(
    queue: Id,
    waits: ReadonlyArray<Id> | undefined,
    event: object | undefined,
    source: Id,
    destination: Id,
    from: readonly [number, number, number, number, number],
    to: readonly [number, number, number, number, number],
    region: readonly [number, number, number],
  ): Id | undefined;
  mapBuffer(
    queue: Id,
    waits: ReadonlyArray<Id> | undefined,
    event: object | undefined,
    id: Id,
    blocking: boolean,
    flags: number,
    offset: number,
    size: number,
  ): [ArrayBuffer, Id | undefined, number, number];
  unmap(
    queue: Id,
    waits: ReadonlyArray<Id> | undefined,
    event: object | undefined,
    id: Id,
    mapping: Uint8Array,
  ): Id | undefined;
}
