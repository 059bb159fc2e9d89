# `make` builds the five programs and libmap.a. docs/architecture.md lists the other targets.

CARGO    ?= cargo
CXXFLAGS ?= -O2
OBJCOPY  ?= objcopy
PREFIX   ?= /usr/local

GAMES    := goldchase mazewar
PROGRAMS := $(GAMES) mazearena mazecheck mazehost
HEADERS  := $(wildcard vendor/libmap/*.h)
MAPS     := $(wildcard maps/*)
# With the folders, so that deleting a file counts as a change.
SOURCES  := Cargo.toml Cargo.lock build.rs $(HEADERS) $(shell find src maps)

# A step of each build, not a target, so that `sudo make install` after `make` needs no cargo.
PREREQUISITES := CC='$(CC)' CXX='$(CXX)' CARGO='$(CARGO)' sh .ci/prerequisites

# The flag that adds mazehost, or nothing on Rust 1.88, which is too old for its SSH library.
WITH_MAZEHOST = $(shell $(CARGO) --version 2>/dev/null | \
    awk -F '[ .]' '$$2 > 1 || $$3 > 88 { print "--features mazehost" }')
SKIP_MAZEHOST := echo 'make: skipping mazehost, which needs Rust 1.89 or later'

# $(call build,ARGUMENTS,FILE) runs cargo, and leaves the path of FILE in the shell's $built.
# Cargo is asked for the path, because its configuration can move the file anywhere, and an old
# one may still lie in the usual place.
build = messages=$$($(CARGO) $(1) --locked --release --message-format=json-render-diagnostics) && \
    built=$$(printf '%s\n' "$$messages" | sed -n 's|.*"filenames":\["\([^"]*/$(2)\)".*|\1|p')

.PHONY: all run test test-network bench screenshots pdf install uninstall clean
.DELETE_ON_ERROR:
# Cargo does the work in parallel, and a question about prerequisites must not be talked over.
.NOTPARALLEL:

# One run of cargo for all the programs compiles the library once, and links them side by side.
# The recipes of the others then find nothing to build.
all: ALL_PROGRAMS = --bins $(WITH_MAZEHOST)
all: $(PROGRAMS) libmap.a

# `install` replaces the file instead of writing into it, so a running game is no obstacle.
$(filter-out mazehost,$(PROGRAMS)): $(SOURCES)
	@$(PREREQUISITES)
	@$(call build,build $(or $(ALL_PROGRAMS),--bin $@),$@) && install -v "$$built" $@

mazehost: $(SOURCES)
	@$(if $(WITH_MAZEHOST),$(PREREQUISITES) && \
	    $(call build,build --bin $@ $(WITH_MAZEHOST),$@) && install -v "$$built" $@, \
	    $(SKIP_MAZEHOST) && rm -f $@)

# Without the embedded LLVM bitcode, which an older plugin in binutils chokes on.
libmap.a: $(SOURCES) vendor/libmap/shim.cpp
	@$(PREREQUISITES)
	@$(call build,rustc --lib --no-default-features --crate-type staticlib,libgoldchase.a) && shim=$${built%/*}/shim.o && \
	    $(CXX) -std=c++11 -Wall -Wextra -Werror -fPIC $(CXXFLAGS) -c vendor/libmap/shim.cpp -o "$$shim" && \
	    $(OBJCOPY) --strip-debug -R .llvmbc -R .llvmcmd "$$built" $@ && \
	    $(AR) rs $@ "$$shim"

run: goldchase
	./goldchase $(ARGS)

test: libmap.a
	@PYTHON=python3 SSH=$(if $(WITH_MAZEHOST),ssh) $(PREREQUISITES)
	@$(if $(WITH_MAZEHOST),,$(SKIP_MAZEHOST))
	$(CARGO) test --locked $(WITH_MAZEHOST) $(ARGS)

test-network:
	@SSH=$(if $(WITH_MAZEHOST),ssh) $(PREREQUISITES)
	$(CARGO) test --locked $(WITH_MAZEHOST) --test goldchase -- --ignored
	$(CARGO) test --locked $(WITH_MAZEHOST) --test mazewar -- --ignored --nocapture
	$(if $(WITH_MAZEHOST),$(CARGO) test --locked $(WITH_MAZEHOST) --test mazehost -- --ignored,@$(SKIP_MAZEHOST))

# Every run has the same features, so that the programs are built only once.
bench: libmap.a
	@$(PREREQUISITES)
	$(CARGO) bench --locked $(WITH_MAZEHOST) --bench '*'
	$(CARGO) test --locked $(WITH_MAZEHOST) --release --lib -- --ignored --nocapture --test-threads 1

screenshots: $(GAMES) mazehost
	docs/screenshots/take

# The two documents that Mazewar's handout asks for.
PDFS := protocol.pdf answers.pdf
pdf: $(PDFS)
protocol.pdf: docs/mazewar-protocol.md docs/mazewar-protocol-extensions.md
answers.pdf: docs/mazewar-evaluation.md
$(PDFS): $(wildcard docs/pdf/*)
	@command -v pandoc > /dev/null && command -v weasyprint > /dev/null || \
	    { echo 'make: pdf needs two tools: apt install pandoc weasyprint' >&2; exit 1; }
	pandoc --from gfm --template docs/pdf/page.html --lua-filter docs/pdf/links.lua \
	    --metadata pagetitle='Mazewar: $(basename $@)' --pdf-engine weasyprint -o $@ $(filter %.md,$^)

ROOT := $(DESTDIR)$(PREFIX)
MAN  := $(ROOT)/share/man/man6
BASH := $(ROOT)/share/bash-completion/completions
ZSH  := $(ROOT)/share/zsh/site-functions
FISH := $(ROOT)/share/fish/vendor_completions.d

install: all
	install -D -m 644 -t "$(ROOT)/lib" libmap.a
	install -D -m 644 -t "$(ROOT)/include/libmap" $(HEADERS)
	install -D -m 644 -t "$(ROOT)/share/goldchase/maps" $(MAPS)
	install -d "$(MAN)" "$(BASH)" "$(ZSH)" "$(FISH)"
	set -e; umask 022; for program in $(PROGRAMS); do \
	    [ -e $$program ] || continue; \
	    install -D -t "$(ROOT)/bin" $$program; \
	    ./$$program --print-manual man  > "$(MAN)/$$program.6"; \
	    ./$$program --print-manual bash > "$(BASH)/$$program"; \
	    ./$$program --print-manual zsh  > "$(ZSH)/_$$program"; \
	    ./$$program --print-manual fish > "$(FISH)/$$program.fish"; \
	done

uninstall:
	for program in $(PROGRAMS); do \
	    rm -f "$(ROOT)/bin/$$program" "$(MAN)/$$program.6" \
	          "$(BASH)/$$program" "$(ZSH)/_$$program" "$(FISH)/$$program.fish"; \
	done
	rm -f "$(ROOT)/lib/libmap.a" $(HEADERS:vendor/%="$(ROOT)/include/%")
	rm -f $(MAPS:%="$(ROOT)/share/goldchase/%")
	-rmdir "$(ROOT)/include/libmap" "$(ROOT)/share/goldchase/maps" "$(ROOT)/share/goldchase"

clean:
	rm -rf "$${CARGO_TARGET_DIR:-target}" $(PROGRAMS) libmap.a $(PDFS)
