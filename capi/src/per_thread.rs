//! A value for each thread that asks for one, which takes nothing from the host but heap.
//!
//! A pthread key would be the host's: a second libc, from `dlmopen`, hands out its keys again, and an unloaded plug-in
//! never gives one back. A Rust thread-local would be allocated by the loader, which aborts when `malloc` fails.
//!
//! So values are found by the id of their thread's CPU-time clock. Unlike a `pthread_t`, it differs for a thread that
//! reuses another's stack, and it tells whether its thread has ended, so that another can take the value over.

use std::cell::UnsafeCell;
use std::ptr;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicI32, AtomicPtr};

const LISTS: usize = 16;

struct Node<T> {
    owner: AtomicI32,
    next: *mut Node<T>,
    value: UnsafeCell<T>,
}

/// Nodes are only ever added, so no thread waits for another, and a `fork` finds the lists whole.
pub struct PerThread<T> {
    lists: [AtomicPtr<Node<T>>; LISTS],
}

/// Makes no system call.
#[inline]
fn own_clock() -> Option<libc::clockid_t> {
    let mut clock = 0;
    // SAFETY: the thread is running, and the pointer is valid.
    (unsafe { libc::pthread_getcpuclockid(libc::pthread_self(), &mut clock) } == 0).then_some(clock)
}

/// Linux knows the clocks of this process's living threads alone.
fn has_ended(clock: libc::clockid_t) -> bool {
    // SAFETY: the resolution may be left out.
    let has_failed = unsafe { libc::clock_getres(clock, ptr::null_mut()) } != 0;
    has_failed && std::io::Error::last_os_error().raw_os_error() == Some(libc::EINVAL)
}

impl<T: Default + Send> PerThread<T> {
    pub const fn new() -> Self {
        Self { lists: [const { AtomicPtr::new(ptr::null_mut()) }; LISTS] }
    }

    /// Lends the calling thread its value. Gives `None` if there is no memory for it.
    ///
    /// # Safety
    /// `action` does not come back here, and [`Self::clear`] is not running.
    #[inline]
    pub unsafe fn with<R>(&self, action: impl FnOnce(&mut T) -> R) -> Option<R> {
        let clock = own_clock()?;
        // The lowest three bits say what kind of clock it is, and the others come from the thread's id.
        let list = &self.lists[(clock as usize >> 3) % LISTS];
        let node = nodes(list).find(|node| node.owner.load(Relaxed) == clock).or_else(|| claim(list, clock))?;
        // SAFETY: only its owner uses a node's value.
        Some(action(unsafe { &mut *node.value.get() }))
    }

    /// Frees every thread's value.
    ///
    /// # Safety
    /// No thread uses one any more.
    pub unsafe fn clear(&self) {
        for list in &self.lists {
            let mut node = list.swap(ptr::null_mut(), Acquire);
            while !node.is_null() {
                // SAFETY: it came from `malloc`, and is in no list now.
                unsafe {
                    let Node { next, .. } = node.read();
                    libc::free(node.cast());
                    node = next;
                }
            }
        }
    }
}

#[inline]
fn nodes<T>(list: &AtomicPtr<Node<T>>) -> impl Iterator<Item = &Node<T>> {
    // SAFETY: a node is whole before it is added, and lasts until `clear`.
    std::iter::successors(unsafe { list.load(Acquire).as_ref() }, |node| unsafe { node.next.as_ref() })
}

/// The node of a thread that has ended, or else a new one.
#[cold]
fn claim<T: Default>(list: &AtomicPtr<Node<T>>, clock: libc::clockid_t) -> Option<&Node<T>> {
    for node in nodes(list) {
        let owner = node.owner.load(Relaxed);
        if has_ended(owner) && node.owner.compare_exchange(owner, clock, AcqRel, Relaxed).is_ok() {
            // SAFETY: this thread owns it now.
            unsafe { *node.value.get() = T::default() };
            return Some(node);
        }
    }
    // SAFETY: the block is as large as a node, `malloc` aligns it, and no other thread sees it before it is added.
    unsafe {
        let node = ptr::NonNull::new(libc::malloc(size_of::<Node<T>>()))?.cast::<Node<T>>().as_ptr();
        node.write(Node { owner: clock.into(), next: ptr::null_mut(), value: T::default().into() });
        _ = list.fetch_update(AcqRel, Acquire, |head| {
            (*node).next = head;
            Some(node)
        });
        Some(&*node)
    }
}
