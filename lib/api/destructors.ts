import { native } from '../addon/addon.js';
import { callable } from '../errors/check.js';
import { onDelivery } from '../lifetime/deliveries.js';
import { blankHandle, extrasOf, idOf, own, type Handle, type Kind } from '../lifetime/handle.js';
import { KindCode, type Id } from '../addon/natives.js';

/**
 * Hears, on the JavaScript thread, that the driver has destroyed an object. `object` is a dead handle with the same
 * kind and label: holding the real one would keep it from the collector, as would a callback that refers to it.
 */
export type DestructorCallback<H extends Handle, T> = (object: H, userData: T) => void;

export function onDestruction<H extends Handle, T>(
  handle: H,
  kind: Kind,
  callback: DestructorCallback<H, T>,
  userData: T,
): void {
  const id = idOf(handle, kind);
  callable(callback, 'callback');
  const extras = extrasOf(handle);
  onDelivery(native.watchDestruction(id, KindCode[kind]), () => {
    const standIn = own(blankHandle(kind), -id as Id);
    extrasOf(standIn).label = extras.label;
    callback(standIn as H, userData);
  });
}
