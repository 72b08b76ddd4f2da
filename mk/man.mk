# Manual pages, shell completions and the other documents that `make install` installs.
# make test-man lints the pages and checks them against the library. It needs mandoc.

DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/libpfm-rs
BASHDIR ?= $(DATADIR)/bash-completion/completions
ZSHDIR ?= $(DATADIR)/zsh/site-functions
FISHDIR ?= $(DATADIR)/fish/vendor_completions.d

FUNCTION_PAGES := $(wildcard man/*.3)
DOCUMENTS := LICENSE $(wildcard README.md docs/*.md examples/*.c)
GENERATED := $(BUILD)/share
# A command that was cross-compiled cannot run here.
GENERATOR = $(if $(TARGET),$(CARGO) run --locked --quiet --manifest-path cli/Cargo.toml --target-dir $(CARGO_TARGET_DIR) --,$(COMMAND))

.PHONY: test-man

all: $(GENERATED)/man/man1/pfm.1

$(GENERATED)/man/man1/pfm.1: $(COMMAND)
	rm -rf $(GENERATED)
	$(GENERATOR) generate $(GENERATED) >/dev/null

install::
	install -D -m 644 -t '$(DESTDIR)$(MANDIR)/man3' $(FUNCTION_PAGES)
	install -D -m 644 -t '$(DESTDIR)$(MANDIR)/man1' $(GENERATED)/man/man1/*.1
	install -D -m 644 -t '$(DESTDIR)$(BASHDIR)' $(GENERATED)/bash-completion/completions/pfm
	install -D -m 644 -t '$(DESTDIR)$(ZSHDIR)' $(GENERATED)/zsh/site-functions/_pfm
	install -D -m 644 -t '$(DESTDIR)$(FISHDIR)' $(GENERATED)/fish/vendor_completions.d/pfm.fish
	for file in $(DOCUMENTS); do install -D -m 644 $$file '$(DESTDIR)$(DOCDIR)'/$$file || exit; done

# The command's pages are named by pattern, so that nothing need be built.
uninstall::
	rm -f $(FUNCTION_PAGES:man/%='$(DESTDIR)$(MANDIR)/man3/%') \
		'$(DESTDIR)$(MANDIR)/man1/pfm.1' '$(DESTDIR)$(MANDIR)/man1/'pfm-*.1 \
		'$(DESTDIR)$(BASHDIR)/pfm' '$(DESTDIR)$(ZSHDIR)/_pfm' '$(DESTDIR)$(FISHDIR)/pfm.fish' \
		$(DOCUMENTS:%='$(DESTDIR)$(DOCDIR)/%')
	for folder in docs examples ''; do \
		[ ! -d '$(DESTDIR)$(DOCDIR)'/$$folder ] || rmdir --ignore-fail-on-non-empty '$(DESTDIR)$(DOCDIR)'/$$folder; \
	done

test-man: all
	BUILD='$(BUILD)' CC='$(CC)' man/test.sh
