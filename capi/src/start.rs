//! What `pfm_initialize` does. The calls that count do it by themselves, since they have no other use for the library.

use crate::failure::Outcome;
use crate::guard::silence_panics;
use crate::session::{self, Session};

pub fn initialise() -> Outcome<()> {
    silence_panics();
    #[cfg(target_os = "linux")]
    crate::unload::watch_for_exit();
    session::begin()
}

pub fn session() -> Outcome<&'static Session> {
    initialise()?;
    session::current()
}
