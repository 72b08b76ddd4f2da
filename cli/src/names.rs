//! What `list` and `show` both say of a name.

use libpfm::search::{Entry, Search, Topic};
use libpfm::{Attribute, AttributeKind, Event, Layer};

pub fn with_aliases(description: &str, aliases: &[String]) -> String {
    if aliases.is_empty() { description.to_owned() } else { format!("{description} (also {})", aliases.join(", ")) }
}

pub fn umasks(event: Event<'_>) -> impl Iterator<Item = Attribute<'_>> {
    event.attributes(Layer::Raw).filter(|attribute| attribute.kind() == AttributeKind::Umask)
}

pub fn topics(search: &Search, entry: &Entry) -> Vec<&'static str> {
    search.topics_of(entry).into_iter().map(Topic::name).collect()
}
