//! References that outlive a call. All of them are dropped before their environment ends.

use super::*;
use std::ffi::c_void;

/// The first of the numbers that `lib/` knows as `registers`. The largest vector fits before them.
const REGISTERS: usize = 16;

struct Reference(Env, sys::napi_ref);

impl Reference {
    #[inline]
    fn get(&self) -> Option<Value> {
        ask!(ptr::null_mut(), napi_get_reference_value(self.0.0, self.1))
            .ok()
            .filter(|value| !value.is_null())
            .map(Value)
    }
}

impl Drop for Reference {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the module's rules; this is the reference's only owner.
        unsafe { sys::napi_delete_reference(self.0.0, self.1) };
    }
}

/// Keeps a value alive.
pub struct Strong(Reference);

impl Strong {
    pub fn new(env: Env, value: Value) -> Result<Self> {
        Ok(Self(Reference(env, ask!(ptr::null_mut(), napi_create_reference(env.0, value.0, 1))?)))
    }

    pub(super) fn value(&self) -> Result<Value> {
        self.0.get().ok_or_else(|| internal("a strong reference was empty"))
    }
}

/// Watches an object. It empties as soon as the object is collected; the finalizer follows on a later turn of the
/// event loop, unless this has been dropped by then.
pub struct Weak(Reference);

impl Weak {
    pub fn new(env: Env, object: Value) -> Result<Self> {
        Ok(Self(Reference(env, ask!(ptr::null_mut(), napi_create_reference(env.0, object.0, 0))?)))
    }

    /// Also has `State::finalize` called with `id`.
    #[inline]
    pub fn with_finalizer<S: State>(realm: Realm<S>, object: Value, id: u64) -> Result<Self> {
        let (env, finalizer) = (realm.env, Some(export::finalize::<S> as _));
        let reference =
            ask!(ptr::null_mut(), napi_add_finalizer(env.0, object.0, id as *mut c_void, finalizer, realm.data()))?;
        Ok(Self(Reference(env, reference)))
    }

    #[inline]
    pub fn get(&self) -> Option<Value> {
        self.0.get()
    }
}

/// A few kilobytes that `lib/` writes and the addon reads, for values that would be slow to pass as arguments.
/// The array never leaves `lib/`, so nothing can detach it.
pub struct Scratch {
    span: Span,
    _array: Strong,
}

impl Scratch {
    pub fn new(env: Env, array: Host) -> Result<Self> {
        Ok(Self { span: array.span, _array: Strong::new(env, array.view)? })
    }

    #[inline]
    pub fn span(&self, offset: usize, len: usize) -> Result<Span> {
        if offset.checked_add(len).is_none_or(|end| end > self.span.len) {
            return Err(out_of_bounds());
        }
        Ok(Span { start: self.span.start.wrapping_byte_add(offset), len })
    }

    /// The numbers of a call that is too short to afford reading them as arguments.
    #[inline(always)]
    pub fn registers<const N: usize>(&self) -> Result<[u64; N]> {
        let span = self.span(REGISTERS * size_of::<f64>(), size_of::<[f64; N]>())?;
        // SAFETY: as in `number`.
        Ok(unsafe { span.start.cast::<[f64; N]>().read_unaligned() }.map(|number| number as i64 as u64))
    }

    /// The result of such a call.
    #[inline(always)]
    pub fn answer(&self, number: u64) {
        self.report(REGISTERS, number as i64 as f64);
    }

    /// Writes the element at `index`, seen as a `Float64Array`.
    #[inline(always)]
    pub fn report(&self, index: usize, number: f64) {
        if let Ok(span) = self.span(index * size_of::<f64>(), size_of::<f64>()) {
            // SAFETY: as in `number`; JavaScript is not running, so nothing else touches the array.
            unsafe { span.start.cast::<f64>().write_unaligned(number) };
        }
    }

    /// The element at `index`, seen as a `Float64Array`.
    #[inline]
    pub fn number(&self, index: usize) -> Result<f64> {
        let span = self.span(index.saturating_mul(size_of::<f64>()), size_of::<f64>())?;
        // SAFETY: the span lies within the array, which `_array` keeps alive.
        Ok(unsafe { span.start.cast::<f64>().read_unaligned() })
    }
}

#[cold]
fn out_of_bounds() -> crate::error::Error {
    internal("a read ran past the scratch array")
}
