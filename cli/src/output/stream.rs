//! The system calls on an open descriptor. `std`'s standard streams would take a write to a closed one for a success.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, RawFd};

pub const STDOUT: BorrowedFd = standard(libc::STDOUT_FILENO);
pub const STDERR: BorrowedFd = standard(libc::STDERR_FILENO);

const fn standard(number: RawFd) -> BorrowedFd<'static> {
    // SAFETY: the standard descriptors are open from before `main`, and nothing closes them.
    unsafe { BorrowedFd::borrow_raw(number) }
}

/// Fails as a write would, unless the descriptor is open for writing.
pub fn check_writable(number: RawFd) -> io::Result<()> {
    // SAFETY: the request takes no pointer, and fails for a number that is not open.
    let flags = unsafe { libc::fcntl(number, libc::F_GETFL) };
    let is_writable = flags >= 0 && flags & (libc::O_WRONLY | libc::O_RDWR) != 0;
    if is_writable { Ok(()) } else { Err(io::Error::from_raw_os_error(libc::EBADF)) }
}

/// The copy shares the offset, so later writers go on where it stopped. Opening the file again would not.
pub fn duplicate(number: RawFd) -> io::Result<File> {
    // SAFETY: the request takes no pointer. Its result is a new descriptor, which nothing else owns.
    unsafe {
        let copy = libc::fcntl(number, libc::F_DUPFD_CLOEXEC, 0);
        if copy < 0 { Err(io::Error::last_os_error()) } else { Ok(File::from_raw_fd(copy)) }
    }
}

pub fn write_all(stream: BorrowedFd, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        // SAFETY: the pointer and the length are those of one slice.
        let written = unsafe { libc::write(stream.as_raw_fd(), bytes.as_ptr().cast(), bytes.len()) };
        match usize::try_from(written).map_err(|_| io::Error::last_os_error()) {
            Ok(0) => return Err(ErrorKind::WriteZero.into()),
            Ok(written) => bytes = &bytes[written..],
            // Whoever shares the stream may have made it non-blocking.
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => await_room(stream),
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

fn await_room(stream: BorrowedFd) {
    let mut request = libc::pollfd { fd: stream.as_raw_fd(), events: libc::POLLOUT, revents: 0 };
    // SAFETY: the call gets one whole `pollfd`.
    unsafe { libc::poll(&raw mut request, 1, -1) };
}

pub fn terminal_width(stream: BorrowedFd) -> Option<usize> {
    let mut size = libc::winsize { ws_row: 0, ws_col: 0, ws_xpixel: 0, ws_ypixel: 0 };
    // SAFETY: TIOCGWINSZ writes one `winsize`, or fails if this is no terminal.
    let status = unsafe { libc::ioctl(stream.as_raw_fd(), libc::TIOCGWINSZ, &raw mut size) };
    (status == 0 && size.ws_col != 0).then_some(size.ws_col.into())
}
