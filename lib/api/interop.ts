import { native } from '../addon/addon.js';
import { outOfRange, wrongType } from '../errors/check.js';
import { begin } from '../errors/errors.js';
import { releaseAtExit } from '../lifetime/exit.js';
import { adopted, borrowed, idOf, isHandle, KINDS, type Handle, type Kind } from '../lifetime/handle.js';
import { KindCode } from '../addon/natives.js';
import { observer } from '../lifetime/observer.js';

/** The address of an object, for another library's C interface. It is valid only while the handle is live. */
export function nativeHandle(handle: Handle): bigint {
  begin('nativeHandle');
  if (!isHandle(handle)) throw wrongType('handle', 'a handle', handle);
  const { kind } = handle;
  return native.addressOf(idOf(handle, kind), KindCode[kind]);
}

/**
 * Retains the object at an address and returns its handle: the one it has, if that is live. You owe one release.
 *
 * The address is not checked. One that is not a live object of this kind crashes the process.
 */
export function fromNativeHandle<K extends Exclude<Kind, 'svm'>>(kind: K, pointer: bigint): Handle<K> {
  begin('fromNativeHandle');
  const kinds = KINDS.filter((name) => name !== 'mapping' && name !== 'svm');
  if (!kinds.includes(kind)) throw wrongType('kind', `one of ${kinds.join(', ')}`, kind);
  if (typeof pointer !== 'bigint') throw wrongType('pointer', 'a bigint', pointer);
  if (pointer <= 0n || pointer >= 2n ** 64n) throw outOfRange('pointer', 'the address of an object', pointer);
  releaseAtExit();
  const id = native.adopt(KindCode[kind], pointer);
  if (native.isImmortal(id)) return borrowed(kind, id);
  if (!native.existingHandle(id)) return adopted(kind, id);
  observer?.retained(id, kind);
  return borrowed(kind, id);
}
