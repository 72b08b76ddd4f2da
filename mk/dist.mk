# make deb, make rpm: packages that take libpfm4's place, in build/dist. They hold what `make install` installs.
# make test-packages tries them in a private copy of this system. It needs root.

DIST := $(BUILD)/dist
# The packager's own revision of a version.
RELEASE ?= 1
NOTICES := $(BUILD)/packaging/THIRD-PARTY
PACKAGE_ENV = VERSION='$(VERSION)' RELEASE='$(RELEASE)' LIBPFM_VERSION='$(LIBPFM_VERSION)' NOTICES='$(abspath $(NOTICES))'

# $(call stage,FORMAT,VARIABLES) installs what is built into an empty folder.
stage = rm -rf $(BUILD)/packaging/$1 && $(MAKE) --no-print-directory --silent --assume-old=all install \
	DESTDIR='$(abspath $(BUILD))/packaging/$1/stage' PREFIX=/usr $2

.PHONY: deb rpm test-packages

deb: all $(NOTICES)
	$(call stage,deb,LIBDIR="/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH)" ZSHDIR=/usr/share/zsh/vendor-completions)
	$(PACKAGE_ENV) packaging/build-deb.sh $(BUILD)/packaging/deb $(DIST)

rpm: all $(NOTICES)
	$(call stage,rpm,LIBDIR="$$(rpm --eval '%{_libdir}')")
	$(PACKAGE_ENV) packaging/build-rpm.sh $(BUILD)/packaging/rpm $(DIST)

$(NOTICES): packaging/third-party.sh Cargo.lock
	@mkdir -p $(@D)
	CARGO='$(CARGO)' $< >$@

test-packages: deb rpm $(DEBIAN_LIBPFM4)
	BUILD='$(BUILD)' packaging/tests/install.sh
	BUILD='$(BUILD)' packaging/tests/deb.sh
	BUILD='$(BUILD)' packaging/tests/rpm.sh
