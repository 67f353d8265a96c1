# `make demo` and `make test` set up all that they need on Debian or Ubuntu.
# `make test DATA=folder` also runs the checks that need real speech and measurements.
PYTHON := python3
BIN := .venv/bin
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)

# Installs those of the listed Debian packages that are missing; elsewhere the wheels bring what they can.
define system-packages
	@if command -v apt-get >/dev/null && apt-get install -sq --no-upgrade $(1) 2>&1 | grep -qE '^(Inst|E:)'; then \
		$(SUDO) apt-get update -qq && \
		$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -yqq --no-install-recommends --no-upgrade $(1); fi
endef

.PHONY: demo test test-versions constraints

demo: .venv/installed
	$(BIN)/vtlive demo

test: .venv/installed-for-tests
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports --no-logo --no-cache
	$(BIN)/mypy
	OMP_NUM_THREADS=1 $(BIN)/pytest tests --numprocesses=2 --dist=loadfile $(if $(DATA),--data=$(DATA))
	tests/install/run

# The main job at the lowest and at the newest versions that pyproject.toml allows. TESTS=tests adds the extras' too.
test-versions: .venv/installed
	PYTHON=$(PYTHON) tests/install/versions lowest $(TESTS)
	PYTHON=$(PYTHON) tests/install/versions newest $(TESTS)

# Moves constraints.txt to the newest allowed versions. torch stays at its lowest.
constraints:
	$(PYTHON) tests/install/pins.py newest > constraints.new && mv constraints.new constraints.txt

.venv/installed: pyproject.toml constraints.txt system-packages.txt
	$(call system-packages,$(shell sed -e '/^$$/,$$d' -e '/^\x23/d' system-packages.txt))
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c constraints.txt -e .
	touch $@

.venv/installed-for-tests: .venv/installed
	$(call system-packages,$(shell sed '/^\x23/d' system-packages.txt))
	$(BIN)/pip install -q -c constraints.txt -e '.[dev]'
	touch $@
