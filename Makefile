# Shortcuts. The build itself is CMake: see CMakePresets.json.
BIN := build/native/bin
CONFIGURE_NATIVE := cmake --preset native --log-level=WARNING >/dev/null
CONFIGURE_WEB := emcmake cmake --preset wasm --log-level=WARNING >/dev/null

.PHONY: run arena arena-web tsan web test bench long-match format levels sounds recording

run:
	@scripts/setup play
	@$(CONFIGURE_NATIVE)
	@cmake --build --preset native --target vault
	@$(BIN)/vault --fallback-screenshot build/vault.png $(ARGS)

web:
	@scripts/setup web
	@$(CONFIGURE_WEB)
	@cmake --build --preset wasm --target vault-web
	@npm run --silent --workspace vault-web bundle -- --logLevel warn
	@npm run --silent --workspace vault-web serve -- $(ARGS)

# The WebAssembly that the npm packages carry.
.PHONY: prebuilt
prebuilt:
	@scripts/setup web
	@$(CONFIGURE_WEB)
	@cmake --build --preset wasm --target sage-prebuilt

.PHONY: sandbox
sandbox:
	@scripts/setup play
	@$(CONFIGURE_NATIVE)
	@cmake --build --preset native --target sandbox
	@$(BIN)/sandbox $(ARGS)

arena:
	@scripts/setup play
	@$(CONFIGURE_NATIVE)
	@cmake --build --preset native --target arena arena-server
	@examples/arena/play $(BIN) $(ARGS)

# The page, for a server that `make arena` has started.
arena-web:
	@scripts/setup web
	@$(CONFIGURE_WEB)
	@cmake --build --preset wasm --target arena-web
	@npm run --silent --workspace arena-web dev -- $(ARGS)

# WEB=no leaves out the web, and with it Emscripten and Node.js.
.PHONY: install dist subproject
PREFIX ?= $(HOME)/.local
# Not every shell expands the ~ of PREFIX=~/sage.
INSTALL_PREFIX = $(PREFIX:~/%=$(HOME)/%)
WEB ?= yes
GAMES ?= $(notdir $(patsubst %/web/package.json,%,$(wildcard examples/*/web/package.json)))

install:
	@scripts/setup play
	@$(CONFIGURE_NATIVE)
	@cmake --build --preset native --target sage-package
ifneq ($(WEB),no)
	@scripts/setup web
	@$(CONFIGURE_WEB)
	@cmake --build --preset wasm --target sage-package
	@cmake --install build/wasm --prefix "$(INSTALL_PREFIX)" >/dev/null
endif
	@cmake --install build/native --prefix "$(INSTALL_PREFIX)" >/dev/null
	@echo "SAGE is installed in $(INSTALL_PREFIX)"

dist:
	@scripts/setup play
	@$(CONFIGURE_NATIVE)
	@cmake --build --preset native --target $(GAMES:%=%-dist)
ifneq ($(WEB),no)
	@scripts/setup web
	@$(CONFIGURE_WEB)
	@cmake --build --preset wasm --target $(GAMES:%=%-dist)
endif
	@echo "The games are in build/dist"

subproject:
	@scripts/setup play
	@scripts/checks/subproject --engine

tsan:
	@scripts/setup test
	@cmake --preset threads --log-level=WARNING >/dev/null
	@cmake --build build/threads --target core_test_threads host_test_thread_pool \
	    net_test_rooms net_test_serving net_test_dtls net_test_encryption net_test_upgrades net_test_haproxy \
	    net_test_program arena arena-server
	@ctest --test-dir build/threads --output-on-failure -j 4 -R '^(core.threads|host.thread_pool|net\..*|arena.programs)$$'

test:
	@scripts/setup test
	@scripts/test

.PHONY: firefox
firefox:
	@scripts/setup firefox
	@$(CONFIGURE_WEB)
	@cmake --build --preset wasm --target vault-web
	@SAGE_FIREFOX=1 npx vitest run --project core browsers
	@npx vitest run --root examples/vault/web/tests/firefox $(ARGS)

bench:
	@scripts/setup bench web_bench
	@$(CONFIGURE_NATIVE) -DSAGE_BUILD_BENCH=ON
	@cmake --build --preset native --target sage-bench
	@$(CONFIGURE_WEB) -DSAGE_BUILD_BENCH=ON
	@cmake --build --preset wasm --target sage-prebuilt bench_drift-web bench_pile-web
	@npx tsc -p stress/bench/web
	@$(BIN)/sage-bench --web --output build/bench.json $(ARGS)

.PHONY: scaling
scaling:
	@scripts/setup test
	@$(CONFIGURE_NATIVE) -DSAGE_BUILD_TESTS=ON
	@cmake --build --preset native --target sage-scaling
	@$(BIN)/sage-scaling $(ARGS)

long-match:
	@scripts/setup test
	@$(CONFIGURE_NATIVE) -DSAGE_BUILD_TESTS=ON
	@cmake --build --preset native --target engine_test_long_match
	@build/native/tests/engine_test_long_match 100000

.PHONY: fuzz
FUZZ_SECONDS ?= 600

fuzz:
	@scripts/setup fuzz
	@cmake --preset fuzz --log-level=WARNING >/dev/null
	@cmake --build build/fuzz --target sage-fuzz
	@scripts/fuzz $(FUZZ_SECONDS) $(FUZZ_TARGETS)

.PHONY: coverage soak
SOAK_PERCENT ?= 100

coverage:
	@scripts/setup coverage
	@scripts/coverage

soak:
	@scripts/setup soak
	@$(CONFIGURE_NATIVE) -DSAGE_BUILD_TESTS=ON
	@cmake --build --preset native --target soak
	@$(CONFIGURE_WEB)
	@cmake --build --preset wasm --target soak-web
	@SOAK_PERCENT=$(SOAK_PERCENT) npx vitest run --root stress/soak/web $(ARGS)

format:
	@scripts/setup format
	@scripts/lint --format-only
	@npm run --silent format

.PHONY: reference api bindings

# docs/reference/, from the comments in the public headers and the npm packages.
reference:
	@scripts/setup format
	@scripts/checks/api --write-reference

# The runtime's TypeScript types for the C headers.
bindings:
	@python3 -B scripts/api/bindings.py types

# The lists in api/, after a deliberate addition to the public API.
api: bindings
	@scripts/setup play format
	@$(CONFIGURE_NATIVE)
	@cmake --build --preset native --target sage_desktop sage_headless sage_net
	@scripts/checks/api --write-lists build/native/lib

# Each script builds a level in Blender and exports it.
levels:
	@scripts/setup levels
	@for script in examples/*/levels/*.py; do \
	    blender --background --factory-startup --python-exit-code 1 --python "$$script" || exit; \
	done

sounds:
	@python3 examples/vault/sounds/build.py

# A change to Vault, its levels, the engine's state or physics outdates the bundled recording.
recording:
	@scripts/setup play
	@$(CONFIGURE_NATIVE)
	@cmake --build --preset native --target vault-record
	@$(BIN)/vault-record examples/vault/assets/win.rec

# Only while their revision is unreleased: see docs/compatibility.md.
.PHONY: fixtures
fixtures:
	@scripts/setup test
	@$(CONFIGURE_NATIVE) -DSAGE_BUILD_TESTS=ON
	@cmake --build --preset native --target write_format_2
	@SAGE_SOURCE="$(CURDIR)" build/native/tests/write_format_2

.PHONY: tutorial
tutorial:
	@scripts/setup test
	@$(MAKE) --no-print-directory install PREFIX="$(CURDIR)/build/tutorial/prefix"
	@python3 scripts/manual/tutorial.py build/tutorial/prefix
	@scripts/checks/typescript build/tutorial/prefix
