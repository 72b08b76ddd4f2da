# Builds from the tarball of `make dist`, as in `rpmbuild -ta libpfm-rs-*.tar.gz`.

%global pfm_provides 4.13.0
%global pfm_docdir %{_datadir}/doc/libpfm-rs
%global _build_id_links none
# The pages are compressed below: rpm's own script fails where /bin/sh is dash.
%global __brp_compress %{nil}
# Nothing may come from the builder's own cache of crates.
%global pfm_make CARGO_HOME="$PWD/cargo-home" CARGO_NET_OFFLINE=true make

Name:      libpfm-rs
Version:   0.1.0
Release:   %{?pfm_release}%{!?pfm_release:1}%{?dist}
Summary:   Library that encodes performance events, in place of libpfm
License:   MIT
Source0:   %{name}-%{version}.tar.gz
BuildRequires: cargo >= 1.88, rust >= 1.88, binutils, gcc, make
Provides:  libpfm = %{pfm_provides}
Provides:  libpfm%{?_isa} = %{pfm_provides}
Conflicts: libpfm
Obsoletes: libpfm <= %{pfm_provides}

%description
Turns the name of a hardware event into the perf_event_attr that Linux counts.
It has libpfm4's interface and soname, so PAPI, perf and other programs run on
it unchanged, and adds newer processors, RISC-V, the vendors' event names and
perf's event syntax.

%package devel
Summary:   Development files for libpfm-rs, in place of libpfm-devel and libpfm-static
Requires:  libpfm-rs%{?_isa} = %{version}-%{release}
Provides:  libpfm-devel = %{pfm_provides}
Provides:  libpfm-devel%{?_isa} = %{pfm_provides}
Provides:  libpfm-static = %{pfm_provides}
Provides:  libpfm-static%{?_isa} = %{pfm_provides}
Conflicts: libpfm-devel
Conflicts: libpfm-static
Obsoletes: libpfm-devel <= %{pfm_provides}
Obsoletes: libpfm-static <= %{pfm_provides}

%description devel
The headers, static library, files for pkg-config and CMake, manual pages and
examples of the library that turns names of hardware events into what Linux counts.

%package tools
Summary:   Command to list, encode, decode and count performance events

%description tools
The pfm command searches a machine's hardware events, shows their encodings,
counts them and explains why one does not open. It contains its own copy of the
event tables, so it can be installed beside libpfm.

%prep
%setup -q

%build
%{pfm_make} all notices

%install
%{pfm_make} install DESTDIR='%{buildroot}' PREFIX=%{_prefix} LIBDIR=%{_libdir}
gzip -9n '%{buildroot}'%{_mandir}/man?/*
for package in libpfm-rs libpfm-rs-tools; do
	install -D -m 644 -t '%{buildroot}'%{_datadir}/licenses/$package LICENSE build/packaging/THIRD-PARTY
done
rm '%{buildroot}'%{pfm_docdir}/LICENSE

%check
%{pfm_make} test

%files
%{_libdir}/libpfm.so.4*
%license %{_datadir}/licenses/libpfm-rs
%doc %{pfm_docdir}
%exclude %{pfm_docdir}/examples

%files devel
%{_includedir}/perfmon
%{_libdir}/libpfm.so
%{_libdir}/libpfm.a
%{_libdir}/cmake/libpfm
%{_libdir}/pkgconfig/libpfm.pc
%{_mandir}/man3/*
%doc %{pfm_docdir}/examples

%files tools
%{_bindir}/pfm
%{_mandir}/man1/*
%{_datadir}/bash-completion/completions/pfm
%{_datadir}/fish/vendor_completions.d/pfm.fish
%{_datadir}/zsh/site-functions/_pfm
%license %{_datadir}/licenses/libpfm-rs-tools
