//! Arguments and results, each with its TypeScript type. `lib/` has validated and copied whatever the user passed, so
//! reading one runs no user code.

use super::typescript::{Parameter, Typed, typed};
use super::*;
use crate::driver::Raw;
use crate::driver::notice::Ticket;
use crate::driver::wait::MayWait;
use crate::error::out_of_range;
use std::ffi::CString;

/// The arguments of a call, read from left to right.
pub struct Args<'a> {
    pub(super) scope: Scope<'a>,
    pub(super) values: std::slice::Iter<'a, Value<'a>>,
    pub(super) exchange: Exchange<'a>,
    /// In a quick function, the register that holds the next number.
    pub(super) register: Option<usize>,
}

/// A parameter that takes at most `WIDTH` JavaScript arguments.
pub trait FromArgs<'a>: Sized {
    const WIDTH: usize;
    /// A quick function finds it in a register instead.
    const FITS_REGISTER: bool = false;
    fn from_args(args: &mut Args<'a>) -> Result<Self>;
    fn declare(name: &'static str) -> Vec<Parameter>;
    /// Reports the handle ids in this parameter, so that a collection in the middle of the call can spare them.
    fn ids(&self, _into: &mut Vec<u64>) {}
}

/// A parameter that takes one.
pub trait FromJs<'a>: Sized + Typed {
    /// How a type that is one whole number is made from that.
    const FROM_NUMBER: Option<fn(u64) -> Result<Self>> = None;
    fn from_js(scope: Scope<'a>, value: Value<'a>) -> Result<Self>;
    fn ids(&self, _into: &mut Vec<u64>) {}
}

impl<'a, T: FromJs<'a>> FromArgs<'a> for T {
    const WIDTH: usize = 1;
    const FITS_REGISTER: bool = T::FROM_NUMBER.is_some();

    #[inline(always)]
    fn from_args(args: &mut Args<'a>) -> Result<Self> {
        match (T::FROM_NUMBER, args.register) {
            (Some(convert), Some(index)) => {
                args.register = Some(index + 1);
                convert(args.exchange.register(index)?)
            }
            _ => T::from_js(args.scope, args.values.next().copied().unwrap_or(Value::NONE)),
        }
    }

    fn declare(name: &'static str) -> Vec<Parameter> {
        vec![Parameter { name, typescript: T::typescript(), fits_register: Self::FITS_REGISTER }]
    }

    fn ids(&self, into: &mut Vec<u64>) {
        FromJs::ids(self, into);
    }
}

/// What a function can ask for that JavaScript does not pass.
macro_rules! implied {
    ($($type:ty = |$args:pat_param| $value:expr;)*) => {$(
        impl<'a> FromArgs<'a> for $type {
            const WIDTH: usize = 0;

            #[inline(always)]
            fn from_args($args: &mut Args<'a>) -> Result<Self> {
                Ok($value)
            }

            fn declare(_: &'static str) -> Vec<Parameter> {
                Vec::new()
            }
        }
    )*};
}
implied! {
    Scope<'a> = |args| args.scope;
    Exchange<'a> = |args| args.exchange;
    MayWait = |_| may_wait();
}

/// A last argument that is not read. Being on the stack keeps it from a collection during the call.
pub struct KeepAlive;

impl FromArgs<'_> for KeepAlive {
    const WIDTH: usize = 0;

    #[inline(always)]
    fn from_args(_: &mut Args) -> Result<Self> {
        Ok(Self)
    }

    fn declare(name: &'static str) -> Vec<Parameter> {
        vec![Parameter { name: name.trim_start_matches('_'), typescript: "unknown".into(), fits_register: false }]
    }
}

fn may_wait() -> MayWait {
    // SAFETY: arguments are read only for a call from JavaScript, never for a finalizer.
    unsafe { MayWait::grant() }
}

typed! {
    () => "void", Value<'_> => "object", ArrayBuffer<'_> => "ArrayBuffer", Host<'_> => "Uint8Array", Bytes => "Buffer",
    f64 => "number", i32 => "number", u32 => "number", u64 => "number", usize => "number", Ticket => "Ticket",
    U64 => "bigint", Raw => "bigint", bool => "boolean", Blocking => "boolean", String => "string", CString => "string",
}

impl<'a> FromJs<'a> for Value<'a> {
    #[inline(always)]
    fn from_js(_: Scope, value: Value<'a>) -> Result<Self> {
        Ok(value)
    }
}

impl FromJs<'_> for f64 {
    #[inline(always)]
    fn from_js(scope: Scope, value: Value) -> Result<Self> {
        ask!(0.0, napi_get_value_double(scope.0, value.0))
    }
}

#[inline(always)]
fn narrowed<T: TryFrom<i64>>(number: i64) -> Result<T> {
    number.try_into().map_err(|_| out_of_range(format!("{number} is out of range")))
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl FromJs<'_> for $integer {
            const FROM_NUMBER: Option<fn(u64) -> Result<Self>> = Some(|number| narrowed(number as i64));

            #[inline(always)]
            fn from_js(scope: Scope, value: Value) -> Result<Self> {
                narrowed(ask!(0, napi_get_value_int64(scope.0, value.0))?)
            }
        }

        impl<'a> ToJs<'a> for $integer {
            #[inline(always)]
            fn to_js(self, scope: Scope<'a>) -> Result<Value<'a>> {
                match i32::try_from(self) {
                    Ok(small) => make!(scope, napi_create_int32(small)),
                    _ => (self as f64).to_js(scope),
                }
            }

            #[inline(always)]
            fn as_number(&self) -> Option<u64> {
                Some(*self as u64)
            }
        }
    )*};
}
integers!(i32, u32, u64, usize);

impl FromJs<'_> for bool {
    #[inline(always)]
    fn from_js(scope: Scope, value: Value) -> Result<Self> {
        ask!(false, napi_get_value_bool(scope.0, value.0))
    }
}

/// Whether a command is to block, with the leave to do so.
#[derive(Clone, Copy, Default)]
pub struct Blocking(pub Option<MayWait>);

impl FromJs<'_> for Blocking {
    #[inline(always)]
    fn from_js(scope: Scope, value: Value) -> Result<Self> {
        Ok(Self(bool::from_js(scope, value)?.then(may_wait)))
    }
}

/// A `bigint`.
#[derive(Clone, Copy)]
pub struct U64(pub u64);

/// The address of an object that foreign code has made.
impl FromJs<'_> for Raw {
    fn from_js(scope: Scope, value: Value) -> Result<Self> {
        let mut address = 0;
        if !ask!(false, napi_get_value_bigint_uint64(scope.0, value.0, &raw mut address))? {
            return Err(out_of_range("the bigint does not fit in 64 bits"));
        }
        // SAFETY: only `fromNativeHandle` passes one, and its manual makes the program answer for the address.
        Ok(unsafe { Raw::from_address(address as usize) })
    }
}

impl FromJs<'_> for String {
    fn from_js(Scope(env, _): Scope, value: Value) -> Result<Self> {
        let length = ask!(0, napi_get_value_string_utf8(env, value.0, ptr::null_mut(), 0))?;
        let mut bytes = vec![0u8; length + 1];
        let written = ask!(0, napi_get_value_string_utf8(env, value.0, bytes.as_mut_ptr().cast(), length + 1))?;
        bytes.truncate(written);
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

impl FromJs<'_> for CString {
    fn from_js(scope: Scope, value: Value) -> Result<Self> {
        CString::new(String::from_js(scope, value)?).map_err(|_| out_of_range("a string holds a NUL character"))
    }
}

/// `undefined` is `None`.
impl<'a, T: FromJs<'a>> FromJs<'a> for Option<T> {
    #[inline(always)]
    fn from_js(scope: Scope<'a>, value: Value<'a>) -> Result<Self> {
        let absent = ask!(0, napi_typeof(scope.0, value.0))? == sys::ValueType::napi_undefined;
        if absent { Ok(None) } else { T::from_js(scope, value).map(Some) }
    }

    fn ids(&self, into: &mut Vec<u64>) {
        self.iter().for_each(|item| FromJs::ids(item, into));
    }
}

impl<'a, T: FromJs<'a>> FromJs<'a> for Vec<T> {
    #[inline]
    fn from_js(scope: Scope<'a>, list: Value<'a>) -> Result<Self> {
        let item = |index| T::from_js(scope, make!(scope, napi_get_element(list.0, index))?);
        (0..ask!(0, napi_get_array_length(scope.0, list.0))?).map(item).collect()
    }

    fn ids(&self, into: &mut Vec<u64>) {
        self.iter().for_each(|item| FromJs::ids(item, into));
    }
}

impl<'a, const N: usize> FromJs<'a> for [usize; N] {
    fn from_js(scope: Scope<'a>, list: Value<'a>) -> Result<Self> {
        Vec::from_js(scope, list)?.try_into().map_err(|_| internal(format!("a list of {N} was expected")))
    }
}

#[derive(Clone, Copy)]
pub struct ArrayBuffer<'a>(pub Value<'a>);

/// Host data, which `lib/` always passes as a `Uint8Array`.
#[derive(Clone, Copy)]
pub struct Host<'a> {
    pub span: Span<'a>,
    pub array_buffer: Value<'a>,
    /// The address at which the whole ArrayBuffer starts.
    pub base: usize,
    pub view: Value<'a>,
}

impl<'a> FromJs<'a> for Host<'a> {
    fn from_js(scope: Scope<'a>, view: Value<'a>) -> Result<Self> {
        let (mut element, mut len, mut start, mut buffer) = (-1, 0, ptr::null_mut(), ptr::null_mut());
        let offset = ask!(
            0,
            napi_get_typedarray_info(scope.0, view.0, &raw mut element, &raw mut len, &raw mut start, &raw mut buffer)
        )?;
        if element != sys::TypedarrayType::uint8_array {
            return Err(internal("host data must be a Uint8Array"));
        }
        // SAFETY: the view keeps its bytes while no JavaScript runs, and a call that lets some run reads it again.
        let span = unsafe { Span::new(start, len) };
        Ok(Self { span, array_buffer: scope.value(buffer), base: start.addr().wrapping_sub(offset), view })
    }
}

pub trait ToJs<'a>: Typed {
    fn to_js(self, scope: Scope<'a>) -> Result<Value<'a>>;

    /// What a quick function leaves in a register, if the type is one whole number.
    #[inline(always)]
    fn as_number(&self) -> Option<u64> {
        None
    }
}

/// A `Buffer` holding a copy.
pub struct Bytes(pub Vec<u8>);

macro_rules! results {
    ($($type:ty = |$self:ident, $scope:pat_param| $value:expr;)*) => {$(
        impl<'a> ToJs<'a> for $type {
            #[inline(always)]
            fn to_js($self, $scope: Scope<'a>) -> Result<Value<'a>> {
                $value
            }
        }
    )*};
}
results! {
    () = |self, _| Ok(Value::NONE);
    Value<'a> = |self, _| Ok(self);
    ArrayBuffer<'a> = |self, _| Ok(self.0);
    f64 = |self, scope| make!(scope, napi_create_double(self));
    bool = |self, scope| make!(scope, napi_get_boolean(self));
    U64 = |self, scope| make!(scope, napi_create_bigint_uint64(self.0));
    Ticket = |self, scope| self.serial().to_js(scope);
    String = |self, scope| make!(scope, napi_create_string_utf8(self.as_ptr().cast(), self.len() as isize));
    Bytes = |self, scope| make!(scope, napi_create_buffer_copy(self.0.len(), self.0.as_ptr().cast(), ptr::null_mut()));
}

impl<'a, T: ToJs<'a>> ToJs<'a> for Option<T> {
    #[inline]
    fn to_js(self, scope: Scope<'a>) -> Result<Value<'a>> {
        self.map_or_else(|| make!(scope, napi_get_undefined()), |value| value.to_js(scope))
    }
}

impl<'a, T: ToJs<'a>> ToJs<'a> for Vec<T> {
    fn to_js(self, scope: Scope<'a>) -> Result<Value<'a>> {
        let array = make!(scope, napi_create_array_with_length(self.len()))?;
        for (index, item) in (0..).zip(self) {
            let item = item.to_js(scope)?;
            // SAFETY: the module's rules.
            check(unsafe { sys::napi_set_element(scope.0, array.0, index, item.0) })?;
        }
        Ok(array)
    }
}

/// A tuple is an array.
macro_rules! tuples {
    ($(($($item:ident),*))*) => {$(
        impl<$($item: Typed),*> Typed for ($($item,)*) {
            fn typescript() -> String {
                format!("[{}]", [$($item::typescript()),*].join(", "))
            }
        }

        #[allow(non_snake_case)]
        impl<'a, $($item: ToJs<'a>),*> ToJs<'a> for ($($item,)*) {
            fn to_js(self, scope: Scope<'a>) -> Result<Value<'a>> {
                let ($($item,)*) = self;
                vec![$($item.to_js(scope)?),*].to_js(scope)
            }
        }
    )*};
}
tuples!((A, B)(A, B, C)(A, B, C, D));

/// Lets a struct cross to JavaScript as a plain object, with its fields' names in camel case.
macro_rules! record {
    ($(#[$meta:meta])* $visibility:vis struct $name:ident {
        $($(#[$field_meta:meta])* $field_visibility:vis $field:ident: $type:ty),* $(,)?
    }) => {
        $(#[$meta])*
        $visibility struct $name {
            $($(#[$field_meta])* $field_visibility $field: $type),*
        }

        impl $crate::js::typescript::Typed for $name {
            fn typescript() -> String {
                $crate::js::typescript::object(&[$((stringify!($field), <$type>::typescript())),*])
            }
        }

        impl<'a> $crate::js::ToJs<'a> for $name {
            fn to_js(self, scope: $crate::js::Scope<'a>) -> $crate::error::Result<$crate::js::Value<'a>> {
                static NAMES: std::sync::LazyLock<Vec<std::ffi::CString>> =
                    std::sync::LazyLock::new(|| [$(stringify!($field)),*].map($crate::js::typescript::c_name).into());
                let values = [$(self.$field.to_js(scope)?),*];
                scope.object(&NAMES.iter().map(AsRef::as_ref).zip(values).collect::<Vec<_>>())
            }
        }
    };
}
pub(crate) use record;

/// Lets an enum without fields cross as its index, and gives its declaration. TypeScript gets a constant for each
/// variant, under a type that no other number has.
macro_rules! shared_enum {
    ($type:ty as $name:literal) => {{
        #![allow(non_local_definitions, reason = "so that one list both shares the types and declares them")]
        use strum::VariantArray;
        use $crate::js::{FromJs, Scope, ToJs, Value, typescript};

        #[inline(always)]
        fn variant(index: u64) -> $crate::error::Result<$type> {
            <$type>::VARIANTS.get(index as usize).copied().ok_or_else(|| $crate::error::internal(concat!("no such ", $name)))
        }

        typescript::typed!($type => $name);

        impl FromJs<'_> for $type {
            const FROM_NUMBER: Option<fn(u64) -> $crate::error::Result<Self>> = Some(variant);

            #[inline(always)]
            fn from_js(scope: Scope, value: Value) -> $crate::error::Result<Self> {
                variant(u64::from_js(scope, value)?)
            }
        }

        impl<'a> ToJs<'a> for $type {
            fn to_js(self, scope: Scope<'a>) -> $crate::error::Result<Value<'a>> {
                (self as u32).to_js(scope)
            }

            #[inline(always)]
            fn as_number(&self) -> Option<u64> {
                Some(*self as u64)
            }
        }

        typescript::enumeration($name, <$type>::VARIANTS)
    }};
}
pub(crate) use shared_enum;
