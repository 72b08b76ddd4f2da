//! Stands in for `per_thread.rs` on other systems than Linux, with Rust's thread-local storage.

use std::any::Any;
use std::cell::RefCell;
use std::marker::PhantomData;

thread_local! {
    static VALUES: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) };
}

/// A thread has one value of each type.
pub struct PerThread<T>(PhantomData<fn() -> T>);

impl<T: Default + 'static> PerThread<T> {
    pub const fn new() -> Self {
        Self(PhantomData)
    }

    /// Lends the calling thread its value. Gives `None` while the thread ends.
    pub unsafe fn with<R>(&self, action: impl FnOnce(&mut T) -> R) -> Option<R> {
        let lend = |values: &RefCell<Vec<Box<dyn Any>>>| {
            let mut values = values.borrow_mut();
            if !values.iter().any(|value| value.is::<T>()) {
                values.push(Box::new(T::default()));
            }
            values.iter_mut().find_map(|value| value.downcast_mut()).map(action)
        };
        VALUES.try_with(lend).ok()?
    }

    /// Each thread frees its own.
    pub unsafe fn clear(&self) {}
}
