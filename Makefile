PYTHON ?= python3
# Relative paths throughout, so that the checkout's own path may hold spaces.
RUN := PATH="$$PWD/.venv/bin:$$PATH" .venv/bin/python -m
READY := .venv/ready

.PHONY: help render lab test test-browser test-install bench calibration

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  make %-13s %s\n", $$1, $$2}' Makefile

$(READY): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or newer is needed: name one with make PYTHON=python3.11")'
	@echo "Setting up .venv, which takes a minute or two"
	@test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	@$(RUN) pip install --quiet --requirement requirements.txt --editable .
	@touch $@

render: $(READY) ## Run the notebooks and regenerate images/ (one only: NOTEBOOK=name)
	@$(RUN) scripts.render $(NOTEBOOK)

lab: $(READY) ## Open the notebooks in JupyterLab
	@JUPYTER_CONFIG_PATH="$$PWD/.jupyter" $(RUN) jupyterlab \
		--LabApp.default_url=/lab/tree/notebooks $(LAB_OPTIONS)

test: $(READY) ## Run ruff, mypy, the pair check, pytest and nbval
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) scripts.pairs check
	$(RUN) pytest -q --numprocesses=auto
	$(RUN) scripts.check_outputs

test-browser: $(READY) ## Drive JupyterLab in Chromium (needs chromium on PATH)
	$(RUN) pytest -q -m browser

test-install: $(READY) ## Install the package in clean environments and use it
	$(RUN) pytest -q -m install

bench: $(READY) ## Time everything beside its plain alternative (a few minutes)
	@$(RUN) benchmarks.speed $(ONLY)

calibration: $(READY) ## Measure the coverage of the cubic's intervals and test (20 minutes)
	@$(RUN) benchmarks.calibration $(ONLY)
