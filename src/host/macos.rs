//! What the running macOS tells of its processor: three sysctls, which a snapshot keeps as files.

use sysctl::{Ctl, CtlValue, Sysctl};

use super::files::SYSCTLS;

pub(super) fn file(path: &str) -> Option<String> {
    let name = SYSCTLS.into_iter().find(|known| *known == path)?.rsplit('/').next()?;
    let number = match Ctl::new(name).ok()?.value().ok()? {
        // The kernel declares them signed, and half of the families have the top bit.
        CtlValue::Int(number) => number.cast_unsigned(),
        CtlValue::Uint(number) => number,
        _ => return None,
    };
    Some(format!("{number:#x}"))
}
