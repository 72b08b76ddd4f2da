# make test-clients: real programs, each run on Debian's libpfm4 and on our library.
# compat-tests/clients/install-tools.sh installs what they need. Downloads stay in build/clients.

CLIENTS := examples papi exegesis perf
CLIENT_WORK := $(BUILD)/clients
DEBIAN_LIBPFM4 := $(CLIENT_WORK)/libpfm4/showevtinfo

.PHONY: test-clients $(CLIENTS:%=test-client-%)

test-clients: $(CLIENTS:%=test-client-%)

$(CLIENTS:%=test-client-%): test-client-%: lib $(DEBIAN_LIBPFM4) $(CLIENT_WORK)/record-opens.so
	BUILD='$(BUILD)' compat-tests/clients/$*.sh

.PHONY: test-client-stat

test-clients: test-client-stat

test-client-stat: all
	BUILD='$(BUILD)' CC='$(CC)' compat-tests/clients/stat.sh

test-client-perf: $(CLIENT_WORK)/perf/perf

$(DEBIAN_LIBPFM4): compat-tests/clients/fetch-libpfm4.sh
	CC='$(CC)' $< $(@D)

$(CLIENT_WORK)/perf/perf: compat-tests/clients/build-perf.sh $(HEADERS) | lib
	$< $(BUILD)/lib $(@D)

$(CLIENT_WORK)/record-opens.so: compat-tests/clients/record-opens.c
	@mkdir -p $(@D)
	$(CC) $(WARNINGS) $(CFLAGS) -shared -fPIC -o $@ $< -ldl
