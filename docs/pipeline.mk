# Keeps a store current. Copy this beside your schemabrain/ folder as Makefile,
# with the sb tools on the PATH and DATABASE_URL set.
#
#   make          index if that was never done, and apply what has changed
#   make index    read the database again, as after a migration
#   make check    fail on drift, or on a log that no longer extends its checkpoint
#
# The targets are stamp files. The store must never be one: make deletes a
# target whose recipe was interrupted, and the store holds the audit log.

SHELL       := bash
CHECKPOINT  ?= audit.checkpoint
DEFINITIONS := $(shell find schemabrain -name '.*' -prune -o -print)

.PHONY: all index check
all: .applied

.indexed:
	set -o pipefail; sb-introspect | sb-tag | sb-embed | sb-store
	touch $@

# Folders count too, so that a deleted file is noticed.
.applied: .indexed $(DEFINITIONS)
	sb-store apply --prune schemabrain
	touch $@

index:
	rm -f .indexed
	$(MAKE) -f $(firstword $(MAKEFILE_LIST))

check:
	sb-doctor --drift
	sb-audit verify --checkpoint $(CHECKPOINT)
