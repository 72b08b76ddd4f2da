//! Walking the PMUs, their events and the events' attributes.

use std::ffi::{c_char, c_int, c_uint};
use std::ptr::{self, NonNull};

use libc::FILE;
use libpfm::{Attribute, AttributeKind, Event, Layer, PmuKind, Text, Texts};

use super::library::error_text;
use crate::abi::constants::{PFM_ERR_INVAL, PFM_ERR_NOMEM, PFM_SUCCESS, pfm_err_t};
use crate::abi::pmu_ids::pfm_pmu_t;
use crate::abi::types::{
    pfm_attr_ctrl_t, pfm_attr_t, pfm_dtype_t, pfm_event_attr_info_t, pfm_event_info_spec_t, pfm_event_info_t,
    pfm_pmu_info_t, pfm_pmu_type_t,
};
use crate::failure::{Failure, Outcome};
use crate::fields::{RawOs, RawPmu, bit_fields};
use crate::guard::guard;
use crate::libpfm4_sizes::{self, Libpfm4Struct};
use crate::memory_watch::MemoryWatch;
use crate::session::{self, Session};
use crate::{argument, log};

/// Describes a PMU of the host's architecture, present or not.
///
/// Fails with `PFM_ERR_NOTSUPP` for an unused id, and with `PFM_ERR_INVAL` from `PFM_PMU_MAX` on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_get_pmu_info(pmu: RawPmu, output: *mut pfm_pmu_info_t) -> pfm_err_t {
    guard(|| {
        let session = session::current()?;
        if pmu >= pfm_pmu_t::PFM_PMU_MAX as RawPmu {
            return Err(Failure::invalid("a PMU's id must be below PFM_PMU_MAX"));
        }
        // SAFETY: the caller's promise.
        let output = unsafe { libpfm4_sizes::checked(output) }?;
        let pmu = session.pfm.pmu_info(pmu)?;
        let (name, desc, _) = pointers(pmu.texts);
        let (counters, fixed_counters) = session.counter_limit.reported(&session.pfm, &pmu);
        let info = pfm_pmu_info_t {
            name,
            desc,
            size: size_of::<pfm_pmu_info_t>(),
            pmu: pmu.id,
            kind: match pmu.kind {
                PmuKind::Core => pfm_pmu_type_t::PFM_PMU_TYPE_CORE,
                PmuKind::Uncore => pfm_pmu_type_t::PFM_PMU_TYPE_UNCORE,
                PmuKind::OsGeneric => pfm_pmu_type_t::PFM_PMU_TYPE_OS_GENERIC,
                _ => pfm_pmu_type_t::PFM_PMU_TYPE_UNKNOWN,
            },
            nevents: pmu.event_count as c_int,
            first_event: pmu.first_index.unwrap_or(-1),
            max_encoding: pmu.max_codes as c_int,
            num_cntrs: counters as c_int,
            num_fixed_cntrs: fixed_counters as c_int,
            flags: bit_fields([(1, pmu.is_present.into()), (1, pmu.is_default.into())]),
        };
        // SAFETY: the caller's promise.
        unsafe { output.write(info) };
        Ok(PFM_SUCCESS)
    })
}

/// Returns the index of the next event of the same PMU, or -1. `PFM_ERR_NOMEM` says that the listing is cut short.
#[unsafe(no_mangle)]
pub extern "C" fn pfm_get_event_next(idx: c_int) -> c_int {
    let next = guard(|| {
        let memory = MemoryWatch::start();
        let next = session::current()?.pfm.event(idx)?.next();
        next.map_or_else(|| memory.check().map(|()| -1), |next| Ok(next.index()))
    });
    if next == PFM_ERR_NOMEM { next } else { next.max(-1) }
}

/// Describes an event. `os` decides which attributes it has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_get_event_info(idx: c_int, os: RawOs, output: *mut pfm_event_info_t) -> pfm_err_t {
    guard(|| {
        // SAFETY: the caller's promise.
        let (event, layer, output) = unsafe { check_arguments(session::current()?, idx, os, output) }?;
        let (name, desc, equiv) = pointers(event.texts());
        let info = pfm_event_info_t {
            name,
            desc,
            equiv,
            size: size_of::<pfm_event_info_t>(),
            code: event.code(),
            pmu: event.pmu().id(),
            dtype: pfm_dtype_t::PFM_DTYPE_UINT64,
            idx,
            nattrs: event.attribute_count(layer) as c_int,
            reserved: 0,
            flags: bit_fields([
                (1, event.is_precise().into()),
                (2, speculation(event.is_speculative())),
                (1, event.supports_hardware_sampling().into()),
            ]),
        };
        // SAFETY: the caller's promise.
        unsafe { output.write(info) };
        Ok(PFM_SUCCESS)
    })
}

/// Describes one of an event's `nattrs` attributes: its umasks, then the PMU's modifiers, then the layer's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_get_event_attr_info(
    idx: c_int,
    attr_idx: c_int,
    os: RawOs,
    output: *mut pfm_event_attr_info_t,
) -> pfm_err_t {
    guard(|| {
        let session = session::current()?;
        let no_such_attribute = || Failure::invalid("an attribute's number must be from 0 to the event's nattrs - 1");
        let position = usize::try_from(attr_idx).map_err(|_| no_such_attribute())?;
        // SAFETY: the caller's promise.
        let (event, layer, output) = unsafe { check_arguments(session, idx, os, output) }?;
        let attribute = event.attribute(layer, position).ok_or_else(no_such_attribute)?;
        let ((name, desc, equiv), kind) = (pointers(attribute.texts()), attribute.kind());
        let info = pfm_event_attr_info_t {
            name,
            desc,
            equiv,
            size: size_of::<pfm_event_attr_info_t>(),
            code: attribute.code(),
            kind: match kind {
                AttributeKind::Umask => pfm_attr_t::PFM_ATTR_UMASK,
                AttributeKind::Boolean => pfm_attr_t::PFM_ATTR_MOD_BOOL,
                _ => pfm_attr_t::PFM_ATTR_MOD_INTEGER,
            },
            idx: attr_idx,
            ctrl: match attribute.belongs_to_layer() {
                true => pfm_attr_ctrl_t::PFM_ATTR_CTRL_PERF_EVENT,
                false => pfm_attr_ctrl_t::PFM_ATTR_CTRL_PMU,
            },
            flags: if kind == AttributeKind::Umask { umask_flags(attribute) } else { 0 },
            default: 0,
        };
        // SAFETY: the caller's promise.
        unsafe { output.write(info) };
        Ok(PFM_SUCCESS)
    })
}

/// Encodes each event of a PMU with each of its umasks. It writes a line to `fp` for each that fails, and returns
/// the last failure's code.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_pmu_validate(pmu: RawPmu, fp: *mut FILE) -> pfm_err_t {
    guard(|| {
        argument::required(fp)?;
        // libpfm4 checks the id first, against the PMUs that an earlier initialisation left behind.
        let known = session::current_or_past().and_then(|session| session.pfm.pmu(pmu).ok());
        let pmu = known.ok_or_else(|| Failure::invalid("no PMU has this id"))?;
        session::current()?;

        let mut failures = pmu.validate();
        for (string, error) in &failures {
            let text = error_text(error.kind().code()).to_string_lossy();
            // SAFETY: the caller's promise.
            unsafe { log::write_line(fp, format_args!("cannot encode event {string} : {text}")) };
        }
        failures.pop().map_or(Ok(PFM_SUCCESS), |(_, error)| Err(error.into()))
    })
}

/// The checks that events and attributes share, in libpfm4's order.
#[inline(always)]
unsafe fn check_arguments<T: Libpfm4Struct>(
    session: &Session,
    idx: c_int,
    os: RawOs,
    output: *mut T,
) -> Outcome<(Event<'_>, Layer, NonNull<T>)> {
    let layer = argument::layer(os, PFM_ERR_INVAL)?;
    let event = session.pfm.event(idx)?;
    // SAFETY: the caller's promise.
    let output = unsafe { libpfm4_sizes::checked(output) }?;
    session.pfm.require(layer)?;
    Ok((event, layer, output))
}

fn pointers(texts: Texts) -> (*const c_char, *const c_char, *const c_char) {
    (texts.name.as_ptr(), texts.description.as_ptr(), texts.alias_of.map_or(ptr::null(), Text::as_ptr))
}

#[inline]
fn umask_flags(umask: Attribute) -> c_uint {
    bit_fields([
        (1, umask.is_default().into()),
        (1, umask.is_precise().into()),
        (2, speculation(umask.is_speculative())),
        (1, umask.supports_hardware_sampling().into()),
        (1, umask.takes_no_modifiers().into()),
    ])
}

fn speculation(is_speculative: Option<bool>) -> c_uint {
    (match is_speculative {
        None => pfm_event_info_spec_t::PFM_EVENT_INFO_SPEC_NA,
        Some(true) => pfm_event_info_spec_t::PFM_EVENT_INFO_SPEC_TRUE,
        Some(false) => pfm_event_info_spec_t::PFM_EVENT_INFO_SPEC_FALSE,
    }) as c_uint
}
