//! Lists of events, with groups.

use std::ffi::{c_char, c_int};

use libpfm::{Counter, Layer};

use crate::caller_attr::{self, perf_event_attr};
use crate::failure::Failure;
use crate::guard::guard;
use crate::limits::LONGEST_LIST;
use crate::linked_list::{self, Links, Packer};
use crate::{argument, session};

/// One event of a list, on one box or kind of core. Passing the first to `free` releases them all, with everything
/// that they point to.
///
/// Reach the others through `next` and `group_leader`, and never by index: the library's items may be longer than
/// this header's.
#[repr(C)]
pub struct pfm_counter_t {
    /// NULL in the last.
    pub next: *mut pfm_counter_t,
    /// The size of this structure in the library, which may add fields at the end.
    pub size: usize,
    /// For `perf_event_open`. The caller may change it.
    pub attr: *mut perf_event_attr,
    /// The event as it was written, or the label that `name=` gave it.
    pub name: *const c_char,
    /// Its full name.
    pub fstr: *const c_char,
    /// Its device in sysfs; NULL for the kernel's own events, and for generic ones where all cores are alike.
    pub device: *const c_char,
    /// What a count times `scale` is measured in, or NULL.
    pub unit: *const c_char,
    /// The `ncpus` CPUs on which it counts. None means any.
    pub cpus: *const c_int,
    /// 0 for a leader that was added because the kernel needs it: its count is no part of any event.
    pub scale: f64,
    pub ncpus: c_int,
    /// 1 if it must be opened on each of `cpus`, and not for a task.
    pub is_system_wide: c_int,
    /// The event's index.
    pub idx: c_int,
    /// Which event of the list it is, from 0. Counters with the same position add up to that event's count.
    pub position: c_int,
    /// The counter that leads its group, numbered from 0 in this result. Outside a group, a counter leads itself.
    pub leader: c_int,
    pub reserved: c_int,
    /// The counter that `leader` numbers: this one, or an earlier one. It is there if `size` reaches past it.
    pub group_leader: *mut pfm_counter_t,
}

/// Encodes a list such as `{cycles,instructions}:u,UNC_M_CAS_COUNT.RD` for `PFM_OS_PERF_EVENT_EXT`, with each event
/// on every box or kind of core that it applies to. Stores the first counter in `*counters`, and returns their
/// number or a negative error code.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_get_event_list(
    str: *const c_char,
    dfl_plm: c_int,
    counters: *mut *mut pfm_counter_t,
) -> c_int {
    guard(|| {
        let session = session::current()?;
        session.pfm.require(Layer::PerfEventExt)?;
        let pfm = &session.pfm;
        // SAFETY: the caller's promise.
        let list = unsafe { argument::string_of_at_most(LONGEST_LIST, str) }?;
        let counters = argument::required(counters)?;
        let explained =
            |error: libpfm::Error| Failure::new(error.kind().code(), &pfm.explain(list, &error).to_string());
        let found = pfm.event_list(list, argument::levels(dfl_plm)?).map_err(explained)?;
        // SAFETY: the caller's promise; an item depends on its source alone.
        unsafe { linked_list::hand_out(&found, counters, pack) }
    })
}

fn pack(counter: &Counter, links: Links<pfm_counter_t>, packer: &mut Packer) -> pfm_counter_t {
    pfm_counter_t {
        next: links.next(),
        size: size_of::<pfm_counter_t>(),
        attr: packer.array(&caller_attr::new_structure(counter.encoding.attr())).cast(),
        name: packer.string(&counter.name),
        fstr: packer.string(&counter.encoding.to_string()),
        device: packer.optional_string(counter.device),
        unit: packer.optional_string(counter.unit.as_deref()),
        cpus: packer.array(&counter.cpus).cast(),
        scale: counter.scale,
        ncpus: counter.cpus.len() as c_int,
        is_system_wide: counter.is_system_wide.into(),
        idx: counter.encoding.event().index(),
        position: counter.position as c_int,
        leader: counter.leader as c_int,
        reserved: 0,
        group_leader: links.item(counter.leader),
    }
}
