//! The keywords of the table format. A flag is written as its name in lower case.

use bitflags::bitflags;

/// Declares an enum that is written as a word in the text and stored as a byte in a row.
macro_rules! keywords {
    ($(#[$doc:meta])* $name:ident { $($(#[$item_doc:meta])* $item:ident = $word:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum $name { $($(#[$item_doc])* $item,)+ }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$item,)+];

            pub fn from_word(word: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|item| item.word() == word)
            }

            pub fn word(self) -> &'static str {
                match self { $(Self::$item => $word,)+ }
            }

            #[inline]
            pub fn from_byte(byte: u8) -> Self {
                // Not an index into `ALL`: this compiles to a comparison, and reads no memory.
                $(if byte == Self::$item as u8 { return Self::$item; })+
                unreachable!("the compiler wrote this byte")
            }
        }
    };
}
pub(crate) use keywords;

keywords! {
    /// A processor architecture, as far as the set of PMUs depends on it.
    Arch {
        X86_64 = "x86_64",
        I686 = "i686",
        Aarch64 = "aarch64",
        Arm = "arm",
        Power = "power",
        S390x = "s390x",
        Sparc = "sparc",
        Mips = "mips",
        Riscv = "riscv",
        Loongarch = "loongarch",
        Other = "other",
    }
}

impl Arch {
    pub fn bit(self) -> u16 {
        1 << self as u16
    }
}

keywords! {
    /// A privilege level, in the order of the bits of libpfm4's `plm`.
    Level {
        Kernel = "kernel",
        Supervisor = "supervisor",
        Exception = "exception",
        User = "user",
        Hypervisor = "hypervisor",
    }
}

impl Level {
    pub fn bit(self) -> u8 {
        1 << self as u8
    }
}

keywords! {
    /// In the order of `pfm_pmu_type_t`.
    PmuType {
        Unknown = "unknown",
        Core = "core",
        Uncore = "uncore",
        OsGeneric = "os_generic",
    }
}

keywords! {
    /// A register layout.
    Encoder {
        /// The event's code and its umasks, ORed, are the configuration.
        Plain = "plain",
        Intel = "intel",
        IntelUncore = "intel_uncore",
        Netburst = "netburst",
        Amd = "amd",
        Arm = "arm",
        Mips = "mips",
        Sparc = "sparc",
        Torrent = "torrent",
        Perf = "perf",
        PerfRaw = "perf_raw",
    }
}

impl Encoder {
    /// Whether it is that of `perf` or `perf_raw`, which every host has.
    #[inline]
    pub fn is_generic(self) -> bool {
        matches!(self, Self::Perf | Self::PerfRaw)
    }
}

keywords! {
    /// What the perf layers do when a PMU's device is not in sysfs.
    WithoutDevice {
        Unsupported = "unsupported",
        NotFound = "not_found",
        RawType = "raw_type",
    }
}

keywords! {
    /// Something known about a processor, which a `match` row can test.
    Fact {
        Family = "family",
        Model = "model",
        Stepping = "stepping",
        /// The version of Intel's architectural performance monitoring.
        Perfmon = "perfmon",
        Implementer = "implementer",
        Part = "part",
        Pvr = "pvr",
        Machine = "machine",
        FirstVersion = "first_version",
        SecondVersion = "second_version",
        Vendor = "vendor",
        CpuinfoPmu = "cpuinfo_pmu",
        CpuModel = "cpu_model",
        Mvendorid = "mvendorid",
        Marchid = "marchid",
        Mimpid = "mimpid",
        /// The device tree's name for a RISC-V core.
        Uarch = "uarch",
        /// That name, or else each of the board's. Known only where the kernel prints no ids.
        Compatible = "compatible",
        /// Matches when `/proc/device-tree` has such an entry.
        DeviceTree = "device_tree",
        /// macOS's number for one of Apple's chips.
        Cpufamily = "cpufamily",
    }
}

impl Fact {
    /// Text is matched by a pattern, numbers by ranges.
    pub fn is_text(self) -> bool {
        self as u8 >= Self::Vendor as u8
    }
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct PmuFlags: u32 {
        const RAW_UMASK = 1;
        const NEEDS_DEVICE = 1 << 1;
        const FALLBACK = 1 << 2;
        const DEPRECATED = 1 << 3;
        const ARCH_DEFAULT = 1 << 4;
        const ARCHITECTURAL = 1 << 5;
        const EDGE_NEEDS_CMASK = 1 << 6;
        const SPECULATION_INFO = 1 << 7;
        const EXTENDED_PEBS = 1 << 8;
        const CLAIMS_HW_SAMPLING = 1 << 9;
        const CBOX_PACKING = 1 << 10;
        const CHA_PACKING = 1 << 11;
        const LISTS_FILTER0 = 1 << 12;
        const PLM_FROM_CORE = 1 << 13;
        const COUNTER_PER_EVENT = 1 << 14;
        const DROPS_EXTSEL = 1 << 15;
        const LOW_WORD_ONLY = 1 << 16;
        const OPCODE_IN_FILTER0 = 1 << 17;
        /// Linux refuses its events if they have any `exclude_` bit.
        const NO_FILTER = 1 << 18;
        /// Linux tells user code from the kernel, although libpfm4's `plm` does not say so.
        const FILTERS_KERNEL = 1 << 19;
        /// The same for the hypervisor.
        const FILTERS_HYPERVISOR = 1 << 20;
        /// A core that is smaller than any other kind beside it.
        const LITTLE = 1 << 31;
        /// Of its vendor's names it has only those that its device lists in sysfs.
        const NAMES_FROM_DEVICE = 1 << 24;
    }

    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct EventFlags: u16 {
        const PEBS = 1;
        const SPECULATIVE = 1 << 1;
        const OFFCORE = 1 << 2;
        const FRONTEND = 1 << 3;
        const ONE_GROUP = 1 << 4;
        const REPLAY = 1 << 5;
        const OCCUPANCY = 1 << 6;
        const ALWAYS_FILTER0 = 1 << 7;
        const TUNABLE = 1 << 8;
        const UNLISTED = 1 << 9;
        /// Holds the place of an event that this variant of the table lacks.
        const HOLE = 1 << 10;
        /// The row gives the whole configuration: its fields are locked, and a default keeps its properties.
        const EXACT = 1 << 11;
        /// It takes the modifier `precise`. The compiler adds this where the event or one of its umasks has `pebs`.
        const PRECISE = 1 << 12;
        /// An earlier event has the same name, as in libpfm4: only its index reaches this one.
        const REPEATED = 1 << 13;
        /// Set by the compiler: all of its umasks belong to other variants, yet one is needed.
        const LOST_UMASKS = 1 << 14;
        /// Only `pmu::name` reaches it, because the bare name is a generic event's.
        const QUALIFIED = 1 << 15;
    }

    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct UmaskFlags: u16 {
        const DEFAULT = 1;
        /// A default that listings do not mark as one.
        const IMPLIED = 1 << 1;
        const ALONE = 1 << 2;
        const PEBS = 1 << 3;
        const OPTIONAL_GROUP = 1 << 4;
        const LAST_GROUP = 1 << 5;
        const ENDS_GROUPS = 1 << 6;
        const ONLY_WITH_GROUP_0 = 1 << 7;
        const LATENCY = 1 << 8;
        const THRESHOLD = 1 << 9;
        const NO_MODIFIERS = 1 << 10;
        const REPEATED = 1 << 11;
        /// libpfm4 lists it, but the hardware has no such umask.
        const UNDEFINED = 1 << 12;
        /// The perf layers give each register a word of the attr, as libpfm4 does, whatever Linux makes of them.
        const VERBATIM = 1 << 13;
        /// Linux accepts its bits only in the second of an Atom's two offcore registers.
        const SECOND_OFFCORE = 1 << 14;
        /// Set by the compiler: libpfm4's name from an earlier core, in a table that is otherwise a vendor's.
        const HABIT = 1 << 15;
    }

    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct ModifierFlags: u8 {
        const INTEGER = 1;
        const RAW_ONLY = 1 << 1;
        const INVERTED = 1 << 2;
        const FORCES_FILTER0 = 1 << 3;
        const ON_DEMAND = 1 << 4;
        const LATENCY = 1 << 5;
        const THRESHOLD = 1 << 6;
        const RANGE_IS_INVALID = 1 << 7;
    }

    /// The modifiers of the perf layers. Bit n is the one whose attribute code is n.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct LayerModifiers: u16 {
        const U = 1;
        const K = 1 << 1;
        const H = 1 << 2;
        const PERIOD = 1 << 3;
        const FREQ = 1 << 4;
        const PRECISE = 1 << 5;
        const EXCL = 1 << 6;
        const MG = 1 << 7;
        const MH = 1 << 8;
        const CPU = 1 << 9;
        const PINNED = 1 << 10;
        const HW_SMPL = 1 << 11;
    }
}

impl LayerModifiers {
    /// What every PMU offers.
    pub const SCHEDULING: Self = Self::EXCL.union(Self::CPU).union(Self::PINNED);
}

/// A vendor as CPUID spells it, from its name in any letter case and with any blanks around it.
pub fn cpuid_vendor(written: &str) -> Option<&'static str> {
    const VENDORS: [&str; 6] =
        ["GenuineIntel", "AuthenticAMD", "HygonGenuine", "CentaurHauls", "  Shanghai  ", "VIA VIA VIA "];
    VENDORS.into_iter().find(|vendor| vendor.trim().eq_ignore_ascii_case(written.trim()))
}
