//! What the perf layers mend or refuse on Intel's boxes, because Linux would count something else.

use libpfm::{ErrorKind, Levels, Pfm};

use crate::support::answers::{refusal, words};
use crate::support::hosts::host;
use crate::support::models::{FIRST_TYPE, INTEL, host_with_devices, x86};

fn raw(pfm: &Pfm, text: &str) -> Vec<u64> {
    pfm.encode_raw(text, Levels::default()).unwrap().codes().to_vec()
}

#[test]
fn an_opcode_takes_the_umask_that_applies_it() {
    let pfm = host("intel-hswep");
    for (umasks, config, config1) in [
        ("OPC_DRD", 0x135, 0x182 << 52),
        ("MISS_LOCAL:OPC_DRD", 0x2335, 0x182 << 52),
        ("NID_ALL:OPC_DRD:nf=2", 0x4135, 0x182 << 52 | 2 << 32),
        ("NID_ALL:nf=2", 0x4835, 2 << 32),
    ] {
        assert_eq!(words(&pfm, &format!("UNC_C_TOR_INSERTS:{umasks}")).1, [config, config1, 0, 0], "{umasks}");
    }
    assert_eq!(raw(&pfm, "UNC_C_TOR_INSERTS:OPC_DRD"), [0x835, 0, 0x182 << 20]);
    assert_eq!(words(&host("intel-snbep"), "UNC_C_TOR_OCCUPANCY:OPC_DRD").1, [0x136, 0x182 << 23, 0, 0]);
}

#[test]
fn a_cha_selects_all_that_the_string_leaves_open() {
    let pfm = host("intel-skx");
    for (attributes, filter1) in [
        ("", 0x3b),
        (":loc", 0x3a),
        (":loc=0", 0x39),
        (":lmem", 0x1b),
        (":isoc", 0x8000_003b),
        (":OPC0_DRD", 0x40433),
        (":OPC0_DRD:rem", 0x40431),
        (":OPC0_DRD:loc=0:rem=0:lmem=0:rmem=0", 0x40433),
    ] {
        let encoding = pfm.encode(format!("UNC_C_TOR_INSERTS:IRQ{attributes}")).unwrap();
        assert_eq!(encoding.attr().config1, filter1 << 32, "{attributes}");
        assert_eq!(pfm.encode(encoding.to_string()).unwrap().attr(), encoding.attr(), "{attributes}");
    }
    assert_eq!(raw(&pfm, "UNC_C_TOR_INSERTS:IRQ:OPC0_DRD"), [0x135, 0, 0x40400]);
    assert_eq!(words(&pfm, "UNC_CHA_TOR_INSERTS.IA_MISS_DRD"), words(&pfm, "UNC_C_TOR_INSERTS:IA_MISS:IRQ:OPC0_DRD"));
}

#[test]
fn what_linux_would_miscount_is_refused_with_the_reason_and_still_encodes_raw() {
    for (name, text, reason) in [
        ("intel-snbep", "UNC_P_CORE0_TRANSITION_CYCLES", "bit 21"),
        ("intel-ivbep", "UNC_P_PKG_C_EXIT_LATENCY_SEL", "bit 21"),
        ("intel-skx", "UNC_UPI_RXL_BASIC_HDR_MATCH:NCB_OPC_NCWR", "never writes"),
        ("intel-skx", "UNC_UPI_RXL_BASIC_HDR_MATCH:NCB:dnid=1", "never writes"),
        ("intel-skx", "UNC_UPI_RxL_BASIC_HDR_MATCH.NCB_OPC", "never writes"),
        ("intel-hswep", "UNC_C_TOR_INSERTS:WB:OPC_DRD", "drops this filter"),
        ("intel-hswep", "UNC_C_TOR_INSERTS:ALL:isoc", "drops this filter"),
        ("intel-snbep", "UNC_C_TOR_OCCUPANCY:EVICTION:OPC_DRD", "drops this filter"),
        ("intel-spr", "UNC_M_RDB_FULL:RDB_8_ELEM", "no such umask"),
    ] {
        let pfm = host(name);
        assert_eq!(refusal(&pfm, text), ErrorKind::NotSupported, "{text}");
        assert!(pfm.encode(text).unwrap_err().to_string().contains(reason), "{text}");
        assert!(pfm.encode_raw(text, Levels::default()).is_ok(), "{text}");
    }
    for text in ["uncore_pcu/UNC_P_CORE0_TRANSITION_CYCLES/", "UNC_P_CORE0_TRANSITION_CYCLES/edge=1/"] {
        assert_eq!(refusal(&host("intel-snbep"), text), ErrorKind::NotSupported, "{text}");
    }
}

#[test]
fn the_clock_is_counted_on_the_box_that_has_a_fixed_counter() {
    for (model, devices, elsewhere) in [
        (0x2a, ["uncore_cbox_0", "uncore_arb"], "snb_unc_arb"),
        (0x3a, ["uncore_cbox_0", "uncore_arb"], "ivb_unc_arb"),
        (0xcc, ["uncore_cncu_0", "uncore_santa_0"], "ptl_unc_santa0"),
    ] {
        let pfm = host_with_devices(x86(INTEL, 6, model, 0), &devices);
        let prefixed = format!("{elsewhere}::UNC_CLOCK.SOCKET");
        for text in ["UNC_CLOCK.SOCKET", &prefixed] {
            assert_eq!(words(&pfm, text), (FIRST_TYPE, [0xff, 0, 0, 0]), "{text}");
        }
        let counters = pfm.event_list("UNC_CLOCK.SOCKET", Levels::default()).unwrap();
        assert_eq!(counters.iter().map(|counter| counter.encoding.attr().type_).collect::<Vec<_>>(), [FIRST_TYPE]);

        let pfm = host_with_devices(x86(INTEL, 6, model, 0), &devices[1..]);
        assert_eq!(refusal(&pfm, &prefixed), ErrorKind::NotSupported);
    }
}
