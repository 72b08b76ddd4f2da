# Cargo compiles. This file gives its output the names and shapes that C programs expect, and installs them.
#
#   make              build/lib/libpfm.so.4, build/lib/libpfm.a and build/bin/pfm
#   make run          count page faults, or EVENT, with a short C program
#   make test         every test that needs only Rust, cc and make
#   make lint         formatting and Clippy
#   make install      honours PREFIX, LIBDIR and DESTDIR; so does uninstall
#
# PROFILE=dev builds quickly, without optimising. To cross-compile, set TARGET to Rust's name for the
# target and CROSS_COMPILE to the C tools' prefix (aarch64-linux-gnu-). mk/*.mk add the packages and the heavier checks.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
PKGCONFIGDIR ?= $(LIBDIR)/pkgconfig
CMAKEDIR ?= $(LIBDIR)/cmake/libpfm

BUILD ?= build
PROFILE ?= release
CARGO ?= cargo
CARGOFLAGS ?=
CARGO_TARGET_DIR ?= target
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Werror

ifneq ($(CROSS_COMPILE),)
CC := $(CROSS_COMPILE)gcc
AR := $(CROSS_COMPILE)ar
CARGO_LINKER := --config 'target.$(TARGET).linker="$(CC)"'
endif
# RUSTFLAGS replaces the flags of .cargo/config.toml.
MANGLING := -Csymbol-mangling-version=v0
ifdef RUSTFLAGS
override RUSTFLAGS := $(strip $(filter-out $(MANGLING),$(RUSTFLAGS)) $(MANGLING))
export RUSTFLAGS
endif
OBJCOPY ?= $(CROSS_COMPILE)objcopy
NM ?= $(CROSS_COMPILE)nm

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
# What pkg-config reports: the libpfm4 release that this library stands in for.
LIBPFM_VERSION := 4.13.0
HEADERS := $(wildcard include/perfmon/*.h)
SHARED := $(BUILD)/lib/libpfm.so.4
STATIC := $(BUILD)/lib/libpfm.a
COMMAND := $(BUILD)/bin/pfm

CARGO_OUT := $(CARGO_TARGET_DIR)/$(if $(TARGET),$(TARGET)/)$(if $(filter dev,$(PROFILE)),debug,$(PROFILE))
# Both packages are always named, so that what they share has the same features and is compiled once.
CARGO_BUILD = $(CARGO) build --locked -p libpfm-capi -p libpfm-cli --profile $(PROFILE) --target-dir $(CARGO_TARGET_DIR) \
	$(if $(TARGET),--target $(TARGET)) $(CARGO_LINKER) $(CARGOFLAGS)
# The tests in compat-tests/ take the library from here. compat-tests/README.md has their other variables.
CARGO_TEST = PFM_TEST_BUILD='$(abspath $(BUILD))' $(if $(filter dev,$(PROFILE)),PFM_TEST_UNOPTIMISED=1) $(CARGO) test --locked
# TESTFLAGS go to each test program. These leave out the slowest sweeps, for a run that repeats `make test` somewhere else.
WITHOUT_SWEEPS := --exact $(addprefix --skip ,memory every_host plan \
	built_in::every_metric_passes_the_check_and_is_planned \
	every_name::no_name_is_refused_or_miscounts_without_a_stated_reason \
	examples::the_built_in_metrics_of_every_host_are_planned \
	presets::papis_file_gives_the_same_numbers \
	properties::a_small_plan_has_as_few_runs_as_a_search_of_every_plan_finds \
	properties::every_plan_passes_the_check_and_keeps_groups_and_metrics_whole)

.PHONY: all lib run test test-live test-valgrind test-start-up test-toolchains lint headers docs present-pmus install uninstall clean FORCE
.DELETE_ON_ERROR:

all: lib $(COMMAND)
# Optimising each keeps one core busy for minutes, so they are built side by side.
all: BESIDE_THE_LIBRARY := --bins

lib: $(SHARED) $(BUILD)/lib/libpfm.so $(STATIC)

# Cargo knows what is out of date, so it always runs. An unchanged result keeps its time stamp.
$(SHARED): FORCE
	$(CARGO_BUILD) --lib $(BESIDE_THE_LIBRARY)
	@cmp -s $(CARGO_OUT)/libpfm.so $@ || install -D $(CARGO_OUT)/libpfm.so $@

$(COMMAND): FORCE
	$(CARGO_BUILD) --bins
	@cmp -s $(CARGO_OUT)/pfm $@ || install -D $(CARGO_OUT)/pfm $@

$(BUILD)/lib/libpfm.so: | $(SHARED)
	ln -sf libpfm.so.4 $@

# Cargo's archive has hundreds of members, which PAPI unpacks, and its copy of Rust's runtime clashes with
# any other Rust library's. One object with only pfm_* global has neither problem.
# capi/src/unload.rs says why two sections are renamed.
$(STATIC): $(SHARED)
	@mkdir -p $(BUILD)/obj
	$(CC) -r -nostdlib -Wl,--force-group-allocation,--gc-sections -o $(BUILD)/obj/libpfm.o \
		$(if $(filter dev,$(PROFILE)),-T mk/merge_sections.ld) \
		$$($(NM) -D --defined-only $(SHARED) | sed -n 's/.* \(pfm_.*\)/-u \1/p') $(CARGO_OUT)/libpfm.a $(UNWINDER)
	$(OBJCOPY) --wildcard --keep-global-symbol 'pfm_*' -R .llvmbc -R .llvmcmd \
		--rename-section .pfm_unload_first=.fini_array --rename-section .pfm_unload_last=.fini_array.00101 $(BUILD)/obj/libpfm.o
	rm -f $@
	$(AR) rcsD $@ $(BUILD)/obj/libpfm.o

$(BUILD)/examples/%: examples/%.c $(HEADERS) $(SHARED) | $(BUILD)/lib/libpfm.so
	@mkdir -p $(@D)
	$(CC) $(WARNINGS) $(CFLAGS) -Iinclude -o $@ $< -L$(BUILD)/lib -lpfm -Wl,-rpath,'$$ORIGIN/../lib'

run: $(BUILD)/examples/count
	@$< $(EVENT)

test: all
	$(CARGO_TEST) --workspace -- $(TESTFLAGS)

# What only root can count: the kernel, whole CPUs, and tracepoints from a tracefs in a mount namespace of its own.
test-live: all
	$(CARGO_TEST) -p libpfm-compat-tests --test programs -- --ignored live
	PFM_TEST_MUST_COUNT=all $(CARGO_TEST) --workspace --test command --test counting

test-valgrind: lib
	$(CARGO_TEST) -p libpfm-compat-tests --test programs -- --ignored valgrind

# That capi/start_up.ld still finds the code of the start. Needs valgrind, and an optimised build.
test-start-up: lib
	$(CARGO_TEST) -p libpfm-compat-tests --test start_up -- --ignored --nocapture

# Needs g++, pkg-config and libpfm4's development package.
test-toolchains: all
	$(CARGO_TEST) -p libpfm-compat-tests --test headers --test installed -- --ignored

lint::
	$(CARGO) fmt --all --check
	$(CARGO) clippy --locked --workspace --all-targets -- -D warnings
	$(CARGO) clippy --locked --no-default-features -- -D warnings

# Regenerates the headers that cbindgen makes from capi/.
headers:
	PFM_UPDATE_HEADERS=1 $(CARGO) test --locked -p libpfm-capi --test headers

# Regenerates docs/pmus.md and the table in docs/metrics.md from tables/.
docs:
	PFM_UPDATE_DOCS=1 $(CARGO) test --locked --test pmu_page --test metrics_page

# Regenerates compat-tests/present-pmus.txt from what the library detects.
present-pmus: lib
	PFM_UPDATE_PMUS=1 $(CARGO_TEST) -p libpfm-compat-tests --test present_pmus

# $(call fill_in,TEMPLATE,FILE,LIBDIR,INCLUDEDIR) installs a template with its values.
fill_in = sed -e 's|@PREFIX@|$(PREFIX)|' -e 's|@LIBDIR@|$3|' -e 's|@INCLUDEDIR@|$4|' -e 's|@VERSION@|$(VERSION)|' \
	-e 's|@LIBPFM_VERSION@|$(LIBPFM_VERSION)|' $1 | install -D -m 644 /dev/stdin '$(DESTDIR)$2'
from_cmakedir = $(shell realpath -ms --relative-to='$(CMAKEDIR)' '$1')

# Under sudo there is often no Cargo: what `make` built is then installed as it is.
install:: $(if $(shell command -v $(CARGO)),all)
	install -D -m 755 $(SHARED) '$(DESTDIR)$(LIBDIR)/libpfm.so.$(LIBPFM_VERSION)'
	ln -sf libpfm.so.$(LIBPFM_VERSION) '$(DESTDIR)$(LIBDIR)/libpfm.so.4'
	install -D -m 644 -t '$(DESTDIR)$(LIBDIR)' $(STATIC)
	ln -sf libpfm.so.4 '$(DESTDIR)$(LIBDIR)/libpfm.so'
	install -D -m 644 -t '$(DESTDIR)$(INCLUDEDIR)/perfmon' $(HEADERS)
	$(call fill_in,pkgconfig/libpfm.pc.in,$(PKGCONFIGDIR)/libpfm.pc,$(LIBDIR),$(INCLUDEDIR))
	$(call fill_in,cmake/libpfmConfig.cmake.in,$(CMAKEDIR)/libpfmConfig.cmake,$(call from_cmakedir,$(LIBDIR)),$(call from_cmakedir,$(INCLUDEDIR)))
	$(call fill_in,cmake/libpfmConfigVersion.cmake.in,$(CMAKEDIR)/libpfmConfigVersion.cmake)
	install -D -m 755 -t '$(DESTDIR)$(BINDIR)' $(COMMAND)

uninstall::
	rm -f $(foreach file,libpfm.so.$(LIBPFM_VERSION) libpfm.so.4 libpfm.so libpfm.a,'$(DESTDIR)$(LIBDIR)/$(file)') \
		$(foreach file,$(notdir $(HEADERS)),'$(DESTDIR)$(INCLUDEDIR)/perfmon/$(file)') \
		'$(DESTDIR)$(PKGCONFIGDIR)/libpfm.pc' '$(DESTDIR)$(BINDIR)/pfm' \
		'$(DESTDIR)$(CMAKEDIR)'/libpfmConfig.cmake '$(DESTDIR)$(CMAKEDIR)'/libpfmConfigVersion.cmake
	[ ! -d '$(DESTDIR)$(CMAKEDIR)' ] || rmdir --ignore-fail-on-non-empty '$(DESTDIR)$(CMAKEDIR)'
	[ ! -d '$(DESTDIR)$(INCLUDEDIR)/perfmon' ] || rmdir --ignore-fail-on-non-empty '$(DESTDIR)$(INCLUDEDIR)/perfmon'

clean::
	rm -rf $(BUILD)
	$(CARGO) clean --target-dir $(CARGO_TARGET_DIR)

include $(wildcard mk/*.mk)
