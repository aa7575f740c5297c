//! Every way from Node into Rust: exported functions, finalizers and the cleanup hook. None lets a panic through,
//! and none lets JavaScript run while the state is borrowed.

use super::*;
use crate::error::{Error, Fault};
use std::cell::RefCell;
use std::ffi::{CStr, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// What the exported functions work on.
pub trait State: Sized + 'static {
    fn new(realm: Realm<Self>, scratch: Scratch, waker: Waker) -> Self;
    /// Runs after every exported function.
    fn after_call(&mut self);
    /// The object watched under `id` has been collected.
    fn finalize(&mut self, id: u64);
    /// Starts to recover from a call that lacked memory. `ids` are its arguments, which must survive collections.
    fn suspend(&mut self, ids: &[u64]);
    /// Ends what `suspend` began. The call is run again if `retry`, and then counts as seen by the memory policy.
    fn resume(&mut self, ids: &[u64], retry: bool);
    /// The environment is ending, and JavaScript can no longer run.
    fn close(&mut self);
}

struct Open<S> {
    state: S,
    make_error: Strong,
    recover: Strong,
}

/// Empty once the environment has ended. The cell itself is never freed, so a late finalizer finds it empty.
type Cell<S> = RefCell<Option<Box<Open<S>>>>;

/// An environment, with the way back to its state.
pub struct Realm<S: 'static> {
    pub env: Env,
    cell: &'static Cell<S>,
}

impl<S> Clone for Realm<S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Realm<S> {}

impl<S: State> Realm<S> {
    pub(super) fn data(self) -> *mut c_void {
        ptr::from_ref(self.cell).cast_mut().cast()
    }

    /// # Safety
    /// `data` came from `Realm::<S>::data`, on this thread.
    #[inline(always)]
    unsafe fn from_data(env: sys::napi_env, data: *mut c_void) -> Self {
        // SAFETY: the cell is never freed.
        Self { env: Env(env), cell: unsafe { &*data.cast() } }
    }

    #[inline(always)]
    fn with<T>(self, work: impl FnOnce(&mut Open<S>) -> Result<T>) -> Result<T> {
        match self.cell.try_borrow_mut().as_deref_mut() {
            Ok(Some(open)) => {
                catch_unwind(AssertUnwindSafe(|| work(open))).unwrap_or_else(|panic| Err(panicked(&*panic)))
            }
            _ => Err(internal("the engine is busy or has closed")),
        }
    }

    #[inline(always)]
    fn attempt<F: Function<S, A>, A>(self, function: F, values: &[Value]) -> Result<Value> {
        let arguments = F::read(&mut Args { env: self.env, values: values.iter() })?;
        let result = self.with(|open| {
            let result = function.call(&mut open.state, arguments);
            open.state.after_call();
            result
        });
        result?.to_js(self.env)
    }

    /// Lets `lib/` free memory and runs the call again, for as long as `lib/` says that it is worth trying.
    #[cold]
    #[inline(never)]
    fn recover<F: Function<S, A>, A>(self, function: F, values: &[Value], mut error: Error) -> Result<Value> {
        let mut failures = 0;
        while let Fault::Memory { status, context, bytes } = *error.0 {
            let ids = F::ids(&F::read(&mut Args { env: self.env, values: values.iter() })?);
            if !self.ask_for_memory(&ids, [status.into(), failures.into(), context as f64, bytes as f64])? {
                break;
            }
            failures += u32::from(status != 0);
            match self.attempt(function, values) {
                Err(next) => error = next,
                done => return done,
            }
        }
        Err(error)
    }

    fn ask_for_memory(self, ids: &[u64], request: [f64; 4]) -> Result<bool> {
        let env = self.env;
        let arguments = request.iter().map(|number| number.to_js(env)).collect::<Result<Vec<_>>>()?;
        let hook = self.with(|open| open.recover.value().inspect(|_| open.state.suspend(ids)))?;
        let retry = env.call(hook, &arguments).and_then(|answer| bool::from_js(env, answer));
        self.with(|open| {
            open.state.resume(ids, matches!(retry, Ok(true)));
            Ok(())
        })?;
        retry
    }

    /// Throws `error`, unless an exception is on its way already.
    #[cold]
    fn throw(self, error: &Error) -> Result<()> {
        let env = self.env;
        if ask!(false, napi_is_exception_pending(env.0))? {
            return Ok(());
        }
        let (class, subject) = match *error.0 {
            Fault::Driver(_) | Fault::Memory { .. } => ("opencl", None),
            Fault::Refused { subject, .. } => ("opencl", subject),
            Fault::Range(_) => ("range", None),
            Fault::Internal(_) => ("internal", None),
        };
        let (class, why) = (class.to_owned().to_js(env)?, error.to_string().to_js(env)?);
        let thrown = match self.with(|open| open.make_error.value()) {
            Ok(hook) => env.call(hook, &[class, why, error.status().to_js(env)?, subject.to_js(env)?])?.0,
            Err(_) => ask!(ptr::null_mut(), napi_create_error(env.0, ptr::null_mut(), why.0))?,
        };
        // SAFETY: the module's rules.
        check(unsafe { sys::napi_throw(env.0, thrown) })
    }
}

#[cold]
fn panicked(panic: &(dyn std::any::Any + Send)) -> Error {
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    internal(format!("opencl-napi has a defect, please report it: {}", text.unwrap_or("a panic")))
}

/// A plain function of the state and some arguments, which can be exported.
pub trait Function<S, A>: Copy {
    type Output: ToJs;
    const WIDTH: usize;
    fn read(args: &mut Args) -> Result<A>;
    fn ids(arguments: &A) -> Vec<u64>;
    fn call(self, state: &mut S, arguments: A) -> Result<Self::Output>;
}

macro_rules! functions {
    ($(($($A:ident),*))*) => {$(
        #[allow(non_snake_case, unused_mut, unused_variables)]
        impl<S, Fun, Out: ToJs, $($A: FromArgs),*> Function<S, ($($A,)*)> for Fun
        where
            Fun: Copy + Fn(&mut S, $($A),*) -> Result<Out>,
        {
            type Output = Out;
            const WIDTH: usize = 0 $(+ $A::WIDTH)*;

            #[inline(always)]
            fn read(args: &mut Args) -> Result<($($A,)*)> {
                Ok(($($A::from_args(args)?,)*))
            }

            fn ids(($($A,)*): &($($A,)*)) -> Vec<u64> {
                let mut ids = Vec::new();
                $($A.ids(&mut ids);)*
                ids
            }

            #[inline(always)]
            fn call(self, state: &mut S, ($($A,)*): ($($A,)*)) -> Result<Out> {
                self(state, $($A),*)
            }
        }
    )*};
}
functions!(()(A)(A, B)(A, B, C)(A, B, C, D)(A, B, C, D, E)(A, B, C, D, E, F)(A, B, C, D, E, F, G)(
    A, B, C, D, E, F, G, H
));

const MOST_ARGUMENTS: usize = 20;

unsafe extern "C" fn trampoline<S: State, F: Function<S, A>, A>(
    env: sys::napi_env,
    info: sys::napi_callback_info,
) -> sys::napi_value {
    const { assert!(size_of::<F>() == 0 && F::WIDTH <= MOST_ARGUMENTS) };
    let mut values = [Value::NONE; MOST_ARGUMENTS];
    let (mut count, mut data) = (F::WIDTH, ptr::null_mut());
    // SAFETY: there is room for `count` values, and Node pads missing ones with `undefined`. `Exports::add` attached
    // the realm as the data. It was also given a value of `F`, which is `Copy` and has no bytes.
    let (realm, function) = unsafe {
        if sys::napi_get_cb_info(env, info, &mut count, values.as_mut_ptr().cast(), ptr::null_mut(), &mut data) != 0 {
            return ptr::null_mut();
        }
        (Realm::<S>::from_data(env, data), std::mem::zeroed::<F>())
    };
    let values = &values[..F::WIDTH];
    let run = || {
        let result = realm.attempt(function, values).or_else(|error| realm.recover(function, values, error));
        result.unwrap_or_else(|error| {
            let _ = realm.throw(&error);
            Value::NONE
        })
    };
    catch_unwind(AssertUnwindSafe(run)).unwrap_or(Value::NONE).0
}

/// If the state is busy (a runtime that finalizes inside a collection), the next sweep finds the object instead.
pub(super) unsafe extern "C" fn finalize<S: State>(env: sys::napi_env, id: *mut c_void, data: *mut c_void) {
    // SAFETY: `Weak::with_finalizer` passed the realm as the hint.
    let _ = unsafe { Realm::<S>::from_data(env, data) }.with(|open| {
        open.state.finalize(id as u64);
        Ok(())
    });
}

unsafe extern "C" fn clean_up<S: State>(data: *mut c_void) {
    // SAFETY: `open` passed the realm's cell, which is never freed.
    let cell: &Cell<S> = unsafe { &*data.cast() };
    let _ = catch_unwind(AssertUnwindSafe(|| cell.take().map(|mut open| open.state.close())));
}

/// The object that the functions are added to.
pub struct Exports<S: 'static> {
    realm: Realm<S>,
    object: Value,
}

impl<S: State> Exports<S> {
    pub fn add<F: Function<S, A>, A>(&self, name: &CStr, _function: F) -> Result<()> {
        let (env, call) = (self.realm.env.0, Some(trampoline::<S, F, A> as _));
        let function = ask!(ptr::null_mut(), napi_create_function(env, name.as_ptr(), -1, call, self.realm.data()))?;
        // SAFETY: the module's rules.
        check(unsafe { sys::napi_set_named_property(env, self.object.0, name.as_ptr(), function) })
    }
}

pub(super) fn open<S: State>(env: Env, hooks: Value, register: fn(&Exports<S>) -> Result<()>) -> Result<Value> {
    let hook = |name| env.property(hooks, name);
    let scratch = Scratch::new(env, Host::from_js(env, hook(c"scratch")?)?)?;
    let (make_error, recover) = (Strong::new(env, hook(c"makeError")?)?, Strong::new(env, hook(c"recover")?)?);
    let waker = Waker::new(env, hook(c"wake")?)?;
    let realm = Realm { env, cell: Box::leak(Box::new(RefCell::new(None))) };
    // SAFETY: the module's rules; the hook is given the cell that it expects.
    check(unsafe { sys::napi_add_env_cleanup_hook(env.0, Some(clean_up::<S>), realm.data()) })?;
    realm.cell.replace(Some(Box::new(Open { state: S::new(realm, scratch, waker), make_error, recover })));
    let exports = Exports { realm, object: Value(ask!(ptr::null_mut(), napi_create_object(env.0))?) };
    register(&exports)?;
    Ok(exports.object)
}
