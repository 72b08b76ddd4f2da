# make bench: times our library beside libpfm4, PAPI and perf. docs/performance.md says what it needs.

PEER ?= /usr/lib/$(shell $(CC) -print-multiarch)/libpfm.so.4
BENCHMARKS := $(addprefix $(BUILD)/bench/,compare scaling $(if $(filter x86_64,$(shell uname -m)),intel_cpuid.so))

.PHONY: bench

bench: all $(BENCHMARKS)
	bench/run $(BUILD)/bench $(PEER) $(SHARED)
	bench/metrics $(COMMAND)

.PHONY: bench-tracepoints

bench: bench-tracepoints

bench-tracepoints: all $(BUILD)/bench/scaling
	bench/tracepoints $(BUILD)/bin/pfm $(BUILD)/bench/scaling $(SHARED)

.PHONY: bench-plan

bench: bench-plan

bench-plan: $(BUILD)/bench/plan
	bench/plans $<

$(BUILD)/bench/plan: bench/plan.c $(SHARED)
	@mkdir -p $(@D)
	$(CC) $(WARNINGS) -O2 -D_GNU_SOURCE -Iinclude -o $@ $^ -Wl,-rpath,'$$ORIGIN/../lib'

.PHONY: bench-counting

bench: bench-counting

bench-counting: all $(BUILD)/bench/regions $(BUILD)/bench/commands
	bench/counting $(BUILD)/bench $(COMMAND)

$(BUILD)/bench/regions: bench/regions.c bench/rounds.h $(SHARED)
	@mkdir -p $(@D)
	$(CC) $(WARNINGS) -O2 -D_GNU_SOURCE -Iinclude -o $@ $< $(SHARED) -lpapi -Wl,-rpath,'$$ORIGIN/../lib'

$(BUILD)/bench/%: bench/%.c bench/timing.h bench/rounds.h
	@mkdir -p $(@D)
	$(CC) $(WARNINGS) -O2 -D_GNU_SOURCE -o $@ $< -ldl -pthread

$(BUILD)/bench/%.so: bench/%.c
	@mkdir -p $(@D)
	$(CC) $(WARNINGS) -O2 -D_GNU_SOURCE -shared -fPIC -o $@ $<
