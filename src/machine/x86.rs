//! Identifies an x86 processor by CPUID.

use libpfm_tables::Fact;
use raw_cpuid::{CpuId, CpuIdResult};

use super::processor::Processor;
use crate::host::Host;

/// Returns leaf 0xA.
pub(super) fn identify(host: &Host, processor: &mut Processor) -> [u32; 4] {
    // In a guest each CPUID is a trap, so each leaf that is needed is asked for once, and no other.
    let leaves = [host.cpuid(0, 0), host.cpuid(1, 0)];
    let cpuid = CpuId::with_cpuid_reader(|leaf: u32, _| {
        let [eax, ebx, ecx, edx] = leaves.get(leaf as usize).copied().unwrap_or_default();
        // raw-cpuid reads the vendor from the registers' memory, and a big-endian machine may load an x86 snapshot.
        let [ebx, ecx, edx] = [ebx, ecx, edx].map(|register| if leaf == 0 { register.to_le() } else { register });
        CpuIdResult { eax, ebx, ecx, edx }
    });
    let (Some(vendor), Some(info)) = (cpuid.get_vendor_info(), cpuid.get_feature_info()) else { return [0; 4] };
    let is_intel = vendor.as_str() == "GenuineIntel";
    let base = info.base_family_id();
    let family = u64::from(base) + if base == 15 { info.extended_family_id().into() } else { 0 };
    let has_extended_model = base == 15 || (base >= 6 && vendor.as_str() != "AuthenticAMD");
    let model = info.base_model_id() | if has_extended_model { info.extended_model_id() << 4 } else { 0 };
    let leaf = if is_intel && leaves[0][0] >= 0xa { host.cpuid(0xa, 0) } else { [0; 4] };
    processor.set_text(Fact::Vendor, Some(vendor.as_str()));
    processor.set_number(Fact::Family, Some(family));
    processor.set_number(Fact::Model, Some(model.into()));
    processor.set_number(Fact::Stepping, Some(info.stepping_id().into()));
    processor.set_number(Fact::Perfmon, Some((leaf[0] & 0xff).into()));
    leaf
}

pub(super) fn is_hybrid(host: &Host) -> bool {
    host.cpuid(0, 0)[0] >= 7 && host.cpuid(7, 0)[3] >> 15 & 1 == 1
}
