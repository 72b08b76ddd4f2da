//! Encodings, PMUs and events as JSON. The keys are the fields of the classes in `libpfm/_results.py`.

use libpfm::search::{Hit, Search};
use libpfm::{Attribute, AttributeKind, Decoded, Encoding, Event, Layer, PerfAttr, Pmu, PmuKind, Spelling};
use serde_json::{Value, json};

/// `written` is the string that it was made from.
pub fn encoding(written: &str, encoding: &Encoding) -> Value {
    let (attr, event) = (encoding.attr(), encoding.event());
    json!({
        "event": written,
        "name": encoding.to_string(),
        "pmu": event.pmu().name(),
        "index": event.index(),
        "codes": encoding.codes(),
        "cpu": encoding.cpu(),
        "type": attr.type_,
        "config": attr.config,
        "config1": attr.config1,
        "config2": attr.config2,
        "config3": attr.config3,
        "config4": attr.config4,
        "sample_period": attr.sample_period,
        "freq": attr.freq,
        "precise_ip": attr.precise_ip,
        "bp_type": attr.bp_type,
        "pinned": attr.pinned,
        "exclusive": attr.exclusive,
        "exclude_user": attr.exclude_user,
        "exclude_kernel": attr.exclude_kernel,
        "exclude_hv": attr.exclude_hv,
        "exclude_idle": attr.exclude_idle,
        "exclude_host": attr.exclude_host,
        "exclude_guest": attr.exclude_guest,
    })
}

/// The inverse of [`encoding`]. A missing field is 0.
pub fn attr_of(fields: &Value) -> PerfAttr {
    let (number, flag) = (|key| fields[key].as_u64().unwrap_or(0), |key| fields[key] == true);
    let mut attr = PerfAttr::default();
    (attr.type_, attr.bp_type) = (number("type") as u32, number("bp_type") as u32);
    [attr.config, attr.config1, attr.config2] = ["config", "config1", "config2"].map(number);
    [attr.config3, attr.config4, attr.sample_period] = ["config3", "config4", "sample_period"].map(number);
    attr.precise_ip = number("precise_ip") as u8;
    [attr.freq, attr.pinned, attr.exclusive] = ["freq", "pinned", "exclusive"].map(flag);
    [attr.exclude_user, attr.exclude_kernel, attr.exclude_hv] =
        ["exclude_user", "exclude_kernel", "exclude_hv"].map(flag);
    [attr.exclude_idle, attr.exclude_host, attr.exclude_guest] =
        ["exclude_idle", "exclude_host", "exclude_guest"].map(flag);
    attr
}

pub fn decoded(decoded: &Decoded) -> Value {
    let spelling = match decoded.spelling {
        Spelling::Vendor => "vendor",
        Spelling::Perf => "perf",
        _ => "libpfm4",
    };
    json!({"name": decoded.text, "spelling": spelling, "pmu": decoded.event.pmu().name()})
}

pub fn hit(search: &Search, Hit { entry, boxes, .. }: &Hit) -> Value {
    json!({
        "name": entry.name,
        "pmu": entry.pmu.name(),
        "description": entry.description,
        "aliases": entry.aliases,
        "topics": Vec::from_iter(search.topics_of(entry).iter().map(|topic| topic.name())),
        "boxes": boxes.len(),
    })
}

pub fn pmu(pmu: Pmu) -> Value {
    let kind = match pmu.kind() {
        PmuKind::Core => "core",
        PmuKind::Uncore => "uncore",
        PmuKind::OsGeneric => "generic",
        _ => "unknown",
    };
    let info = pmu.info();
    json!({
        "name": pmu.name(),
        "description": pmu.description(),
        "kind": kind,
        "device": pmu.device_name(),
        "events": info.event_count,
        "counters": pmu.counters(),
        "fixed_counters": pmu.fixed_counters(),
        "is_present": pmu.is_present(),
        "is_default": pmu.is_default(),
        "id": pmu.id(),
        "first_index": info.first_index,
        "max_codes": pmu.max_codes(),
    })
}

pub fn event(event: Event, layer: Layer) -> Value {
    json!({
        "name": event.name(),
        "pmu": event.pmu().name(),
        "description": event.description(),
        "code": event.code(),
        "alias_of": event.alias_of(),
        "is_precise": event.is_precise(),
        "is_speculative": event.is_speculative(),
        "supports_hardware_sampling": event.supports_hardware_sampling(),
        "attributes": event.attributes(layer).map(attribute).collect::<Value>(),
        "pmu_id": event.pmu().id(),
        "index": event.index(),
        "next_index": event.next().map(Event::index),
    })
}

fn attribute(attribute: Attribute) -> Value {
    let kind = match attribute.kind() {
        AttributeKind::Umask => "umask",
        AttributeKind::Boolean => "boolean",
        _ => "integer",
    };
    json!({
        "name": attribute.name(),
        "kind": kind,
        "description": attribute.description(),
        "code": attribute.code(),
        "alias_of": attribute.alias_of(),
        "is_default": attribute.is_default(),
        "is_precise": attribute.is_precise(),
        "is_speculative": attribute.is_speculative(),
        "supports_hardware_sampling": attribute.supports_hardware_sampling(),
        "takes_no_modifiers": attribute.takes_no_modifiers(),
        "belongs_to_layer": attribute.belongs_to_layer(),
    })
}
