//! What the tests of the built library share. `README.md` beside this crate lists their variables.

mod answer;
mod corrected;
mod probe;
mod program;
mod recording;

pub use answer::agrees;
pub use probe::{Probe, field};
pub use program::{Program, build_dir, compiler, make, root, scratch, succeed};
pub use recording::replay;
