//! Random strings, answered by libpfm4 4.13.0 and by us. Only the differences of docs/compatibility.md are allowed.

mod peer;

use std::ffi::CString;
use std::sync::LazyLock;

use libpfm::{Event, Host, Layer, Levels, Options, PerfAttr, Pfm, Pmu};

use super::Target;
use super::inputs::{nth_event, pick, spell};
use super::invariants::LAYERS;
use peer::Answer;

pub const LIBPFM4: Target = Target { name: "libpfm4", check, seeds };

/// PMUs whose tables are as they were in 4.13.0.
const UNCHANGED: &str = "netburst netburst_p core atom nhm nhm_ex nhm_unc wsm wsm_dp wsm_unc snb snb_ep ivb ivb_ep \
    hsw hsw_ep bdw bdw_ep slm glm knc knl amd64_k7 amd64_k8_revg amd64_fam10h_istanbul amd64_fam11h_turion \
    amd64_fam12h_llano amd64_fam14h_bobcat amd64_fam15h_interlagos amd64_fam15h_nb amd64_fam16h amd64_fam17h_zen1 \
    snb_unc_cbo0 snbep_unc_cbo0 snbep_unc_ha snbep_unc_pcu snbep_unc_qpi0 ivbep_unc_cbo0 ivbep_unc_pcu \
    hswep_unc_cbo0 hswep_unc_pcu hswep_unc_imc0 bdx_unc_cbo0 bdx_unc_pcu knl_unc_cha0 skx_unc_cha0 skx_unc_iio0 \
    skx_unc_pcu";

/// Events whose codes we correct, each with the attribute that does it, or with none if all of the event is affected.
/// A name that ends in `*` stands for all that start so.
const CORRECTED_CODES: &[(&str, &str, Option<&str>)] = &[
    ("glm", "CPU_CLK_UNHALTED", None),
    ("hswep_unc_cbo0", "UNC_C_RING_A*", None),
    ("hswep_unc_cbo0", "UNC_C_RING_B*", None),
    ("hswep_unc_cbo0", "UNC_C_RXR_I*", Some("bl_sbo")),
    ("hswep_unc_imc0", "UNC_M_CAS_COUNT", Some("rd_rmm")),
    ("hswep_unc_imc0", "UNC_M_CAS_COUNT", Some("rd_wmm")),
    ("hswep_unc_imc0", "UNC_M_RD_CAS_RANK*", Some("bank*")),
    ("hswep_unc_imc0", "UNC_M_WR_CAS_RANK*", Some("bank*")),
    ("ivbep_unc_pcu", "UNC_P_FREQ_MIN_PERF_P_CYCLES", None),
    ("knl_unc_cha0", "UNC_H_VERT_RING_*", Some("dn_*")),
    ("skx_unc_cha0", "*", Some("lmem*")),
    ("ivb ivb_ep", "MOVE_ELIMINATION", Some("int_eliminated")),
    ("ivb ivb_ep", "MOVE_ELIMINATION", Some("int_not_eliminated")),
    ("knl", "OFFCORE_RESPONSE_0", Some("partial_writes")),
    ("knl", "OFFCORE_RESPONSE_0", Some("full_streaming_stores")),
    ("knl", "OFFCORE_RESPONSE_0", Some("partial_streaming_stores")),
    ("nhm nhm_ex", "MACRO_INSTS", Some("fusions_decoded")),
];

/// libpfm4 sees this machine, so ours must too.
static OURS: LazyLock<Pfm> = LazyLock::new(|| {
    let mut options = Options::default();
    options.encode_inactive = true;
    Pfm::with(Host::live(), &options)
});

/// Those that this machine has are left out: they have vendors' names and events beside libpfm4's.
static PMUS: LazyLock<Vec<Pmu<'static>>> = LazyLock::new(|| {
    let named = |name| (0..1024).filter_map(|id| OURS.pmu(id).ok()).find(|pmu| pmu.name() == name).expect(name);
    UNCHANGED.split(' ').map(named).filter(|pmu| !pmu.is_present()).collect()
});

fn check(input: &[u8]) -> bool {
    let [pmu, low, high, levels, pattern @ ..] = input else { return false };
    let Some(event) = nth_event(*pick(&PMUS, *pmu), [*low, *high]) else { return false };
    let attributes = spell(event, pattern);
    let text = [&spell(event, b"\x01::\x02")[..], &attributes].concat();
    let Ok(c_text) = CString::new(text.clone()) else { return false };
    let names_the_event = matches!(attributes.first(), None | Some(b':' | b'.' | b','));
    if !names_the_event || text.len() > 4096 || is_corrected(event, &String::from_utf8_lossy(&attributes)) {
        return false;
    }
    let levels = Levels::from_bits_truncate(*levels);
    let mut is_accepted = false;
    // This machine has no device for a box, and releases of libpfm4 differ in the error that they give for that.
    for layer in LAYERS.into_iter().filter(|layer| *layer == Layer::Raw || event.pmu().is_core()) {
        let (mut ours, theirs) = (encode(&text, layer, levels), peer::encode(&c_text, layer, levels));
        match (&mut ours, &theirs) {
            // libpfm4 cuts a full name short.
            (Ok(ours), Ok(theirs)) if theirs.full_name.len() >= 255 => ours.full_name.truncate(theirs.full_name.len()),
            (Ok(_), Err(-2 | -4 | -8)) if may_be_perfs(&attributes) => continue,
            (Err(-1 | -4 | -8 | -9), Err(-2 | -4 | -8)) if text.contains(&b'/') => continue,
            _ => {}
        }
        assert_eq!(ours, theirs, "{} in {layer:?} at {levels:?}", text.escape_ascii());
        is_accepted |= ours.is_ok();
    }
    is_accepted
}

fn encode(text: &[u8], layer: Layer, levels: Levels) -> Result<Answer, i32> {
    let encoding = OURS.encode_perf(text, layer, levels, &PerfAttr::default()).map_err(|error| error.kind().code())?;
    let answer = Answer { index: encoding.event().index(), full_name: encoding.to_string(), ..Answer::default() };
    Ok(match layer {
        Layer::Raw => Answer { codes: encoding.codes().to_vec(), ..answer },
        _ => Answer { attr: peer::words_of(encoding.attr().into()), cpu: encoding.cpu(), ..answer },
    })
}

/// Whether it has perf's terms, or a run of perf's modifiers.
fn may_be_perfs(attributes: &[u8]) -> bool {
    let is_run = |part: &[u8]| !part.is_empty() && part.iter().all(|letter| b"ukhpPGHDIeSWbRX".contains(letter));
    attributes.contains(&b'/') || attributes.split(|byte| b":.,".contains(byte)).any(is_run)
}

/// Whether libpfm4 would crash on these attributes, or give one of the answers that we correct.
fn is_corrected(event: Event, attributes: &str) -> bool {
    let mut parts = Vec::new();
    expand(event, event.alias_of().unwrap_or_default(), &mut parts);
    expand(event, attributes, &mut parts);
    let name = |part: &str| {
        let is_number = part.starts_with(|c: char| c.is_ascii_digit());
        if is_number { "0".to_owned() } else { part.split('=').next().unwrap_or_default().to_owned() }
    };
    let is_thrice = |part: &str| parts.iter().filter(|other| name(other) == name(part)).count() >= 3;
    let turns_a_side_off = |part: &str| match part.split_once('=') {
        Some(("mg" | "mh", value)) => !["1", "y", "t"].contains(&value),
        _ => false,
    };
    let may_overflow = |part: &str| part.split(|c: char| !c.is_ascii_hexdigit()).any(|digits| digits.len() > 16);
    let fits = |name: &str, pattern: &str| pattern.strip_suffix('*').map_or(name == pattern, |it| name.starts_with(it));
    let has_corrected_code = CORRECTED_CODES.iter().any(|&(pmus, name, attribute)| {
        let has_attribute = attribute.is_none_or(|attribute| parts.iter().any(|part| fits(part, attribute)));
        pmus.split(' ').any(|pmu| pmu == event.pmu().name()) && fits(event.name(), name) && has_attribute
    });
    has_corrected_code
        || parts.len() > 60
        || parts.iter().any(|part| is_thrice(part) || turns_a_side_off(part) || may_overflow(part))
}

/// Adds each attribute in lower case, with those that an alias stands for in its place.
fn expand(event: Event, attributes: &str, parts: &mut Vec<String>) {
    for part in attributes.split([':', '.', ',']).filter(|part| !part.is_empty()) {
        let umask = event.attributes(Layer::Raw).find(|attribute| attribute.name().eq_ignore_ascii_case(part));
        match umask.and_then(|umask| umask.alias_of()) {
            Some(target) => expand(event, target, parts),
            None => parts.push(part.to_ascii_lowercase()),
        }
    }
}

fn seeds() -> Vec<Vec<u8>> {
    const PATTERNS: &[u8] = b" :\x80 :\x80:\x81:u=0:k .\x81:\xc1=1:\xc2=0x1 :0x41:c=2:i:e=y :\x80:period=1000:mg:excl \
        :\x80:precise=2:cpu=1:pinned :\x80:freq=010:mh=t :\x80:ldlat=3:t,x :\x80:tf=1:nf=2:cf=3:ff=4 :\x80:\xc0";
    let on_pmu = |pmu| {
        let patterns = PATTERNS.split(|byte| *byte == b' ').zip(0..);
        patterns.map(move |(pattern, event)| [&[pmu, event * 7, 0, Levels::default().bits()], pattern].concat())
    };
    (0..PMUS.len() as u8).flat_map(on_pmu).collect()
}
