//! Debian's libpfm4, loaded beside our library.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::null_mut;
use std::sync::LazyLock;

use libpfm::perf_event_open_sys::bindings::perf_event_attr;
use libpfm::{Layer, Levels};

const PATH: &CStr = c"/usr/lib/x86_64-linux-gnu/libpfm.so.4";

#[derive(Debug, Default, PartialEq)]
pub struct Answer {
    pub index: i32,
    pub codes: Vec<u64>,
    /// See [`words_of`].
    pub attr: Vec<u64>,
    pub cpu: Option<u32>,
    pub full_name: String,
}

/// `pfm_pmu_encode_arg_t` has `codes`, `count` and `idx` where `pfm_perf_encode_arg_t` has `attr`, `idx` and `cpu`.
#[repr(C)]
struct Argument {
    output: *mut c_void,
    fstr: *mut *mut c_char,
    size: usize,
    numbers: [c_int; 4],
}

type Encode = unsafe extern "C" fn(*const c_char, c_int, c_int, *mut Argument) -> c_int;

static ENCODE: LazyLock<Encode> = LazyLock::new(|| {
    assert!(std::env::var_os("LIBPFM_ENCODE_INACTIVE").is_some(), "set LIBPFM_ENCODE_INACTIVE=1");
    // SAFETY: the library stays loaded, and its functions are given the types that its header declares.
    unsafe {
        let library = libc::dlopen(PATH.as_ptr(), libc::RTLD_NOW);
        assert!(!library.is_null(), "{PATH:?} is missing: install libpfm4");
        let symbol = |name: &CStr| libc::dlsym(library, name.as_ptr());
        assert!(symbol(c"pfm_find_event_bycode").is_null(), "{PATH:?} is our library, not libpfm4");
        assert_eq!(std::mem::transmute::<*mut c_void, extern "C" fn() -> c_int>(symbol(c"pfm_initialize"))(), 0);
        std::mem::transmute::<*mut c_void, Encode>(symbol(c"pfm_get_os_event_encoding"))
    }
});

/// The whole structure but for its size, which libpfm4 leaves to the caller.
pub fn words_of(mut attr: perf_event_attr) -> Vec<u64> {
    attr.size = 0;
    // SAFETY: it is made of integers, is aligned as they are, and has no padding.
    unsafe { std::slice::from_raw_parts((&raw const attr).cast(), size_of_val(&attr) / 8) }.to_vec()
}

pub fn encode(text: &CStr, layer: Layer, levels: Levels) -> Result<Answer, i32> {
    const ROOM: usize = 16;
    let (mut codes, mut attr, mut fstr) = ([0u64; ROOM], perf_event_attr::default(), null_mut());
    let (output, room) = match layer {
        Layer::Raw => (codes.as_mut_ptr().cast(), ROOM as c_int),
        _ => ((&raw mut attr).cast(), 0),
    };
    let mut argument = Argument { output, fstr: &raw mut fstr, size: 0, numbers: [room, 0, 0, 0] };
    // SAFETY: the argument points to live outputs. On success `fstr` is a string from malloc that is ours to free.
    let full_name = unsafe {
        let status = ENCODE(text.as_ptr(), levels.bits().into(), layer as c_int, &raw mut argument);
        if status != 0 {
            return Err(status);
        }
        let full_name = CStr::from_ptr(fstr).to_string_lossy().into_owned();
        libc::free(fstr.cast());
        full_name
    };
    Ok(match (layer, argument.numbers) {
        (Layer::Raw, [count, index, ..]) => {
            Answer { index, codes: codes[..count as usize].to_vec(), full_name, ..Answer::default() }
        }
        (_, [index, cpu, ..]) => {
            Answer { index, attr: words_of(attr), cpu: cpu.try_into().ok(), full_name, ..Answer::default() }
        }
    })
}
