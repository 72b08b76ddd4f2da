//! `pfm snapshot`.

use crate::Result;
use crate::host::HostArg;
use crate::output::Page;

/// Print this machine as a file that --host and LIBPFM_HOST read back
///
/// It holds the processor's model and topology and the kernel's events, and no
/// host name, serial number or user.
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Args {
    #[command(flatten)]
    host: HostArg,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let mut page = Page::for_stdout();
        page.json_text(&self.host.detect()?.host().try_to_snapshot()?);
        page.print()
    }
}
