//! `pfm encode`.

use libpfm::search::folded;
use libpfm::{Check, Encoding, Findings, Levels, PerfAttr, Pfm, Spelling, System};
use serde_json::{Map, Value, json};

use crate::host::HostArg;
use crate::output::Column::Text;
use crate::output::{Page, Table, hex, warn};
use crate::{Failure, Result};

/// Turn events into perf_event_attr, register values and perf's spelling
#[derive(clap::Args)]
pub struct Args {
    /// In libpfm4's, the vendor's or perf's spelling. User code and the kernel count unless it says otherwise
    #[arg(value_name = "EVENT", required = true)]
    events: Vec<String>,
    /// Encode for the PMU's registers alone, which needs no device in the kernel. It is the default on macOS and Windows
    #[arg(long)]
    raw: bool,
    #[command(flatten)]
    host: HostArg,
}

struct Encoded {
    written: String,
    pmu: String,
    full_name: String,
    attr: Option<PerfAttr>,
    cpu: Option<u32>,
    codes: Option<Vec<String>>,
    vendors: Option<String>,
    perfs: Option<String>,
    /// Of the attr that is shown, in its group. None without an attr, or where sysfs cannot be read just now.
    check: Option<Check>,
}

impl Args {
    pub fn run(self, json: bool) -> Result<()> {
        let pfm = self.host.detect()?;
        let is_raw = self.raw || (pfm.host().is_live() && pfm.host().system() != System::Linux);
        let (mut encoded, mut failures) = (Vec::new(), Vec::new());
        for text in &self.events {
            match if is_raw { for_registers(&pfm, text) } else { for_perf(&pfm, text) } {
                Ok(events) => encoded.extend(events),
                Err(failure) => failures.push(failure),
            }
        }
        for (event, attr) in encoded.iter().filter_map(|event| Some((event, event.attr.as_ref()?))) {
            attr.level_mistake().inspect(|mistake| warn(format_args!("`{}` {mistake}", event.written)));
        }
        let mut findings = Findings::default();
        for (event, check) in encoded.iter().filter_map(|event| Some((event, event.check.as_ref()?))) {
            if check.verdict.is_bad() {
                findings.add(&event.written, check, format!("{}: {}", check.verdict, check.reason));
            }
        }
        findings.lines().for_each(warn);
        let mut page = Page::for_stdout();
        if json {
            page.json(&encoded.iter().map(Encoded::to_json).collect());
        } else {
            encoded.iter().for_each(|event| event.print(&mut page));
        }
        page.print()?;
        let last = failures.pop();
        failures.into_iter().for_each(|failure| _ = failure.report());
        last.map_or(Ok(()), Err)
    }
}

fn for_registers(pfm: &Pfm, text: &str) -> Result<Vec<Encoded>> {
    let encoding = pfm.encode_raw(text, Levels::default()).map_err(|error| Failure::in_event(pfm, text, &error))?;
    Ok(vec![Encoded { codes: Some(codes(&encoding)), ..Encoded::named(text, &encoding) }])
}

fn for_perf(pfm: &Pfm, text: &str) -> Result<Vec<Encoded>> {
    let error = match pfm.encode(text) {
        Ok(encoding) => return Ok(vec![Encoded::alone(pfm, text, &encoding)]),
        Err(error) => error,
    };
    if pfm.encode_raw(text, Levels::default()).is_ok() {
        return Err(Failure::in_event(pfm, text, &error).with_hint("--raw gives its registers"));
    }
    let is_list = text.contains([',', '{']);
    let counters = pfm
        .event_list(text, Levels::default())
        .map_err(|in_list| Failure::in_event(pfm, text, if is_list { &in_list } else { &error }))?;
    let mut checks = pfm.check_counters(&counters).unwrap_or_default().into_iter();
    let mut counters: Vec<_> = counters.into_iter().map(|counter| (counter, checks.next())).collect();
    counters.retain(|(counter, _)| !counter.is_added);
    counters.sort_by_key(|(counter, _)| counter.position);
    counters.dedup_by_key(|(counter, _)| counter.position);
    let levels = |attr: &PerfAttr| [attr.exclude_user, attr.exclude_kernel, attr.exclude_hv];
    let encoded = counters.into_iter().map(|(counter, check)| match pfm.encode(&counter.name) {
        // A list's generic events are bound to a kind of core, which the same event alone is not.
        Ok(alone) if !text.contains(['{', '/']) && levels(alone.attr()) == levels(counter.encoding.attr()) => {
            Encoded::alone(pfm, &counter.name, &alone)
        }
        _ => Encoded { check, ..Encoded::with_attr(pfm, &counter.name, &counter.encoding) },
    });
    Ok(encoded.collect())
}

fn codes(encoding: &Encoding) -> Vec<String> {
    encoding.codes().iter().copied().map(hex).collect()
}

impl Encoded {
    fn named(text: &str, encoding: &Encoding) -> Self {
        Self {
            written: text.to_owned(),
            pmu: encoding.event().pmu().name().to_owned(),
            full_name: encoding.to_string(),
            attr: None,
            cpu: encoding.cpu(),
            codes: None,
            vendors: None,
            perfs: None,
            check: None,
        }
    }

    fn alone(pfm: &Pfm, text: &str, encoding: &Encoding) -> Self {
        Self { check: pfm.check_encoding(encoding).ok(), ..Self::with_attr(pfm, text, encoding) }
    }

    fn with_attr(pfm: &Pfm, text: &str, encoding: &Encoding) -> Self {
        let attr = encoding.attr();
        let decoded = pfm.decode(attr);
        let spelled = |spelling| decoded.iter().filter(move |one| one.spelling == spelling).map(|one| one.text.clone());
        // The text alone lacks its group's modifiers, and may be a mere label.
        let is_whole = pfm.encode(text).is_ok_and(|alone| alone.attr() == attr);
        let raw = pfm.encode_raw(text, Levels::default()).ok().filter(|_| is_whole);
        let is_as_written = |name: &String| folded(name) == folded(text);
        Self {
            attr: Some(*attr),
            codes: raw.as_ref().map(codes),
            vendors: spelled(Spelling::Vendor).min_by_key(|name| !is_as_written(name)),
            perfs: spelled(Spelling::Perf).next(),
            ..Self::named(text, encoding)
        }
    }

    fn print(&self, page: &mut Page) {
        page.heading(&self.written);
        let mut table = Table::new([Text, Text]).indented();
        let rows = [
            ("name", Some(self.full_name.clone())),
            ("attr", self.attr.as_ref().map(attr_text)),
            ("cpu", self.cpu.map(|cpu| cpu.to_string())),
            ("codes", self.codes.as_ref().map(|codes| codes.join(" "))),
            ("vendor", self.vendors.clone()),
            ("perf", self.perfs.clone()),
        ];
        for (label, text) in rows {
            text.inspect(|text| table.row([label, text]));
        }
        page.table(&table);
    }

    fn to_json(&self) -> Value {
        let object =
            |attr| attr_fields(attr).map(|(name, value)| (name.to_owned(), value)).into_iter().collect::<Map<_, _>>();
        json!({
            "event": self.written,
            "pmu": self.pmu,
            "name": self.full_name,
            "attr": self.attr.as_ref().map(object),
            "cpu": self.cpu,
            "codes": self.codes,
            "vendor": self.vendors,
            "perf": self.perfs,
            "verdict": self.check.as_ref().map(|check| check.verdict.as_str()),
            "reason": self.check.as_ref().map(|check| &check.reason),
            "warnings": self.check.as_ref().map_or(&[][..], |check| &check.warnings),
        })
    }
}

pub fn attr_fields(attr: &PerfAttr) -> [(&'static str, Value); 18] {
    [
        ("type", attr.type_.into()),
        ("config", hex(attr.config).into()),
        ("config1", hex(attr.config1).into()),
        ("config2", hex(attr.config2).into()),
        ("config3", hex(attr.config3).into()),
        ("config4", hex(attr.config4).into()),
        ("bp_type", attr.bp_type.into()),
        ("sample_period", attr.sample_period.into()),
        ("freq", attr.freq.into()),
        ("precise_ip", attr.precise_ip.into()),
        ("pinned", attr.pinned.into()),
        ("exclusive", attr.exclusive.into()),
        ("exclude_user", attr.exclude_user.into()),
        ("exclude_kernel", attr.exclude_kernel.into()),
        ("exclude_hv", attr.exclude_hv.into()),
        ("exclude_idle", attr.exclude_idle.into()),
        ("exclude_host", attr.exclude_host.into()),
        ("exclude_guest", attr.exclude_guest.into()),
    ]
}

/// The type, the configuration, and every other field that is not 0.
pub fn attr_text(attr: &PerfAttr) -> String {
    let unset = attr_fields(&PerfAttr::default());
    let set =
        attr_fields(attr).into_iter().filter(|field| matches!(field.0, "type" | "config") || !unset.contains(field));
    let words = set.map(|(name, value)| match value {
        Value::Bool(_) => name.to_owned(),
        Value::String(number) => format!("{name}={number}"),
        number => format!("{name}={number}"),
    });
    words.collect::<Vec<_>>().join(" ")
}
