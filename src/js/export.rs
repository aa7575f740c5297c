//! Every way from Node into Rust: exported functions, finalizers and the cleanup hook. None lets a panic through,
//! and none lets JavaScript run while the state is borrowed.

use super::exchange::ExchangeArray;
use super::typescript::{Signature, c_name};
use super::*;
use crate::driver::wait::MayWait;
use crate::error::{Error, Fault};
use std::cell::RefCell;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// What the exported functions work on.
pub trait State: Sized + 'static {
    fn new(realm: Realm<Self>, waker: Waker) -> Self;
    /// Runs after every exported function.
    fn after_call(&mut self);
    /// The object watched under `id` has been collected. This gets no `MayWait`, so it cannot sleep.
    fn finalize(&mut self, id: u64);
    /// Starts to recover from a call that lacked memory. `ids` are its arguments, which must survive collections.
    fn suspend(&mut self, ids: &[u64]);
    /// Ends what `suspend` began. The call is run again if `retry`, and then counts as seen by the memory policy.
    fn resume(&mut self, ids: &[u64], retry: bool);
    /// The environment is ending, or the copy of `lib/` has been collected. Its JavaScript can no longer run.
    fn close(&mut self, may_wait: MayWait);
}

/// An exported function. `#[apply(native)]` and `#[apply(quick)]` implement this for a plain `fn`.
pub trait Native<'a, S> {
    const NAME: &'static str;
    const IS_QUICK: bool;
    /// The JavaScript arguments that it takes.
    const WIDTH: usize;
    type Output: ToJs<'a>;
    fn run(state: &mut S, args: &mut Args<'a>) -> Result<Self::Output>;
    fn ids(args: &mut Args<'a>) -> Result<Vec<u64>>;
    fn signature() -> Signature;
}

/// Keeps the function as it is, and adds a type of the same name that reads its arguments and describes it.
macro_rules! define_native {
    ($is_quick:literal $(#[doc = $doc:literal])*
     fn $name:ident $(<$life:lifetime>)? ($state:tt: &mut $state_type:ty $(, $parameter:ident: $type:ty)* $(,)?)
        -> Result<$output:ty> $body:block
    ) => {
        #[inline(always)]
        fn $name $(<$life>)? ($state: &mut $state_type $(, $parameter: $type)*) -> Result<$output> $body

        #[allow(non_camel_case_types)]
        struct $name {}

        #[allow(unused_mut, unused_variables)]
        impl<'a> $crate::js::Native<'a, $state_type> for $name {
            const NAME: &'static str = stringify!($name);
            const IS_QUICK: bool = $is_quick;
            const WIDTH: usize = 0 $(+ if $is_quick && <$type>::FITS_REGISTER { 0 } else { <$type>::WIDTH })*;
            type Output = $output;

            #[inline(always)]
            fn run(state: &mut $state_type, args: &mut $crate::js::Args<'a>) -> Result<$output> {
                $name(state $(, <$type>::from_args(args)?)*)
            }

            fn ids(args: &mut $crate::js::Args<'a>) -> Result<Vec<u64>> {
                let mut ids = Vec::new();
                $(FromArgs::ids(&<$type>::from_args(args)?, &mut ids);)*
                Ok(ids)
            }

            fn signature() -> $crate::js::typescript::Signature {
                let mut parameters = Vec::new();
                $(parameters.extend(<$type>::declare(stringify!($parameter)));)*
                $crate::js::typescript::Signature { doc: &[$($doc),*], parameters, result: <$output>::typescript() }
            }
        }
    };
}
pub(crate) use define_native;

/// Marks a function for export.
macro_rules! native {
    ($($function:tt)*) => { $crate::js::define_native! { false $($function)* } };
}
pub(crate) use native;

/// Marks one that is so short that reading its arguments would be a large part of it. Its numbers and its answer go
/// through the exchange array's registers instead.
macro_rules! quick {
    ($($function:tt)*) => { $crate::js::define_native! { true $($function)* } };
}
pub(crate) use quick;

/// A function as the list of exports holds it.
pub struct Export<S> {
    pub(super) name: &'static str,
    pub(super) is_quick: bool,
    pub(super) signature: fn() -> Signature,
    trampoline: sys::napi_callback,
    state: PhantomData<S>,
}

impl<S: State> Export<S> {
    pub fn of<N: for<'a> Native<'a, S>>() -> Self {
        let trampoline = Some(trampoline::<S, N> as _);
        Self { name: N::NAME, is_quick: N::IS_QUICK, signature: N::signature, trampoline, state: PhantomData }
    }
}

struct Open<S> {
    state: S,
    exchange: ExchangeArray,
    make_error: Strong,
    recover: Strong,
    waker: Waker,
}

/// Empty once the state has closed. The cell itself is never freed, so a late finalizer finds it empty.
type Cell<S> = RefCell<Option<Box<Open<S>>>>;

/// An environment, with the way back to its state.
pub struct Realm<S: 'static> {
    pub(super) env: sys::napi_env,
    cell: &'static Cell<S>,
}

impl<S> Clone for Realm<S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Realm<S> {}

impl<S: State> Realm<S> {
    /// Runs `work` in a handle scope of its own.
    pub fn scoped<T>(self, work: impl for<'a> FnOnce(Scope<'a>) -> T) -> T {
        in_new_scope(self.env, work)
    }

    pub(super) fn data(self) -> *mut c_void {
        ptr::from_ref(self.cell).cast_mut().cast()
    }

    /// # Safety
    /// `data` came from `Realm::<S>::data`, on this thread.
    #[inline(always)]
    unsafe fn from_data(env: sys::napi_env, data: *mut c_void) -> Self {
        // SAFETY: the cell is never freed.
        Self { env, cell: unsafe { &*data.cast() } }
    }

    #[inline(always)]
    fn with<T>(self, work: impl FnOnce(&mut Open<S>) -> Result<T>) -> Result<T> {
        match self.cell.try_borrow_mut().as_deref_mut() {
            Ok(Some(open)) => work(open),
            _ => Err(internal("the engine is busy or has closed")),
        }
    }
}

/// One call from JavaScript.
struct Call<'a, S: 'static> {
    realm: Realm<S>,
    scope: Scope<'a>,
    values: &'a [Value<'a>],
}

impl<S> Clone for Call<'_, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Call<'_, S> {}

impl<'a, S: State> Call<'a, S> {
    #[inline(always)]
    fn args<N: Native<'a, S>>(&self, open: &Open<S>) -> Args<'a> {
        let (scope, register) = (self.scope, N::IS_QUICK.then_some(0));
        Args { scope, values: self.values.iter(), exchange: open.exchange.during(scope), register }
    }

    #[inline(always)]
    fn attempt<N: Native<'a, S>>(&self) -> Result<Value<'a>> {
        let output = self.realm.with(|open| {
            let mut args = self.args::<N>(open);
            let result = N::run(&mut open.state, &mut args);
            open.state.after_call();
            if let (true, Ok(Some(number))) = (N::IS_QUICK, result.as_ref().map(ToJs::as_number)) {
                args.exchange.answer(number);
            }
            result
        })?;
        if N::IS_QUICK { Ok(Value::NONE) } else { output.to_js(self.scope) }
    }

    #[cold]
    #[inline(never)]
    fn recover_or_throw<N: Native<'a, S>>(self, error: Error) -> Value<'a> {
        caught(|| self.recover::<N>(error)).unwrap_or_else(|error| {
            let _ = caught(|| self.throw(&error));
            Value::NONE
        })
    }

    /// Lets `lib/` free memory and runs the call again, for as long as `lib/` says that it is worth trying.
    fn recover<N: Native<'a, S>>(&self, mut error: Error) -> Result<Value<'a>> {
        let mut failures = 0;
        while let Fault::Memory { status, context, bytes } = *error.0 {
            let ids = self.realm.with(|open| N::ids(&mut self.args::<N>(open)))?;
            if !self.ask_for_memory(&ids, [status.into(), failures.into(), context as f64, bytes as f64])? {
                break;
            }
            failures += u32::from(status != 0);
            match self.attempt::<N>() {
                Err(next) => error = next,
                done => return done,
            }
        }
        Err(error)
    }

    fn ask_for_memory(&self, ids: &[u64], request: [f64; 4]) -> Result<bool> {
        let scope = self.scope;
        let arguments = request.iter().map(|number| number.to_js(scope)).collect::<Result<Vec<_>>>()?;
        let (hook, exchange) = self.realm.with(|open| {
            let hook = open.recover.value(scope)?;
            open.state.suspend(ids);
            Ok((hook, open.exchange.during(scope)))
        })?;
        let retry = exchange.preserved(|| scope.call(hook, &arguments)).and_then(|answer| bool::from_js(scope, answer));
        self.realm.with(|open| {
            open.state.resume(ids, matches!(retry, Ok(true)));
            Ok(())
        })?;
        retry
    }

    /// Throws `error`, unless an exception is on its way already.
    #[cold]
    fn throw(&self, error: &Error) -> Result<()> {
        let scope = self.scope;
        if ask!(false, napi_is_exception_pending(scope.0))? {
            return Ok(());
        }
        let (class, why) = ((error.class() as u32).to_js(scope)?, error.to_string().to_js(scope)?);
        let thrown = match self.realm.with(|open| open.make_error.value(scope)) {
            Ok(hook) => scope.call(hook, &[class, why, error.status().to_js(scope)?, error.subject().to_js(scope)?])?,
            Err(_) => make!(scope, napi_create_error(ptr::null_mut(), why.0))?,
        };
        // SAFETY: the module's rules.
        check(unsafe { sys::napi_throw(scope.0, thrown.0) })
    }
}

/// Turns a panic into an error.
#[inline(always)]
fn caught<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| Err(panicked(&*panic)))
}

#[cold]
fn panicked(panic: &(dyn std::any::Any + Send)) -> Error {
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    internal(format!("opencl-napi has a defect, please report it: {}", text.unwrap_or("a panic")))
}

const MOST_ARGUMENTS: usize = 20;

unsafe extern "C" fn trampoline<S: State, N: for<'a> Native<'a, S>>(
    env: sys::napi_env,
    info: sys::napi_callback_info,
) -> sys::napi_value {
    const { assert!(N::WIDTH <= MOST_ARGUMENTS) };
    let mut values = [Value::NONE; MOST_ARGUMENTS];
    let (mut count, mut data) = (N::WIDTH, ptr::null_mut());
    // SAFETY: there is room for `count` values, and Node pads missing ones with `undefined`. `open` attached the
    // realm as the data.
    let realm = unsafe {
        if sys::napi_get_cb_info(env, info, &mut count, values.as_mut_ptr().cast(), ptr::null_mut(), &mut data) != 0 {
            return ptr::null_mut();
        }
        Realm::<S>::from_data(env, data)
    };
    let call = Call { realm, scope: Scope(env, PhantomData), values: &values[..N::WIDTH] };
    let error = match caught(move || call.attempt::<N>()) {
        Ok(value) => return value.0,
        Err(error) => error,
    };
    call.recover_or_throw::<N>(error).0
}

/// If the state is busy (a runtime that finalizes inside a collection), the next sweep finds the object instead.
pub(super) unsafe extern "C" fn finalize<S: State>(env: sys::napi_env, id: *mut c_void, data: *mut c_void) {
    // SAFETY: `Weak::with_finalizer` passed the realm as the hint.
    let realm = unsafe { Realm::<S>::from_data(env, data) };
    let _ = caught(|| {
        realm.with(|open| {
            open.state.finalize(id as u64);
            Ok(())
        })
    });
}

unsafe extern "C" fn clean_up<S: State>(data: *mut c_void) {
    // SAFETY: `open` passed the realm's cell, which is never freed. This is a cleanup hook, not a finalizer.
    let (cell, may_wait): (&Cell<S>, _) = unsafe { (&*data.cast(), MayWait::grant()) };
    let _ = catch_unwind(AssertUnwindSafe(|| cell.take().map(|mut open| open.state.close(may_wait))));
}

/// Closes the state of a copy of `lib/` that has been collected, while its environment goes on.
unsafe extern "C" fn close<S: State>(env: sys::napi_env, info: sys::napi_callback_info) -> sys::napi_value {
    let (none, mut data) = (ptr::null_mut(), ptr::null_mut());
    // SAFETY: `open` attached the realm as the data, and this is a call from JavaScript, not a finalizer.
    let (realm, may_wait) = unsafe {
        if sys::napi_get_cb_info(env, info, ptr::null_mut(), none, none, &mut data) != 0 {
            return ptr::null_mut();
        }
        (Realm::<S>::from_data(env, data), MayWait::grant())
    };
    let _ = catch_unwind(AssertUnwindSafe(|| {
        let Some(mut open) = realm.cell.take() else { return };
        open.state.close(may_wait);
        drop(open.state);
        // SAFETY: the state had the only other waker, and `open` added this hook with this data.
        unsafe {
            open.waker.destroy();
            sys::napi_remove_env_cleanup_hook(env, Some(clean_up::<S>), data);
        }
    }));
    ptr::null_mut()
}

/// Makes a state, and returns an object with its functions and `close`.
pub fn open<'a, S: State>(
    env: &'a napi::Env,
    hooks: napi::Unknown<'a>,
    exports: &[Export<S>],
) -> napi::Result<napi::Unknown<'a>> {
    use napi::JsValue;
    // Node unloads an addon that only workers had loaded, while threads and late callbacks may still run its code.
    napi::bindgen_prelude::retain_current_module_for_unload_safety();
    let scope = Scope(env.raw(), PhantomData);
    let functions = open_state(scope, scope.value(hooks.raw()), exports);
    let functions = functions.map_err(|error| napi::Error::from_reason(error.to_string()))?;
    // SAFETY: the object was made in this environment, during this call.
    Ok(unsafe { napi::Unknown::from_raw_unchecked(env.raw(), functions.0) })
}

fn open_state<'a, S: State>(scope: Scope<'a>, hooks: Value<'a>, exports: &[Export<S>]) -> Result<Value<'a>> {
    let hook = |name| scope.property(hooks, name);
    let realm = Realm { env: scope.0, cell: Box::leak(Box::new(RefCell::new(None))) };
    let exchange = ExchangeArray::new(realm, Host::from_js(scope, hook(c"exchange")?)?)?;
    let (make_error, recover) = (Strong::new(realm, hook(c"makeError")?)?, Strong::new(realm, hook(c"recover")?)?);
    let waker = Waker::new(scope, hook(c"wake")?)?;
    // SAFETY: the module's rules; the hook is given the cell that it expects.
    check(unsafe { sys::napi_add_env_cleanup_hook(scope.0, Some(clean_up::<S>), realm.data()) })?;
    let state = S::new(realm, waker.duplicate());
    realm.cell.replace(Some(Box::new(Open { state, exchange, make_error, recover, waker })));
    let names: Vec<_> = exports.iter().map(|export| c_name(export.name)).collect();
    let close = make!(scope, napi_create_function(c"close".as_ptr(), -1, Some(close::<S>), realm.data()))?;
    let mut functions = vec![(c"close", close)];
    for (name, export) in names.iter().zip(exports) {
        functions
            .push((&**name, make!(scope, napi_create_function(name.as_ptr(), -1, export.trampoline, realm.data()))?));
    }
    scope.object(&functions)
}
