//! The enums and structures. Those that a caller fills in hold no Rust enum.

use std::ffi::{c_char, c_int};

use crate::fields::{AttributeDefault, AttributeFlags, EventFlags, PmuFlags, RawPmu};

/// The layer that an event is described or encoded for.
#[repr(C)]
pub enum pfm_os_t {
    /// The PMU's own registers.
    PFM_OS_NONE = 0,
    /// Linux's perf_event.
    PFM_OS_PERF_EVENT = 1,
    /// The same, with the modifiers for sampling and scheduling.
    PFM_OS_PERF_EVENT_EXT = 2,
    PFM_OS_MAX = 3,
}

#[repr(C)]
pub enum pfm_pmu_type_t {
    PFM_PMU_TYPE_UNKNOWN = 0,
    PFM_PMU_TYPE_CORE = 1,
    PFM_PMU_TYPE_UNCORE = 2,
    PFM_PMU_TYPE_OS_GENERIC = 3,
    PFM_PMU_TYPE_MAX = 4,
}

#[repr(C)]
pub enum pfm_attr_t {
    PFM_ATTR_NONE = 0,
    PFM_ATTR_UMASK = 1,
    PFM_ATTR_MOD_BOOL = 2,
    PFM_ATTR_MOD_INTEGER = 3,
    PFM_ATTR_RAW_UMASK = 4,
    PFM_ATTR_MAX = 5,
}

/// The type of a count. Every event has `PFM_DTYPE_UINT64`.
#[repr(C)]
pub enum pfm_dtype_t {
    PFM_DTYPE_UNKNOWN = 0,
    PFM_DTYPE_UINT64 = 1,
    PFM_DTYPE_INT64 = 2,
    PFM_DTYPE_DOUBLE = 3,
    PFM_DTYPE_FIXED = 4,
    PFM_DTYPE_RATIO = 5,
    PFM_DTYPE_CHAR8 = 6,
    PFM_DTYPE_MAX = 7,
}

/// Who implements an attribute.
#[repr(C)]
pub enum pfm_attr_ctrl_t {
    PFM_ATTR_CTRL_UNKNOWN = 0,
    PFM_ATTR_CTRL_PMU = 1,
    PFM_ATTR_CTRL_PERF_EVENT = 2,
    PFM_ATTR_CTRL_MAX = 3,
}

/// Whether an event also counts work that is later discarded.
#[repr(C)]
pub enum pfm_event_info_spec_t {
    PFM_EVENT_INFO_SPEC_NA = 0,
    PFM_EVENT_INFO_SPEC_TRUE = 1,
    PFM_EVENT_INFO_SPEC_FALSE = 2,
}

/// The result of `pfm_get_pmu_info`. Set `size` first.
/// cbindgen:field-names=[name, desc, size, pmu, type, nevents, first_event, max_encoding, num_cntrs, num_fixed_cntrs, SWIG_NAME(flags)]
#[repr(C)]
pub struct pfm_pmu_info_t {
    pub name: *const c_char,
    pub desc: *const c_char,
    pub size: usize,
    pub pmu: RawPmu,
    pub kind: pfm_pmu_type_t,
    pub nevents: c_int,
    /// An event index, or -1.
    pub first_event: c_int,
    /// The most codes that one event has with `PFM_OS_NONE`.
    pub max_encoding: c_int,
    pub num_cntrs: c_int,
    pub num_fixed_cntrs: c_int,
    pub flags: PmuFlags,
}

/// The result of `pfm_get_event_info`. Set `size` first.
/// cbindgen:field-names=[name, desc, equiv, size, code, pmu, dtype, idx, nattrs, reserved, SWIG_NAME(flags)]
#[repr(C)]
pub struct pfm_event_info_t {
    pub name: *const c_char,
    pub desc: *const c_char,
    /// What an alias stands for; otherwise NULL.
    pub equiv: *const c_char,
    pub size: usize,
    pub code: u64,
    pub pmu: RawPmu,
    pub dtype: pfm_dtype_t,
    pub idx: c_int,
    /// The number of umasks and modifiers in the layer asked for.
    pub nattrs: c_int,
    pub reserved: c_int,
    pub flags: EventFlags,
}

/// The result of `pfm_get_event_attr_info`. Set `size` first.
/// cbindgen:field-names=[name, desc, equiv, size, code, type, idx, ctrl, SWIG_NAME(flags), SWIG_NAME(defaults)]
#[repr(C)]
pub struct pfm_event_attr_info_t {
    pub name: *const c_char,
    pub desc: *const c_char,
    /// What an alias stands for; otherwise NULL.
    pub equiv: *const c_char,
    pub size: usize,
    pub code: u64,
    pub kind: pfm_attr_t,
    pub idx: c_int,
    pub ctrl: pfm_attr_ctrl_t,
    pub flags: AttributeFlags,
    pub default: AttributeDefault,
}

/// The argument of `pfm_get_os_event_encoding` for `PFM_OS_NONE`.
#[repr(C)]
pub struct pfm_pmu_encode_arg_t {
    /// In: an array of `count` codes, or NULL to receive one that the caller frees.
    pub codes: *mut u64,
    /// In: NULL, or where to store the event's full name, which the caller frees.
    pub fstr: *mut *mut c_char,
    pub size: usize,
    /// Out: the number of codes.
    pub count: c_int,
    /// Out: the event's index.
    pub idx: c_int,
}
