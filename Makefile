# `make` builds both games and libmap.a. The README says what the other targets are for.

CARGO    ?= cargo
CXXFLAGS ?= -O2
OBJCOPY  ?= objcopy
PREFIX   ?= /usr/local
TARGET   := $(or $(CARGO_TARGET_DIR),target)

GAMES   := goldchase mazewar
HEADERS := $(wildcard vendor/libmap/*.h)
SOURCES := Cargo.toml Cargo.lock build.rs $(HEADERS) $(shell find src maps -type f)

.PHONY: all run test test-network bench screenshots install uninstall clean prerequisites
.DELETE_ON_ERROR:
# Cargo does the work in parallel, and a question from `prerequisites` must not be talked over.
.NOTPARALLEL:

all: $(GAMES) libmap.a

# `install` replaces the file instead of writing into it, so a running game is no obstacle.
$(GAMES): $(SOURCES) | prerequisites
	$(CARGO) build --locked --release --bin $@
	install $(TARGET)/release/$@ $@

# Without the embedded LLVM bitcode, which an older plugin in binutils chokes on.
libmap.a: $(SOURCES) vendor/libmap/shim.cpp | prerequisites
	$(CARGO) rustc --locked --release --lib --crate-type staticlib
	$(CXX) -std=c++11 -Wall -Wextra -Werror -fPIC $(CXXFLAGS) -c vendor/libmap/shim.cpp -o $(TARGET)/shim.o
	$(OBJCOPY) --strip-debug -R .llvmbc -R .llvmcmd $(TARGET)/release/libgoldchase.a $@
	$(AR) rs $@ $(TARGET)/shim.o

prerequisites:
	@CC='$(CC)' CXX='$(CXX)' CARGO='$(CARGO)' sh .ci/prerequisites

run: goldchase
	./goldchase $(ARGS)

test: libmap.a | prerequisites
	$(CARGO) test --locked

clean:
	rm -rf $(TARGET) $(GAMES) libmap.a
