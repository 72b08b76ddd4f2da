# make test-presets: with the file of `pfm papi-presets`, an installed PAPI (Debian's papi-tools) must keep each of its
# presets and gain each of ours.

PRESET_HOSTS := amd-zen1-naples amd-zen2-rome amd-zen3-milan amd-zen4-7940hx amd-zen5-turin amd-zen6 \
	intel-bdx intel-skx intel-icx intel-spr intel-gnr intel-adl intel-mtl intel-lnl intel-ptl intel-srf intel-cwf \
	arm-a64fx arm-biglittle-rk3588 arm-neoverse-n1 arm-neoverse-v2 ibm-power9 riscv-sifive-p550 riscv-thead-c910

.PHONY: test-presets

test-presets: all $(BUILD)/clients/record-opens.so
	BUILD='$(BUILD)' compat-tests/clients/presets.sh $(PRESET_HOSTS)
