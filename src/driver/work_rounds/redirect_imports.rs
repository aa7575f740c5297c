//! Redirects a loaded module's calls of a function that it imports, by rewriting its table of such functions.

use libc::*;
use std::ffi::{CStr, CString};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{mem, ptr, slice};

/// The tags in a module's dynamic section that give its names and its symbols.
const NAMES: usize = 5;
const SYMBOLS: usize = 6;
/// The tags of the address and the size of each list of places that the loader fills in.
const RELOCATIONS: [[usize; 2]; 2] = [[7, 8], [23, 2]];

/// A shared library of the process. It is never unloaded once it has been found here.
pub struct Module {
    handle: *mut c_void,
    base: usize,
    segments: Vec<Elf64_Phdr>,
}

/// The path, base address and segments of a module that nothing keeps loaded yet.
type Listed = (CString, usize, Vec<Elf64_Phdr>);

impl Module {
    /// The loaded modules whose paths have this part.
    pub fn named(part: &str) -> Vec<Self> {
        unsafe extern "C" fn add(module: *mut dl_phdr_info, _: size_t, list: *mut c_void) -> c_int {
            // SAFETY: the system describes a loaded module, and `list` is the one below.
            unsafe {
                let dl_phdr_info { dlpi_name, dlpi_addr, dlpi_phdr, dlpi_phnum, .. } = *module;
                if !dlpi_name.is_null() {
                    let segments = slice::from_raw_parts(dlpi_phdr, dlpi_phnum.into()).to_vec();
                    let path = CStr::from_ptr(dlpi_name).into();
                    (*list.cast::<Vec<Listed>>()).push((path, dlpi_addr as usize, segments));
                }
            }
            0
        }

        let mut list: Vec<Listed> = Vec::new();
        // SAFETY: `add` takes this list, and is not called after the return.
        unsafe { dl_iterate_phdr(Some(add), (&raw mut list).cast()) };
        list.retain(|(path, ..)| path.to_string_lossy().contains(part));
        let keep = |(path, base, segments): Listed| {
            // SAFETY: the path is terminated, and nothing new is loaded.
            let handle = unsafe { dlopen(path.as_ptr(), RTLD_LAZY | RTLD_NOLOAD) };
            (!handle.is_null()).then_some(Self { handle, base, segments })
        };
        list.into_iter().filter_map(keep).collect()
    }

    pub fn contains(&self, address: usize) -> bool {
        self.spans(PT_LOAD).any(|[start, end]| (start..end).contains(&address))
    }

    /// The address of a function of the module, or of one that it depends on.
    pub fn function(&self, name: &CStr) -> Option<usize> {
        // SAFETY: the handle is never closed, and the name is terminated.
        Some(unsafe { dlsym(self.handle, name.as_ptr()) }.expose_provenance()).filter(|&address| address != 0)
    }

    /// Makes the module call `function` in place of the one that it imports by this name. If the system refuses, the
    /// module is left as it was.
    ///
    /// # Safety
    ///
    /// `function` must have the signature of the imported one, and do whatever the module relies on that for.
    pub unsafe fn redirect(&self, name: &CStr, function: usize) {
        // SAFETY: the call has no precondition.
        let page_size = unsafe { sysconf(_SC_PAGESIZE) } as usize;
        let page_of = |address: usize| address - address % page_size;
        for slot in self.slots(name) {
            // The loader makes the whole pages of this segment read-only once it has filled them in.
            let is_sealed = self.spans(PT_GNU_RELRO).any(|[start, end]| (start..page_of(end)).contains(&slot));
            let page = ptr::with_exposed_provenance_mut(page_of(slot));
            // SAFETY: the slot is an aligned word of the module's data, whose page is writable or is made so. It is
            // written whole, so a thread that calls through it meanwhile gets one function or the other.
            unsafe {
                if is_sealed && mprotect(page, page_size, PROT_READ | PROT_WRITE) != 0 {
                    continue;
                }
                AtomicUsize::from_ptr(ptr::with_exposed_provenance_mut(slot)).store(function, Ordering::SeqCst);
                if is_sealed {
                    mprotect(page, page_size, PROT_READ);
                }
            }
        }
    }

    /// The start and the end of each segment of a kind.
    fn spans(&self, kind: u32) -> impl Iterator<Item = [usize; 2]> {
        let segments = self.segments.iter().filter(move |segment| segment.p_type == kind);
        segments.map(|segment| [0, segment.p_memsz].map(|offset| self.base + (segment.p_vaddr + offset) as usize))
    }

    /// The value of a tag in the dynamic section, which is a list of such pairs.
    fn tagged(&self, tag: usize) -> Option<usize> {
        let [start, end] = self.spans(PT_DYNAMIC).next()?;
        // SAFETY: the segment is loaded, and holds pairs of words.
        let pairs = unsafe { items::<[usize; 2]>(start, end - start) };
        pairs.iter().take_while(|pair| pair[0] != 0).find(|pair| pair[0] == tag).map(|pair| pair[1])
    }

    /// The address that a tag gives. glibc has added the module's base to it, and musl has not.
    fn table(&self, tag: usize) -> Option<usize> {
        self.tagged(tag).map(|address| if address < self.base { self.base + address } else { address })
    }

    /// The addresses of the words in which the loader has put the address of the function with this name.
    fn slots(&self, name: &CStr) -> Vec<usize> {
        let Some((names, symbols)) = self.table(NAMES).zip(self.table(SYMBOLS)) else { return Vec::new() };
        let lists = RELOCATIONS.iter().filter_map(|&[address, size]| self.table(address).zip(self.tagged(size)));
        // SAFETY: these are the tables that the loader itself has read. Each relocation has the index of a symbol in
        // its upper half, and each symbol has the offset of a terminated name.
        unsafe {
            let name_of = |relocation: &Elf64_Rela| {
                let symbol = ptr::with_exposed_provenance::<Elf64_Sym>(symbols).add((relocation.r_info >> 32) as usize);
                CStr::from_ptr(ptr::with_exposed_provenance(names + (*symbol).st_name as usize))
            };
            let relocations = lists.flat_map(|(address, size)| items::<Elf64_Rela>(address, size));
            relocations.filter(|it| name_of(it) == name).map(|it| self.base + it.r_offset as usize).collect()
        }
    }
}

/// # Safety
///
/// The bytes must hold items of this type, in a module that is never unloaded.
unsafe fn items<T>(address: usize, bytes: usize) -> &'static [T] {
    // SAFETY: the caller's promise.
    unsafe { slice::from_raw_parts(ptr::with_exposed_provenance(address), bytes / mem::size_of::<T>()) }
}
