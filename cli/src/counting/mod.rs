//! Counts events while a command runs, or until `pfm` is told to stop. It prints nothing.
//!
//! ```text
//! run (one, perhaps in intervals) -> series (all runs of the plan, joined) -> repeats (their means)
//! ```

mod child;
mod figure;
mod options;
mod places;
mod repeats;
mod run;
mod series;
mod signals;
mod surroundings;
mod tasks;
pub mod times;
mod witness;

pub use figure::Figure;
pub use options::Options;
pub use places::Place;
pub use repeats::measure;
pub use run::{Interval, Job, Notice, Run};
pub use series::Measurement;
pub use surroundings::{Surroundings, pass_on};
