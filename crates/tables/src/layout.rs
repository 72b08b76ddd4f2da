//! Where the fields of each register lie. The encoders, the importer, the table compiler and the picture of
//! `pfm show` all take them from here.

/// `config` and `config1` to `config3`, or a PMU's registers in the same order.
pub type Words = [u64; 4];

/// The bits of one word that a value fills, from the lowest up. Linux describes its own fields so, in sysfs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub word: usize,
    pub bits: u64,
}

const fn config(low: u32, high: u32) -> Format {
    Format { word: 0, bits: u64::MAX >> (63 - high) & u64::MAX << low }
}

const fn config1(low: u32, high: u32) -> Format {
    Format { word: 1, ..config(low, high) }
}

const fn bit(position: u32) -> Format {
    config(position, position)
}

impl Format {
    /// The same field, continued in these higher bits.
    pub(crate) const fn and(self, higher: Self) -> Self {
        Self { bits: self.bits | higher.bits, ..self }
    }

    /// The whole word that a name such as `config1` stands for.
    pub fn whole_word(name: &str) -> Option<Self> {
        let word = match name.strip_prefix("config")?.as_bytes() {
            [] => 0,
            [digit @ b'1'..=b'3'] => usize::from(digit - b'0'),
            _ => return None,
        };
        Some(Self { word, bits: u64::MAX })
    }

    /// Reads a file of a device's `format/` folder, such as `config1:1,6-10,44`.
    pub fn parse(text: &str) -> Option<Self> {
        let (word, ranges) = text.split_once(':')?;
        let mut bits = 0;
        for range in ranges.split(',') {
            let (low, high) = range.split_once('-').unwrap_or((range, range));
            let (low, high) = (low.trim().parse().ok()?, high.trim().parse().ok()?);
            if low > high || high > 63 {
                return None;
            }
            bits |= config(low, high).bits;
        }
        Some(Self { bits, ..Self::whole_word(word)? })
    }

    /// The mask of each run of neighbouring bits, from the lowest.
    #[inline]
    fn runs(self) -> impl Iterator<Item = u64> {
        let mut left = self.bits;
        std::iter::from_fn(move || {
            let run = left & !left.wrapping_add(left & left.wrapping_neg());
            left &= !run;
            (run != 0).then_some(run)
        })
    }

    /// As much of the value as fits, spread over the field's bits.
    #[inline]
    pub fn place(self, mut value: u64) -> u64 {
        self.runs().fold(0, |word, run| {
            let placed = value << run.trailing_zeros() & run;
            value = value.unbounded_shr(run.count_ones());
            word | placed
        })
    }

    /// As [`Self::place`], but `None` for a value that is too wide: cut short, it would count something else.
    pub fn place_whole(self, value: u64) -> Option<u64> {
        (value.unbounded_shr(self.bits.count_ones()) == 0).then(|| self.place(value))
    }

    /// The field's value in its word.
    #[inline]
    pub fn read(self, word: u64) -> u64 {
        let mut width = 0;
        self.runs().fold(0, |value, run| {
            let part = (word & run) >> run.trailing_zeros() << width;
            width += run.count_ones();
            value | part
        })
    }
}

/// The fields that a table's `field=` may give by name.
pub fn named(name: &str) -> Option<Format> {
    Some(match name {
        "user" => x86::USER,
        "kernel" => x86::KERNEL,
        "edge" => x86::EDGE,
        "invert" => x86::INVERT,
        "counter_mask" => x86::COUNTER_MASK,
        "any_thread" => intel::ANY_THREAD,
        "guest_only" => amd::GUEST_ONLY,
        "host_only" => amd::HOST_ONLY,
        _ => return None,
    })
}

/// What the control registers of Intel and AMD have in common.
pub mod x86 {
    use super::{Format, bit, config};

    pub const EVENT: Format = config(0, 7);
    pub const UMASK: Format = config(8, 15);
    pub const USER: Format = bit(16);
    pub const KERNEL: Format = bit(17);
    pub const EDGE: Format = bit(18);
    pub const INTERRUPT: Format = bit(20);
    pub const ENABLE: Format = bit(22);
    pub const INVERT: Format = bit(23);
    pub const COUNTER_MASK: Format = config(24, 31);

    /// The bits that say which event is counted.
    pub const SELECTOR: Format = EVENT.and(UMASK);
    /// What a table gives as a umask's code: the umask, and whatever else it sets above that.
    pub const UMASK_CODE: Format = config(8, 63);
    /// The bits that make a counter run, which Linux sets by itself.
    pub const RUNNING: u64 = INTERRUPT.bits | ENABLE.bits;

    /// Whether a register detects edges without a counter mask, which some PMUs refuse.
    pub fn has_bare_edge(control: u64) -> bool {
        control & (EDGE.bits | COUNTER_MASK.bits) == EDGE.bits
    }
}

/// Intel's cores.
pub mod intel {
    use super::{Format, bit, config, config1, x86};

    pub const ANY_THREAD: Format = bit(21);
    pub const EQUAL: Format = bit(36);
    pub const UMASK_EXTENSION: Format = config(40, 47);
    pub const UMASK: Format = x86::UMASK.and(UMASK_EXTENSION);
    /// The offcore response, load latency or front-end register.
    pub const EXTRA_REGISTER: Format = config1(0, 63);
    /// In the front-end register.
    pub const BUBBLE_LENGTH: Format = config1(8, 19);
}

/// The word with which macOS programs one counter of Apple's cores.
pub mod apple {
    use super::{Format, bit, config};

    pub const SELECTOR: Format = config(0, 15);
    /// 64-bit user code.
    pub const USER: Format = bit(17);
    /// A fixed counter has no selector. Our code for its event is this bit with the counter's number.
    pub const FIXED_COUNTER: Format = bit(32);
}

/// Intel's boxes.
pub mod intel_uncore {
    use super::{Format, bit, config, config1, x86};

    /// The event that selects a box's fixed counter.
    pub const FIXED_COUNTER: u64 = 0xff;
    /// The inserts into a C-box's or CHA's table of requests (TOR), and its occupancy.
    pub const TOR_EVENTS: [u64; 2] = [0x35, 0x36];

    pub const EVENT_EXTENSION: Format = bit(21);
    pub const EVENT: Format = x86::EVENT.and(EVENT_EXTENSION);
    pub const UMASK_EXTENSION: Format = config(32, 63);
    pub const UMASK: Format = x86::UMASK.and(UMASK_EXTENSION);
    pub const OCCUPANCY_SELECT: Format = config(14, 15);
    pub const PORT_MASK: Format = config(36, 47);
    pub const FLOW_CLASS_MASK: Format = config(48, 50);
    pub const SKYLAKE_PORT_MASK: Format = config(36, 43);
    pub const SKYLAKE_FLOW_CLASS_MASK: Format = config(44, 46);

    /// Linux takes both filter registers in one word.
    pub const FILTERS: Format = FILTER0.and(FILTER1);
    pub const FILTER0: Format = config1(0, 31);
    pub const FILTER1: Format = config1(32, 63);
    pub const FILTER_THREAD: Format = config1(0, 9);
    pub const FILTER_STATE: Format = config1(17, 26);
    pub const FILTER_OPCODE: Format = config1(52, 60);
    pub const FILTER_NON_COHERENT: Format = config1(62, 62);
    pub const SANDY_BRIDGE_FILTER_STATE: Format = config1(18, 22);
    pub const SANDY_BRIDGE_FILTER_OPCODE: Format = config1(23, 31);

    /// In a C-box's umask: the requests that match the opcode filter, all requests, and those that match the node filter.
    pub const MATCH_OPCODE: Format = bit(8);
    pub const MATCH_ALL: Format = bit(11);
    pub const MATCH_NODE: Format = bit(14);
    pub const FILTER_NODE: Format = config1(32, 47);
    /// The opcode, and the bits that narrow it to non-coherent or isochronous requests.
    pub const FILTER_REQUEST: Format = config1(52, 63);

    /// Remote and local, in the filter of Skylake's CHA.
    pub const CHA_FILTER_SOCKETS: Format = config1(32, 33);
    pub const CHA_FILTER_ALL_OPCODES: Format = config1(35, 35);
    /// Near memory, and all other.
    pub const CHA_FILTER_MEMORIES: Format = config1(36, 37);
    pub const CHA_FILTER_OPCODES: Format = config1(41, 60);
}

/// AMD's cores, and the units that they share.
pub mod amd {
    use super::{Format, bit, config, x86};

    pub const EVENT: Format = x86::EVENT.and(config(32, 35));
    pub const GUEST_ONLY: Format = bit(40);
    pub const HOST_ONLY: Format = bit(41);

    pub const L3_ALL_SLICES: Format = bit(46);
    pub const L3_ALL_CORES: Format = bit(47);
    pub const L3_SLICE: Format = config(48, 50);
    pub const L3_THREADS: Format = config(56, 57);
    pub const FABRIC_EVENT: Format = x86::EVENT.and(config(32, 37));
    pub const FABRIC_EVENT_TO_ZEN3: Format = EVENT.and(config(59, 60));
    pub const FABRIC_UMASK: Format = x86::UMASK.and(config(24, 27));
    pub const MEMORY_READ_WRITE: Format = config(8, 9);
}

/// The event type register of Arm's cores.
pub mod arm {
    pub const EVENT: super::Format = super::config(0, 15);
}

/// The control register of MIPS.
pub mod mips {
    use super::{Format, config};

    pub const LEVELS: Format = config(0, 3);
    pub const EVENT: Format = config(5, 11);
}

#[cfg(test)]
mod tests {
    use super::Format;

    #[test]
    fn a_value_fills_the_bits_from_the_lowest_up() {
        let format = Format::parse("config1:1,6-10,44").unwrap();
        assert_eq!(format.word, 1);
        assert_eq!(format.place_whole(0b100_0011), Some(1 << 44 | 1 << 6 | 1 << 1));
        assert_eq!((format.place_whole(0x81), format.place(0x81)), (None, 1 << 1));
        assert_eq!(format.read(1 << 44 | 1 << 6 | 1), 0b100_0010);
    }

    #[test]
    fn a_field_may_reach_the_top_of_its_word() {
        let (whole, top) = (Format::whole_word("config").unwrap(), Format::parse("config:0,62-63").unwrap());
        assert_eq!((whole.place_whole(u64::MAX), whole.read(u64::MAX)), (Some(u64::MAX), u64::MAX));
        assert_eq!((top.place_whole(0b110), top.read(1 << 63)), (Some(3 << 62), 0b100));
    }

    #[test]
    fn garbled_formats_are_refused() {
        for text in ["", "config", "config:", "config4:0", "config:64", "config:7-0", "config:0-", "event:0-7"] {
            assert_eq!(Format::parse(text), None, "{text}");
        }
    }
}
