# Empty stand-ins for a Fedora system: its libpfm packages, a program that needs them, and all that lies below.

Name:    libpfm
Version: 4.13.0
Release: 8
Summary: Stand-in
License: MIT
Provides: libpfm.so.4%{soname_suffix}
%description
%files

%package devel
Summary:  Stand-in
Requires: libpfm%{?_isa} = %{version}-%{release}
%description devel
%files devel

%package static
Summary:  Stand-in
Requires: libpfm%{?_isa} = %{version}-%{release}
%description static
%files static

%package -n client
Summary:  Stand-in
Requires: libpfm.so.4%{soname_suffix}, libpfm >= 4.13.0-1, libpfm-devel%{?_isa} >= 4.13.0, libpfm-static
%description -n client
%files -n client

%package -n base
Summary:  Stand-in
Provides: %{base}
%description -n base
%files -n base
