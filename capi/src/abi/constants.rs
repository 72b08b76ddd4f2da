//! Versions, privilege levels and error codes.

use std::ffi::c_int;

/// `PFM_SUCCESS` or one of the negative `PFM_ERR_*` codes.
pub type pfm_err_t = c_int;
pub type os_err_t = c_int;

/// The version of the interface, 4.0.
pub const LIBPFM_VERSION: c_int = 0x40000;
pub const LIBPFM_ABI_VERSION: c_int = 0;

/// Privilege levels: the kernel.
pub const PFM_PLM0: c_int = 0x01;
/// Only MIPS has levels 1 and 2.
pub const PFM_PLM1: c_int = 0x02;
pub const PFM_PLM2: c_int = 0x04;
/// User space.
pub const PFM_PLM3: c_int = 0x08;
/// The hypervisor.
pub const PFM_PLMH: c_int = 0x10;

pub const PFM_SUCCESS: c_int = 0;
/// This host has no such PMU or layer, or the library met an internal error.
pub const PFM_ERR_NOTSUPP: c_int = -1;
/// An argument is NULL, out of range or malformed.
pub const PFM_ERR_INVAL: c_int = -2;
/// `pfm_initialize` has not been called.
pub const PFM_ERR_NOINIT: c_int = -3;
/// No event has that name.
pub const PFM_ERR_NOTFOUND: c_int = -4;
/// The attributes exclude each other.
pub const PFM_ERR_FEATCOMB: c_int = -5;
/// A umask is missing or does not fit.
pub const PFM_ERR_UMASK: c_int = -6;
/// `malloc` failed.
pub const PFM_ERR_NOMEM: c_int = -7;
/// The event has no such attribute.
pub const PFM_ERR_ATTR: c_int = -8;
/// An attribute's value is malformed or out of range.
pub const PFM_ERR_ATTR_VAL: c_int = -9;
/// An attribute has two different values.
pub const PFM_ERR_ATTR_SET: c_int = -10;
/// The string has more than 64 attributes.
pub const PFM_ERR_TOOMANY: c_int = -11;
/// The result does not fit the caller's array or structure.
pub const PFM_ERR_TOOSMALL: c_int = -12;
