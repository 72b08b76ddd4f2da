//! Models of typical systems, so that a processor's name can stand for a snapshot.
//!
//! Nothing that `libpfm.so.4` calls leads here, so the linker leaves the models out of it.

mod lookup;
mod model;
mod sections;
mod snapshot;

pub use model::Model;
