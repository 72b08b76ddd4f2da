"""Spack's recipe. It builds from the tarball of `make dist`, which must lie in the current folder or in a mirror."""

import os

from spack.package import MakefilePackage, depends_on, requires, version


class LibpfmRs(MakefilePackage):
    """Turns names of hardware events into what Linux counts, with the interface and the soname of libpfm4."""

    url = f"file://{os.getcwd()}/libpfm-rs-0.1.0.tar.gz"
    manual_download = True

    version("0.1.0")

    requires("platform=linux")
    depends_on("c", type="build")
    depends_on("rust@1.88:", type="build")
    depends_on("binutils", type="build")

    @property
    def build_targets(self) -> list[str]:
        """Every crate is in the tarball."""
        return ["all", "CARGOFLAGS=--offline"]

    @property
    def install_targets(self) -> list[str]:
        """The library, the headers, the command and the manual."""
        return ["install", "CARGOFLAGS=--offline", f"PREFIX={self.prefix}"]
