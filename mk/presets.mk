# make test-presets: an installed PAPI (Debian's papi-tools) must take every preset that `pfm papi-presets` prints.

PRESET_HOSTS := amd-zen2-rome amd-zen3-milan amd-zen4-7940hx amd-zen5-turin amd-zen6 \
	intel-skx intel-icx intel-spr intel-gnr intel-adl intel-mtl intel-lnl intel-ptl intel-srf intel-cwf \
	arm-neoverse-n1 arm-neoverse-v2 riscv-sifive-p550 riscv-thead-c910
FEWEST_PRESETS := 20

.PHONY: test-presets $(PRESET_HOSTS:%=test-presets-%)

test-presets: $(PRESET_HOSTS:%=test-presets-%)

$(PRESET_HOSTS:%=test-presets-%): test-presets-%: all
	@mkdir -p $(BUILD)/presets
	@export LIBPFM_HOST=compat-tests/hosts/$*.json PAPI_CSV_EVENT_FILE=$(BUILD)/presets/$*.csv LD_LIBRARY_PATH=$(BUILD)/lib; \
	$(COMMAND) papi-presets > $$PAPI_CSV_EVENT_FILE || exit; \
	written=$$(grep -c '^PRESET,' $$PAPI_CSV_EVENT_FILE); \
	taken=$$(papi_avail | grep -c '^PAPI_[A-Z0-9_]* *0x[0-9a-f]* *Yes'); \
	echo "$*: PAPI has $$taken of $$written presets"; \
	[ $$taken -eq $$written ] && [ $$taken -ge $(FEWEST_PRESETS) ]
