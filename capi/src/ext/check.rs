//! What Linux would do with an event, by the rules of its drivers.

use std::ffi::{c_char, c_int};
use std::ptr;

use libpfm::{Check, CheckedEvent, CounterSet, Verdict};

use crate::abi::constants::PFM_ERR_TOOMANY;
use crate::caller_attr::{self, CallerAttr, perf_event_attr};
use crate::failure::{Failure, Outcome};
use crate::guard::guard;
use crate::limits::{LARGEST_GROUP, LONGEST_LIST};
use crate::linked_list::{self, Links, Packer};
use crate::{argument, session};

/// What Linux would do with an event. A worse verdict is greater.
#[repr(C)]
pub enum pfm_verdict_t {
    /// It opens, and counts what was asked for.
    PFM_VERDICT_OK = 0,
    /// The library has no rule that tells.
    PFM_VERDICT_UNKNOWN = 1,
    /// It opens, but something that was asked for is dropped, or something else is counted.
    PFM_VERDICT_MISCOUNTS = 2,
    /// The string does not encode, or the kernel rejects the attr or its group, or can never schedule it.
    PFM_VERDICT_REFUSED = 3,
}

/// The verdict on one counter. Passing the first to `free` releases them all, with everything that they point to.
///
/// Reach the others through `next`, and never by index: the library's items may be longer than this header's.
#[repr(C)]
pub struct pfm_check_t {
    /// NULL in the last.
    pub next: *mut pfm_check_t,
    /// The size of this structure in the library, which may add fields at the end. At least `PFM_CHECK_ABI0`.
    pub size: usize,
    /// The event as it was written, or the label that `name=` gave it. NULL for an attr of the caller's.
    pub name: *const c_char,
    /// What it encodes to. NULL if it does not, and for an attr of the caller's.
    pub attr: *mut perf_event_attr,
    /// The rule behind the verdict, and the remedy where there is one. Never NULL; its wording may change.
    pub reason: *const c_char,
    /// The `nwarnings` things that may still stand in the way, such as the privilege needed.
    pub warnings: *const *const c_char,
    /// The device in sysfs whose driver gets the event, or NULL.
    pub device: *const c_char,
    /// The counters that it may use, such as `0-3,fixed1`, or `none` if it needs none. NULL if they are not known.
    pub counters: *const c_char,
    /// Bit n is set if `counters` has general counter n.
    pub general_counters: u64,
    /// Bit n is set if `counters` has fixed counter n.
    pub fixed_counters: u64,
    pub verdict: pfm_verdict_t,
    pub nwarnings: c_int,
}

/// Says what Linux would do with each counter that `pfm_get_event_list` gives, without opening any. An event that does
/// not encode is one refused item, and so is a malformed list. Stores the first item in `*checks`, and returns their
/// number, whatever their verdicts, or a negative error code.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_check_event_list(
    str: *const c_char,
    dfl_plm: c_int,
    checks: *mut *mut pfm_check_t,
) -> c_int {
    guard(|| {
        let pfm = &session::current()?.pfm;
        // SAFETY: the caller's promise.
        let list = unsafe { argument::string_of_at_most(LONGEST_LIST, str) }?;
        if list.len() > LONGEST_LIST {
            return Err(Failure::invalid("a list may have at most 65535 bytes"));
        }
        let checks = argument::required(checks)?;
        let found = pfm.check(list, argument::levels(dfl_plm)?)?;
        // SAFETY: the caller's promise; an item depends on its source alone.
        unsafe { linked_list::hand_out(&found, checks, pack_event) }
    })
}

/// As `pfm_check_event_list`, for an attr that the caller made, outside any group. Returns 1 or a negative error code.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_check_perf_event(attr: *const perf_event_attr, check: *mut *mut pfm_check_t) -> c_int {
    // SAFETY: the caller's promise.
    guard(|| unsafe { check_group(&raw const attr, 1, check) })
}

/// As `pfm_check_event_list`, for the `nattrs` members of one group that the caller made. The first is its leader.
/// There is an item for each, in their order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_check_perf_group(
    attrs: *const *const perf_event_attr,
    nattrs: c_int,
    checks: *mut *mut pfm_check_t,
) -> c_int {
    // SAFETY: the caller's promise.
    guard(|| unsafe { check_group(attrs, nattrs, checks) })
}

unsafe fn check_group(
    attrs: *const *const perf_event_attr,
    nattrs: c_int,
    checks: *mut *mut pfm_check_t,
) -> Outcome<c_int> {
    let pfm = &session::current()?.pfm;
    let (attrs, checks) = (argument::required(attrs)?, argument::required(checks)?);
    let count = match usize::try_from(nattrs) {
        Ok(0) | Err(_) => return Err(Failure::invalid("a group needs at least one attr")),
        Ok(count @ ..=LARGEST_GROUP) => count,
        Ok(_) => return Err(Failure::new(PFM_ERR_TOOMANY, "a group may have at most 2048 attrs")),
    };
    // SAFETY: the caller's promise.
    let members = (0..count).map(|place| unsafe { CallerAttr::new(attrs.add(place).read()) });
    let members = members.collect::<Outcome<Vec<_>>>()?;
    let mut found = pfm.check_group(&Vec::from_iter(members.iter().map(|member| member.get_with_config4())))?;
    // The rules never see the size, which the kernel tests first.
    for (check, _) in found.iter_mut().zip(members).filter(|(_, member)| member.is_too_short()) {
        check.verdict = Verdict::Refused;
        check.reason = "Linux takes no attr of less than 64 bytes; set its size to that of the structure".to_owned();
    }
    // SAFETY: the caller's promise; an item depends on its source alone.
    unsafe { linked_list::hand_out(&found, checks, pack) }
}

fn pack_event(event: &CheckedEvent, links: Links<pfm_check_t>, packer: &mut Packer) -> pfm_check_t {
    let attr = event.counter.as_ref().map(|counter| caller_attr::new_structure(counter.encoding.attr()));
    pfm_check_t {
        name: packer.string(&event.name),
        attr: attr.map_or(ptr::null_mut(), |attr| packer.array(&attr).cast()),
        ..pack(&event.check, links, packer)
    }
}

pub(super) fn pack(check: &Check, links: Links<pfm_check_t>, packer: &mut Packer) -> pfm_check_t {
    let warnings: Vec<_> = check.warnings.iter().map(|warning| packer.string(warning)).collect();
    pfm_check_t {
        next: links.next(),
        size: size_of::<pfm_check_t>(),
        name: ptr::null(),
        attr: ptr::null_mut(),
        reason: packer.string(&check.reason),
        warnings: packer.array(&warnings),
        device: packer.optional_string(check.device.as_deref()),
        counters: packer.optional_string(check.counters.map(|counters| counters.to_string()).as_deref()),
        general_counters: check.counters.map_or(0, CounterSet::general),
        fixed_counters: check.counters.map_or(0, CounterSet::fixed),
        verdict: match check.verdict {
            Verdict::Ok => pfm_verdict_t::PFM_VERDICT_OK,
            Verdict::Miscounts => pfm_verdict_t::PFM_VERDICT_MISCOUNTS,
            Verdict::Refused => pfm_verdict_t::PFM_VERDICT_REFUSED,
            _ => pfm_verdict_t::PFM_VERDICT_UNKNOWN,
        },
        nwarnings: warnings.len() as c_int,
    }
}
