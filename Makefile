PYTHON ?= python3
TOX := .venv/bin/tox

.PHONY: conformance test campaign clean

conformance: $(TOX)
	$(TOX) run -q -e conformance

test: $(TOX)
	$(TOX) run

campaign: $(TOX)
	$(TOX) run -e campaign

clean:
	rm -rf .venv .tox .tools dist

$(TOX):
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet 'tox>=4.22'
