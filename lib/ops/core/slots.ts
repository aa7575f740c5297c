// Gives the memory of a capture's tensors to as few buffers as their lifetimes allow.

import type { Command, Slot } from './graph.js';

/** The memory of a tensor and its views, with the first and last commands that use it. */
export interface Allocation {
  slot: Slot;
  readonly index: number;
  firstUse: number;
  lastUse: number;
  firstWrite: number;
}

/** `slotOf` has each allocation's slot, and `firstUses` the first command that uses each slot. */
export function assignSlots(allocations: readonly Allocation[]): {
  slots: Slot[];
  slotOf: number[];
  firstUses: number[];
} {
  const slots: Slot[] = [];
  const slotOf: number[] = [];
  const firstUses: number[] = [];
  const scratch: { index: number; bytes: number; lastUse: number }[] = [];
  const addSlot = ({ slot, index, firstUse }: Allocation): void => {
    slotOf[index] = slots.push(slot) - 1;
    firstUses.push(firstUse);
  };
  for (const allocation of allocations.toSorted((a, b) => a.firstUse - b.firstUse || 0)) {
    const { slot, index, firstUse, lastUse } = allocation;
    if (slot.kind !== 'scratch' || lastUse < 0) {
      if (slot.kind === 'given' || slot.kind === 'result' || lastUse >= 0) addSlot(allocation);
      continue;
    }
    // The least free buffer that is large enough, or else the largest, which then grows.
    const free = scratch.filter((it) => it.lastUse < firstUse).sort((a, b) => a.bytes - b.bytes);
    const taken = free.find(({ bytes }) => bytes >= slot.bytes) ?? free.at(-1);
    if (taken) {
      Object.assign(taken, { bytes: Math.max(taken.bytes, slot.bytes), lastUse });
      slots[(slotOf[index] = taken.index)] = { kind: 'scratch', bytes: taken.bytes };
    } else {
      addSlot(allocation);
      scratch.push({ index: slotOf[index], bytes: slot.bytes, lastUse });
    }
  }
  return { slots, slotOf, firstUses };
}

/** The same command with slots in place of allocations. */
export function renumbered(command: Command, slotOf: readonly number[]): Command {
  const moved = <T extends { slot: number }>(it: T): T => ({ ...it, slot: slotOf[it.slot] });
  if (command.kind === 'zero') return { ...command, to: moved(command.to) };
  if (command.kind === 'copy') return { ...command, from: moved(command.from), to: moved(command.to) };
  const { args } = command;
  return { ...command, args: { ...args, buffers: args.buffers.map(moved), starts: args.starts.map(moved) } };
}
