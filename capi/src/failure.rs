//! Why a call failed: the code that it returns, and what `pfm_last_error` will need.

use crate::abi::constants::{PFM_ERR_INVAL, PFM_ERR_NOINIT, PFM_ERR_NOMEM, PFM_ERR_NOTSUPP, pfm_err_t};
use crate::last_error;

pub type Outcome<T> = Result<T, Failure>;

/// A failure whose reason has been noted for the calling thread.
#[derive(Debug)]
pub struct Failure(pub pfm_err_t);

impl Failure {
    #[cold]
    pub fn new(code: pfm_err_t, reason: &str) -> Self {
        last_error::note_sentence(reason);
        Self(code)
    }

    pub fn invalid(reason: &str) -> Self {
        Self::new(PFM_ERR_INVAL, reason)
    }

    pub fn not_initialised() -> Self {
        Self::new(PFM_ERR_NOINIT, "the library is not initialised: call pfm_initialize first")
    }

    pub fn out_of_memory() -> Self {
        Self::new(PFM_ERR_NOMEM, "out of memory")
    }

    pub fn panic() -> Self {
        Self::new(PFM_ERR_NOTSUPP, "an internal error of the library; please report it")
    }
}

impl From<libpfm::Error> for Failure {
    #[cold]
    fn from(error: libpfm::Error) -> Self {
        let code = error.kind().code();
        last_error::note_error(error);
        Self(code)
    }
}

impl From<libpfm_count::Error> for Failure {
    #[cold]
    fn from(error: libpfm_count::Error) -> Self {
        Self::new(error.kind().code(), &error.to_string())
    }
}
