# Packages files that are built already. build-rpm.sh defines stage, notices and the pfm_* macros.

# The files are stripped below. There are no sources here from which to make a debug package.
%global debug_package %{nil}
%global _build_id_links none
# The pages are compressed below too: rpm's own script fails where /bin/sh is dash.
%global __brp_compress %{nil}
%global pfm_docdir %{_datadir}/doc/libpfm-rs

Name:      libpfm-rs
Version:   %{pfm_version}
Release:   %{pfm_release}%{?dist}
Summary:   Library that encodes performance events, in place of libpfm
License:   MIT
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
The headers, static library, pkg-config file, manual pages and examples of the
library that turns names of hardware events into what Linux counts.

%package tools
Summary:   Command to list, encode, decode and count performance events

%description tools
The pfm command searches a machine's hardware events, shows their encodings,
counts them and explains why one does not open. It contains its own copy of the
event tables, so it can be installed beside libpfm.

%install
cp -a '%{stage}/.' '%{buildroot}'
cd '%{buildroot}'
strip --strip-unneeded .%{_libdir}/libpfm.so.4.* .%{_bindir}/pfm
gzip -9n .%{_mandir}/man?/*
for package in libpfm-rs libpfm-rs-tools; do
	install -D -m 644 -t .%{_datadir}/licenses/$package .%{pfm_docdir}/LICENSE '%{notices}'
done
rm .%{pfm_docdir}/LICENSE

%files
%{_libdir}/libpfm.so.4*
%license %{_datadir}/licenses/libpfm-rs
%doc %{pfm_docdir}
%exclude %{pfm_docdir}/examples

%files devel
%{_includedir}/perfmon
%{_libdir}/libpfm.so
%{_libdir}/libpfm.a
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
