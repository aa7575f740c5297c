//! References that outlive a call. All of them are dropped before their environment ends.

use super::*;
use std::ffi::c_void;

struct Reference(sys::napi_env, sys::napi_ref);

impl Reference {
    fn new<S>(realm: Realm<S>, value: Value, count: u32) -> Result<Self> {
        Ok(Self(realm.env, ask!(ptr::null_mut(), napi_create_reference(realm.env, value.0, count))?))
    }

    #[inline]
    fn get<'a>(&self, scope: Scope<'a>) -> Option<Value<'a>> {
        make!(scope, napi_get_reference_value(self.1)).ok().filter(|value| !value.0.is_null())
    }
}

impl Drop for Reference {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the module's rules; this is the reference's only owner.
        unsafe { sys::napi_delete_reference(self.0, self.1) };
    }
}

/// Keeps a value alive.
pub struct Strong(Reference);

impl Strong {
    pub fn new<S>(realm: Realm<S>, value: Value) -> Result<Self> {
        Reference::new(realm, value, 1).map(Self)
    }

    pub(super) fn value<'a>(&self, scope: Scope<'a>) -> Result<Value<'a>> {
        self.0.get(scope).ok_or_else(|| internal("a strong reference was empty"))
    }
}

/// Watches an object. It empties as soon as the object is collected; the finalizer follows on a later turn of the
/// event loop, unless this has been dropped by then.
pub struct Weak(Reference);

impl Weak {
    pub fn new<S>(realm: Realm<S>, object: Value) -> Result<Self> {
        Reference::new(realm, object, 0).map(Self)
    }

    /// Also has `State::finalize` called with `id`.
    #[inline]
    pub fn with_finalizer<S: State>(realm: Realm<S>, object: Value, id: u64) -> Result<Self> {
        let (env, finalizer) = (realm.env, Some(export::finalize::<S> as _));
        let reference =
            ask!(ptr::null_mut(), napi_add_finalizer(env, object.0, id as *mut c_void, finalizer, realm.data()))?;
        Ok(Self(Reference(env, reference)))
    }

    #[inline]
    pub fn get<'a>(&self, scope: Scope<'a>) -> Option<Value<'a>> {
        self.0.get(scope)
    }

    pub fn watches(&self, value: Value) -> bool {
        in_new_scope(self.0.0, |scope| {
            self.get(scope)
                .is_some_and(|own| matches!(ask!(false, napi_strict_equals(scope.0, own.0, value.0)), Ok(true)))
        })
    }

    /// Detaches the ArrayBuffer that this watches, if it is still there. False if it had been detached before, or
    /// cannot be: something else then has its memory.
    pub fn detach(self) -> bool {
        in_new_scope(self.0.0, |scope| {
            let Some(buffer) = self.get(scope) else { return true };
            let detached = ask!(false, napi_is_detached_arraybuffer(scope.0, buffer.0));
            // SAFETY: the module's rules.
            matches!(detached, Ok(false)) && check(unsafe { sys::napi_detach_arraybuffer(scope.0, buffer.0) }).is_ok()
        })
    }
}
