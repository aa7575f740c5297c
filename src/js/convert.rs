//! Arguments and results. `lib/` has validated and copied whatever the user passed, so reading one runs no user code.

use super::*;
use crate::driver::Kind;
use crate::error::out_of_range;
use std::ffi::CString;

/// The arguments of a call, read from left to right.
pub struct Args<'a> {
    pub(super) env: Env,
    pub(super) values: std::slice::Iter<'a, Value>,
}

/// A parameter that takes `WIDTH` JavaScript arguments.
pub trait FromArgs: Sized {
    const WIDTH: usize;
    fn from_args(args: &mut Args) -> Result<Self>;
    /// Reports the handle ids in this parameter, so that a collection in the middle of the call can spare them.
    fn ids(&self, _into: &mut Vec<u64>) {}
}

/// A parameter that takes one.
pub trait FromJs: Sized {
    fn from_js(env: Env, value: Value) -> Result<Self>;
    fn ids(&self, _into: &mut Vec<u64>) {}
}

impl<T: FromJs> FromArgs for T {
    const WIDTH: usize = 1;

    #[inline(always)]
    fn from_args(args: &mut Args) -> Result<Self> {
        T::from_js(args.env, args.values.next().copied().unwrap_or(Value::NONE))
    }

    fn ids(&self, into: &mut Vec<u64>) {
        FromJs::ids(self, into);
    }
}

impl FromJs for Value {
    #[inline(always)]
    fn from_js(_: Env, value: Value) -> Result<Self> {
        Ok(value)
    }
}

impl FromJs for f64 {
    #[inline(always)]
    fn from_js(env: Env, value: Value) -> Result<Self> {
        ask!(0.0, napi_get_value_double(env.0, value.0))
    }
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl FromJs for $integer {
            #[inline(always)]
            fn from_js(env: Env, value: Value) -> Result<Self> {
                let number = ask!(0, napi_get_value_int64(env.0, value.0))?;
                number.try_into().map_err(|_| out_of_range(format!("{number} is out of range")))
            }
        }

        impl ToJs for $integer {
            #[inline(always)]
            fn to_js(self, env: Env) -> Result<Value> {
                match i32::try_from(self) {
                    Ok(small) => ask!(ptr::null_mut(), napi_create_int32(env.0, small)).map(Value),
                    _ => (self as f64).to_js(env),
                }
            }
        }
    )*};
}
integers!(i32, u32, u64, usize);

impl FromJs for bool {
    #[inline(always)]
    fn from_js(env: Env, value: Value) -> Result<Self> {
        ask!(false, napi_get_value_bool(env.0, value.0))
    }
}

impl FromJs for Kind {
    #[inline(always)]
    fn from_js(env: Env, value: Value) -> Result<Self> {
        Kind::ALL.get(usize::from_js(env, value)?).copied().ok_or_else(|| internal("no such kind"))
    }
}

/// A `bigint`.
#[derive(Clone, Copy)]
pub struct U64(pub u64);

impl FromJs for U64 {
    fn from_js(env: Env, value: Value) -> Result<Self> {
        let mut number = 0;
        let lossless = ask!(false, napi_get_value_bigint_uint64(env.0, value.0, &raw mut number))?;
        if lossless { Ok(Self(number)) } else { Err(out_of_range("the bigint does not fit in 64 bits")) }
    }
}

impl FromJs for String {
    fn from_js(env: Env, value: Value) -> Result<Self> {
        let length = ask!(0, napi_get_value_string_utf8(env.0, value.0, ptr::null_mut(), 0))?;
        let mut bytes = vec![0u8; length + 1];
        let written = ask!(0, napi_get_value_string_utf8(env.0, value.0, bytes.as_mut_ptr().cast(), length + 1))?;
        bytes.truncate(written);
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

impl FromJs for CString {
    fn from_js(env: Env, value: Value) -> Result<Self> {
        CString::new(String::from_js(env, value)?).map_err(|_| out_of_range("a string holds a NUL character"))
    }
}

/// `undefined` is `None`.
impl<T: FromJs> FromJs for Option<T> {
    #[inline(always)]
    fn from_js(env: Env, value: Value) -> Result<Self> {
        let absent = ask!(0, napi_typeof(env.0, value.0))? == sys::ValueType::napi_undefined;
        if absent { Ok(None) } else { T::from_js(env, value).map(Some) }
    }

    fn ids(&self, into: &mut Vec<u64>) {
        self.iter().for_each(|item| FromJs::ids(item, into));
    }
}

/// `undefined` is the empty list.
impl<T: FromJs> FromJs for Vec<T> {
    #[inline]
    fn from_js(env: Env, value: Value) -> Result<Self> {
        let Some(list) = Option::<Value>::from_js(env, value)? else { return Ok(Vec::new()) };
        let item = |index| T::from_js(env, Value(ask!(ptr::null_mut(), napi_get_element(env.0, list.0, index))?));
        (0..ask!(0, napi_get_array_length(env.0, list.0))?).map(item).collect()
    }

    fn ids(&self, into: &mut Vec<u64>) {
        self.iter().for_each(|item| FromJs::ids(item, into));
    }
}

/// Host data, which `lib/` always passes as a `Uint8Array`. The span is valid until JavaScript runs again.
#[derive(Clone, Copy)]
pub struct Host {
    pub span: Span,
    pub array_buffer: Value,
    /// The address at which the whole ArrayBuffer starts.
    pub base: usize,
    pub view: Value,
}

impl FromJs for Host {
    fn from_js(env: Env, view: Value) -> Result<Self> {
        let (mut element, mut len, mut start, mut buffer) = (-1, 0, ptr::null_mut(), ptr::null_mut());
        let offset = ask!(
            0,
            napi_get_typedarray_info(env.0, view.0, &raw mut element, &raw mut len, &raw mut start, &raw mut buffer)
        )?;
        if element != sys::TypedarrayType::uint8_array {
            return Err(internal("host data must be a Uint8Array"));
        }
        Ok(Self {
            span: Span { start, len },
            array_buffer: Value(buffer),
            base: (start as usize).wrapping_sub(offset),
            view,
        })
    }
}

pub trait ToJs {
    fn to_js(self, env: Env) -> Result<Value>;
}

impl ToJs for () {
    #[inline(always)]
    fn to_js(self, _: Env) -> Result<Value> {
        Ok(Value::NONE)
    }
}

impl ToJs for Value {
    fn to_js(self, _: Env) -> Result<Value> {
        Ok(self)
    }
}

impl ToJs for f64 {
    #[inline(always)]
    fn to_js(self, env: Env) -> Result<Value> {
        ask!(ptr::null_mut(), napi_create_double(env.0, self)).map(Value)
    }
}

impl ToJs for bool {
    fn to_js(self, env: Env) -> Result<Value> {
        ask!(ptr::null_mut(), napi_get_boolean(env.0, self)).map(Value)
    }
}

impl ToJs for U64 {
    fn to_js(self, env: Env) -> Result<Value> {
        ask!(ptr::null_mut(), napi_create_bigint_uint64(env.0, self.0)).map(Value)
    }
}

impl ToJs for String {
    fn to_js(self, env: Env) -> Result<Value> {
        ask!(ptr::null_mut(), napi_create_string_utf8(env.0, self.as_ptr().cast(), self.len() as isize)).map(Value)
    }
}

/// A `Buffer` holding a copy.
pub struct Bytes(pub Vec<u8>);

impl ToJs for Bytes {
    fn to_js(self, env: Env) -> Result<Value> {
        let (len, start) = (self.0.len(), self.0.as_ptr().cast());
        ask!(ptr::null_mut(), napi_create_buffer_copy(env.0, len, start, ptr::null_mut())).map(Value)
    }
}

impl<T: ToJs> ToJs for Option<T> {
    #[inline]
    fn to_js(self, env: Env) -> Result<Value> {
        self.map_or_else(|| ask!(ptr::null_mut(), napi_get_undefined(env.0)).map(Value), |value| value.to_js(env))
    }
}

impl<T: ToJs> ToJs for Vec<T> {
    fn to_js(self, env: Env) -> Result<Value> {
        let array = ask!(ptr::null_mut(), napi_create_array_with_length(env.0, self.len()))?;
        for (index, item) in (0..).zip(self) {
            let item = item.to_js(env)?;
            // SAFETY: the module's rules.
            check(unsafe { sys::napi_set_element(env.0, array, index, item.0) })?;
        }
        Ok(Value(array))
    }
}

/// A tuple is an array.
macro_rules! tuples {
    ($(($($item:ident),*))*) => {$(
        #[allow(non_snake_case)]
        impl<$($item: ToJs),*> ToJs for ($($item,)*) {
            fn to_js(self, env: Env) -> Result<Value> {
                let ($($item,)*) = self;
                vec![$($item.to_js(env)?),*].to_js(env)
            }
        }
    )*};
}
tuples!((A, B)(A, B, C)(A, B, C, D)(A, B, C, D, E, F));
