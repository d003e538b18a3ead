# Shortcuts for CMake and npm. README.md lists them.
GAME := starter
BUILD_TYPE ?= RelWithDebInfo
LEVEL ?= assets/level.yaml
CONFIGURE := cmake -S . -G Ninja --log-level=WARNING -DSAGE_DIST_DIR="$$PWD/dist"
PACKAGES := .sage/share/sage/npm/sage-c-runtime.tgz .sage/share/sage/npm/sage-c-vue.tgz

.PHONY: run dev check test web dev-web typecheck dist dist-desktop dist-web
.PHONY: native-setup native-build web-setup web-build

run: native-build
	@build/native/$(GAME) $(ARGS)

dev: native-setup
	@cmake --build build/native --target sage-dev-$(GAME)
	@build/native/sage-dev-$(GAME) $(ARGS)

check: native-setup
	@.sage/bin/sage check "$(LEVEL)" --game build/native $(ARGS)

test: native-build
	@ctest --test-dir build/native --output-on-failure

web: web-build
	@cd web && npx vite $(ARGS)

dev-web: web-setup
	@node build/web/sage-dev-$(GAME).mjs $(ARGS)

typecheck: web-build
	@cd web && npx vue-tsc

dist: dist-desktop dist-web

dist-desktop: native-build
	@cmake --build build/native --target $(GAME)-dist

dist-web: web-build
	@cmake --build build/web --target $(GAME)-dist

native-setup: | .sage
	@$(CONFIGURE) -B build/native -DCMAKE_BUILD_TYPE=$(BUILD_TYPE) >/dev/null

native-build: native-setup
	@cmake --build build/native

web-setup: web/node_modules/.installed
	@emcmake $(CONFIGURE) -B build/web -DCMAKE_BUILD_TYPE=Release >/dev/null

web-build: web-setup
	@cmake --build build/web --target $(GAME)-web

# Naming the engine's packages makes npm read them again after an upgrade.
web/node_modules/.installed: web/package.json $(PACKAGES)
	cd web && npm install --no-audit --no-fund $(addprefix ../,$(PACKAGES))
	@touch $@

$(PACKAGES): | .sage
	@test -f $@ || { echo "SAGE was installed without its web parts: there is no $@" >&2; exit 1; }

# Git ignores the link, so a fresh clone makes its own.
.sage:
	@sage=$$(command -v sage) || { echo "Put the bin folder of an installed SAGE on the PATH" >&2; exit 1; }; \
	    ln -sfn "$$(dirname "$$(dirname "$$(realpath "$$sage")")")" $@
