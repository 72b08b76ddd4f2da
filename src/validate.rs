//! A PMU's self-test.

use libpfm_tables::{Encoder, EventFlags};

use crate::attr::{Layer, Levels, PerfAttr};
use crate::encode::Target;
use crate::error::{Cause, Error};
use crate::pmu::{Event, Pmu};
use crate::read;
use crate::syntax::EventSpec;

impl Pmu<'_> {
    /// Encodes every event with each of its umasks, and returns the strings that fail. A sound PMU gives none.
    pub fn validate(self) -> Vec<(String, Error)> {
        let (start, mut failures) = (PerfAttr::default(), Vec::new());
        let target = Target::new(Layer::Raw, Levels::default(), &start);
        for event in self.events() {
            failures.extend(shared_code(event));
            let bare = format!("{}::{}", self.name(), event.name());
            let with_umasks =
                event.named_umask_rows().iter().map(|umask| format!("{bare}:{}", event.catalog.name(umask.name)));
            let strings: Vec<_> = if event.named_umask_rows().is_empty() { vec![bare] } else { with_umasks.collect() };
            for string in strings {
                // The string itself is under test: it is what a client builds from the listing.
                match EventSpec::parse(string.as_bytes()).and_then(|spec| read::encode(self.set(), &spec, &target)) {
                    Err(error) if !needs_more(event, error.cause()) => failures.push((string, error.into())),
                    _ => {}
                }
            }
        }
        failures
    }
}

/// Whether the string failed only because its umask cannot stand alone.
fn needs_more(event: Event, cause: Cause) -> bool {
    match cause {
        Cause::MissingUmask => event.row.groups.count_ones() > 1 || event.flags().contains(EventFlags::LOST_UMASKS),
        Cause::MissingModifier | Cause::UmaskNeedsAnother => true,
        // The name leads to the earlier event, which has other umasks.
        _ => event.flags().contains(EventFlags::REPEATED),
    }
}

/// On SPARC a number means one event on each counter, so two that share both cannot both be right.
fn shared_code(event: Event) -> Option<(String, Error)> {
    let identity = |event: Event| (event.code(), event.detail().number);
    let mut earlier =
        event.pmu.events().take_while(|other| event.pmu.encoder() == Encoder::Sparc && other.index() < event.index());
    let twin = earlier.find(|other| identity(*other) == identity(event) && other.umask_rows() == event.umask_rows())?;
    Some((format!("{event:?}"), Error::file(format_args!("it has the code and the counter of {}", twin.name()))))
}
