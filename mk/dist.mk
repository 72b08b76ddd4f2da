# make dist: a source tarball with every crate inside, which builds with no network.
# make deb, make rpm: source and binary packages from that tarball, which take libpfm4's place. All go to build/dist.
# make test-packages tries them in a private copy of this system. It needs root.

DIST := $(BUILD)/dist
SOURCE := libpfm-rs-$(VERSION)
TARBALL := $(DIST)/$(SOURCE).tar.gz
# The packager's own revision of a version.
RELEASE ?= 1
# The packages run `make test` only if this is set.
CHECK ?=
NOTICES := $(BUILD)/packaging/THIRD-PARTY
DEB_WORK := $(BUILD)/packaging/deb
RPM_WORK := $(abspath $(BUILD))/packaging/rpm

# A package's build is a make of its own. Of our variables it takes only these.
APART = env -u MAKEFLAGS -u MAKELEVEL -u BUILD -u CARGO_TARGET_DIR -u PREFIX -u LIBDIR -u DESTDIR -u LIBPFM_EXTRA_TABLES \
	PROFILE='$(PROFILE)' TESTFLAGS='$(TESTFLAGS)' VENDOR_TEXT='$(abspath $(VENDOR_TEXT))'
MAINTAINER = $(if $(DEBEMAIL),s|The libpfm-rs authors <[^>]*>|$(or $(DEBFULLNAME),The libpfm-rs authors) <$(DEBEMAIL)>|)

.PHONY: dist deb rpm notices test-packages

dist: $(TARBALL)

$(TARBALL): FORCE
	CARGO='$(CARGO)' packaging/make-tarball.sh $(SOURCE) $@

# The profile own-rust leaves Rust out of the build's dependencies, so that rustup's will do.
deb: $(TARBALL)
	rm -rf $(DEB_WORK) $(DIST)/libpfm-rs*_*
	install -D -m 644 $< $(DEB_WORK)/libpfm-rs_$(VERSION).orig.tar.gz
	tar -xf $< -C $(DEB_WORK)
	cd $(DEB_WORK)/$(SOURCE) && cp -r packaging/debian . && \
		sed -i -e '1s/-1)/-$(RELEASE))/' -e '$(MAINTAINER)' debian/changelog debian/control && \
		$(APART) DEB_BUILD_OPTIONS="$(if $(CHECK),,nocheck )noautodbgsym $$DEB_BUILD_OPTIONS" \
		dpkg-buildpackage --no-sign --build-profiles=pkg.libpfm-rs.own-rust
	mv $(DEB_WORK)/libpfm-rs*_* $(DIST)

# The source package goes in a folder of its own, so that `*.rpm` names what can be installed.
rpm: $(TARBALL)
	rm -rf $(RPM_WORK) $(DIST)/libpfm-rs-*.rpm
	$(APART) rpmbuild -ta $< --nodeps --dbpath '$(RPM_WORK)/database' $(if $(CHECK),,--nocheck) \
		--define '_topdir $(RPM_WORK)' --define '_srcrpmdir $(abspath $(DIST))/source' \
		--define 'pfm_release $(RELEASE)' --define 'debug_package %{nil}'
	mv $(RPM_WORK)/RPMS/*/*.rpm $(DIST)

# The licences that a binary package must carry.
notices: $(NOTICES)

$(NOTICES): packaging/third-party.sh Cargo.lock
	@mkdir -p $(@D)
	CARGO='$(CARGO)' $< >$@

# The packages build with the network cut off, and Debian's runs the tests there.
test-packages: all $(TARBALL) $(DEBIAN_LIBPFM4)
	unshare --net $(MAKE) --assume-old=$(TARBALL) deb PROFILE=$(PACKAGE_TEST_PROFILE) CHECK=yes TESTFLAGS='$(WITHOUT_SWEEPS)'
	unshare --net $(MAKE) --assume-old=$(TARBALL) rpm PROFILE=$(PACKAGE_TEST_PROFILE)
	lintian --allow-root --fail-on error $(DIST)/*.changes
	for test in install cmake deb rpm; do BUILD='$(BUILD)' packaging/tests/$$test.sh || exit; done

# Each optimised build takes four minutes on two cores.
PACKAGE_TEST_PROFILE ?= dev
