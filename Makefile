# `make` builds both games and libmap.a. The README says what the other targets are for.

CARGO    ?= cargo
CXXFLAGS ?= -O2
OBJCOPY  ?= objcopy
PREFIX   ?= /usr/local
TARGET   := $(or $(CARGO_TARGET_DIR),target)

GAMES   := goldchase mazewar
HEADERS := $(wildcard vendor/libmap/*.h)
MAPS    := $(wildcard maps/*)
SOURCES := Cargo.toml Cargo.lock build.rs $(HEADERS) $(MAPS) $(shell find src -name '*.rs')

# A step of each build, not a target, so that `sudo make install` after `make` needs no cargo.
PREREQUISITES := CC='$(CC)' CXX='$(CXX)' CARGO='$(CARGO)' sh .ci/prerequisites

.PHONY: all run test test-network bench screenshots install uninstall clean
.DELETE_ON_ERROR:
# Cargo does the work in parallel, and a question about prerequisites must not be talked over.
.NOTPARALLEL:

all: $(GAMES) libmap.a

# `install` replaces the file instead of writing into it, so a running game is no obstacle.
$(GAMES): $(SOURCES)
	@$(PREREQUISITES)
	$(CARGO) build --locked --release --bin $@
	install $(TARGET)/release/$@ $@

# Without the embedded LLVM bitcode, which an older plugin in binutils chokes on.
libmap.a: $(SOURCES) vendor/libmap/shim.cpp
	@$(PREREQUISITES)
	$(CARGO) rustc --locked --release --lib --crate-type staticlib
	$(CXX) -std=c++11 -Wall -Wextra -Werror -fPIC $(CXXFLAGS) -c vendor/libmap/shim.cpp -o $(TARGET)/shim.o
	$(OBJCOPY) --strip-debug -R .llvmbc -R .llvmcmd $(TARGET)/release/libgoldchase.a $@
	$(AR) rs $@ $(TARGET)/shim.o

run: goldchase
	./goldchase $(ARGS)

test: libmap.a
	@PYTHON=python3 $(PREREQUISITES)
	$(CARGO) test --locked

test-network:
	@$(PREREQUISITES)
	$(CARGO) test --locked --test mazewar -- --ignored --nocapture

bench:
	@$(PREREQUISITES)
	$(CARGO) bench --locked --bench goldchase
	$(CARGO) bench --locked --bench mazewar
	$(CARGO) test --locked --release --lib mazewar::sim -- --include-ignored --nocapture

screenshots: $(GAMES)
	docs/screenshots/take

ROOT := $(DESTDIR)$(PREFIX)
MAN  := $(ROOT)/share/man/man6
BASH := $(ROOT)/share/bash-completion/completions
ZSH  := $(ROOT)/share/zsh/site-functions
FISH := $(ROOT)/share/fish/vendor_completions.d

install: all
	install -D -t "$(ROOT)/bin" $(GAMES)
	install -D -m 644 -t "$(ROOT)/lib" libmap.a
	install -D -m 644 -t "$(ROOT)/include/libmap" $(HEADERS)
	install -D -m 644 -t "$(ROOT)/share/goldchase/maps" $(MAPS)
	install -d "$(MAN)" "$(BASH)" "$(ZSH)" "$(FISH)"
	set -e; umask 022; for game in $(GAMES); do \
	    ./$$game --print-manual man  > "$(MAN)/$$game.6"; \
	    ./$$game --print-manual bash > "$(BASH)/$$game"; \
	    ./$$game --print-manual zsh  > "$(ZSH)/_$$game"; \
	    ./$$game --print-manual fish > "$(FISH)/$$game.fish"; \
	done

uninstall:
	for game in $(GAMES); do \
	    rm -f "$(ROOT)/bin/$$game" "$(MAN)/$$game.6" \
	          "$(BASH)/$$game" "$(ZSH)/_$$game" "$(FISH)/$$game.fish"; \
	done
	rm -f "$(ROOT)/lib/libmap.a" $(HEADERS:vendor/%="$(ROOT)/include/%")
	rm -f $(MAPS:%="$(ROOT)/share/goldchase/%")
	-rmdir "$(ROOT)/include/libmap" "$(ROOT)/share/goldchase/maps" "$(ROOT)/share/goldchase"

clean:
	rm -rf $(TARGET) $(GAMES) libmap.a
