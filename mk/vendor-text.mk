# make VENDOR_TEXT="DIR...": builds in the vendors' own descriptions, from the checkouts that `pfm import` takes.
# Their text is not ours to distribute, so it goes no further than the build folder.

ifneq ($(strip $(VENDOR_TEXT)),)

VENDOR_TABLES := $(abspath $(BUILD))/vendor-text
export LIBPFM_EXTRA_TABLES := $(VENDOR_TABLES)

.PHONY: vendor-text

$(SHARED) $(COMMAND): vendor-text

# The importer is a quick build without the text. An unchanged result keeps its time stamps, so Cargo has nothing to do.
vendor-text:
	rm -rf '$(VENDOR_TABLES).new'
	LIBPFM_EXTRA_TABLES= $(CARGO) run --locked --quiet --manifest-path cli/Cargo.toml --target-dir $(CARGO_TARGET_DIR)/importer $(CARGOFLAGS) \
		-- import --descriptions '$(VENDOR_TABLES).new' $(VENDOR_TEXT) >/dev/null
	@diff -r '$(VENDOR_TABLES).new' '$(VENDOR_TABLES)' >/dev/null 2>&1 || \
		{ rm -rf '$(VENDOR_TABLES)' && mv '$(VENDOR_TABLES).new' '$(VENDOR_TABLES)'; }
	@rm -rf '$(VENDOR_TABLES).new'

endif
