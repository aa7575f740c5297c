//! The exchange array: memory that `lib/` writes and the addon reads, for values that would be slow to pass as
//! arguments. It holds nothing from one call to the next.
//!
//! This file owns the layout, and `lib/addon/exchange.ts` makes its views from the generated copy of `REGIONS`.

use super::*;

/// A part of the array, in bytes.
#[derive(Clone, Copy)]
pub(super) struct Region {
    pub start: usize,
    pub bytes: usize,
}

impl Region {
    const fn then(self, bytes: usize) -> Self {
        Self { start: self.start + self.bytes, bytes }
    }
}

const NUMBER: usize = size_of::<f64>();

/// The numbers of a quick function, whose answer then replaces the first.
const REGISTERS: Region = Region { start: 0, bytes: 7 * NUMBER };
/// A launch's number of dimensions.
const DIMENSIONS: Region = REGISTERS.then(NUMBER);
/// A launch's sizes, three of each. The first is negative if they are left out.
const GLOBAL: Region = DIMENSIONS.then(3 * NUMBER);
const LOCAL: Region = GLOBAL.then(3 * NUMBER);
const OFFSET: Region = LOCAL.then(3 * NUMBER);
/// The index of the argument that a kernel function's call was refused for, written by the addon.
const REFUSED: Region = OFFSET.then(NUMBER);
/// One argument of `setKernelArg`, or a fill's pattern. The largest vector fits.
const VALUE: Region = REFUSED.then(128);
/// A tag and a number for each argument of a kernel function.
const ARGUMENTS: Region = VALUE.then(2048 * 2 * NUMBER);
/// The bytes of those arguments that are values, one after another.
const ARGUMENT_VALUES: Region = ARGUMENTS.then(1 << 16);

pub(super) const BYTES: usize = ARGUMENT_VALUES.then(0).start;
pub(super) const REGIONS: [(&str, Region); 9] = [
    ("registers", REGISTERS),
    ("dimensions", DIMENSIONS),
    ("global", GLOBAL),
    ("local", LOCAL),
    ("offset", OFFSET),
    ("refused", REFUSED),
    ("value", VALUE),
    ("arguments", ARGUMENTS),
    ("argumentValues", ARGUMENT_VALUES),
];

/// Keeps the array. It never leaves `lib/`, so nothing can detach it.
pub(super) struct ExchangeArray {
    start: *mut u8,
    _array: Strong,
}

impl ExchangeArray {
    pub fn new<S>(realm: Realm<S>, array: Host) -> Result<Self> {
        if array.span.len() != BYTES {
            return Err(internal("the binary and the JavaScript are of different builds"));
        }
        Ok(Self { start: array.span.start().cast(), _array: Strong::new(realm, array.view)? })
    }

    /// The array outlives every call, since it goes only when its environment does.
    #[inline(always)]
    pub fn during<'a>(&self, _call: Scope<'a>) -> Exchange<'a> {
        Exchange(self.start, PhantomData)
    }
}

/// The array, during one call.
#[derive(Clone, Copy)]
pub struct Exchange<'a>(*mut u8, PhantomData<&'a ()>);

impl<'a> Exchange<'a> {
    #[inline(always)]
    fn span(self, region: Region, offset: usize, len: usize) -> Result<Span<'a>> {
        if offset.checked_add(len).is_none_or(|end| end > region.bytes) {
            return Err(out_of_bounds());
        }
        // SAFETY: the bytes lie within the region, and every region within the array.
        Ok(unsafe { Span::new(self.0.add(region.start + offset).cast(), len) })
    }

    #[inline(always)]
    fn read<const N: usize>(self, region: Region, index: usize) -> Result<[f64; N]> {
        let span = self.span(region, index.saturating_mul(NUMBER), N * NUMBER)?;
        // SAFETY: the span holds `N` numbers.
        Ok(unsafe { span.start().cast::<[f64; N]>().read_unaligned() })
    }

    #[inline(always)]
    fn write(self, region: Region, number: f64) {
        // SAFETY: every region holds a number, and JavaScript is not running, so nothing else touches the array.
        unsafe { self.0.add(region.start).cast::<f64>().write_unaligned(number) };
    }

    #[inline(always)]
    pub(super) fn register(self, index: usize) -> Result<u64> {
        self.read(REGISTERS, index).map(|[number]| number as i64 as u64)
    }

    #[inline(always)]
    pub(super) fn answer(self, number: u64) {
        self.write(REGISTERS, number as i64 as f64);
    }

    #[inline(always)]
    pub fn dimensions(self) -> Result<u32> {
        self.read(DIMENSIONS, 0).map(|[count]| count as u32)
    }

    /// The global size, the local size and the offset.
    #[inline(always)]
    pub fn sizes(self) -> Result<[Option<[usize; 3]>; 3]> {
        let sizes = |region| self.read(region, 0).map(|it| (it[0] >= 0.0).then(|| it.map(|size| size as usize)));
        Ok([sizes(GLOBAL)?, sizes(LOCAL)?, sizes(OFFSET)?])
    }

    #[inline(always)]
    pub fn value(self, len: usize) -> Result<Span<'a>> {
        self.span(VALUE, 0, len)
    }

    /// The tag and the number of a kernel function's argument.
    #[inline(always)]
    pub fn argument(self, index: u32) -> Result<[u64; 2]> {
        Ok(self.read(ARGUMENTS, 2 * index as usize)?.map(|number| number as i64 as u64))
    }

    #[inline(always)]
    pub fn argument_value(self, offset: usize, len: usize) -> Result<Span<'a>> {
        self.span(ARGUMENT_VALUES, offset, len)
    }

    pub fn report_refused(self, index: u32) {
        self.write(REFUSED, index.into());
    }

    /// Runs JavaScript that may make calls of its own, and then puts back what this call was given.
    pub(super) fn preserved<T>(self, work: impl FnOnce() -> T) -> T {
        // SAFETY: the array has `BYTES` bytes, and JavaScript is not running during either copy.
        unsafe {
            let saved = std::slice::from_raw_parts(self.0, BYTES).to_vec();
            let result = work();
            ptr::copy_nonoverlapping(saved.as_ptr(), self.0, BYTES);
            result
        }
    }
}

#[cold]
fn out_of_bounds() -> crate::error::Error {
    internal("a read ran past its part of the exchange array")
}
