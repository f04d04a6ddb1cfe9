PYTHON ?= python3
BIN := .venv/bin
NEWEST := .venv-newest
# The tests start many processes, and each would compile these again if it may not save bytecode.
PACKAGES := updown dashboard reporting study models data templates

.PHONY: demo test test-deployment test-newest lint benchmarks install system browser

demo: install system
	$(BIN)/updown demo $(ARGS)

# xdist would keep the files with the fewest tests for last. Those are slow, and leave a core idle.
SIDE_BY_SIDE = -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

test: install browser
	@$(BIN)/python -m compileall -q $(PACKAGES)
	$(BIN)/pytest $(SIDE_BY_SIDE) $(ARGS)

test-deployment: install system
	@sh scripts/system-packages.sh --deployment
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[firefox]'
	PATH="$$PATH:/usr/sbin" $(BIN)/pytest tests/deployment $(ARGS)

# Nothing is pinned, and any warning fails a test. Name the newest Python: PYTHON=python3.14
test-newest: system
	$(PYTHON) -m venv --clear $(NEWEST)
	$(NEWEST)/bin/python -m pip install --quiet --editable '.[dask,dev]'
	$(NEWEST)/bin/pytest $(SIDE_BY_SIDE) $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: install system
	$(BIN)/python -m benchmarks.speed $(ARGS)
	$(BIN)/python -m benchmarks.reading
	$(BIN)/python -m benchmarks.dashboard

system:
	@sh scripts/system-packages.sh

browser: install
	@sh scripts/system-packages.sh --tests

# The stamp holds the checkout's path, since an environment stops working when it is moved.
install:
	@stamp="$$(pwd; cat pyproject.toml constraints.txt)"; \
	if [ "$$stamp" != "$$(cat .venv/stamp 2>/dev/null)" ]; then \
		echo "Installing updown into .venv"; \
		sh scripts/environment.sh "$(PYTHON)" && printf '%s\n' "$$stamp" > .venv/stamp; \
	fi
