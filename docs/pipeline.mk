# Keeps a store current. Copy this beside your schemabrain/ folder as Makefile,
# with the sb tools on the PATH and DATABASE_URL set.
#
#   make          index if that was never finished, and apply what has changed
#   make index    read the database again, as after a migration
#   make check    fail on drift, or on a log that no longer extends its checkpoint
#
# Indexing's target is a stamp file. The store must never be a target: make
# deletes one whose recipe was interrupted, and the store holds the audit log.

SHELL      := bash
CHECKPOINT ?= audit.checkpoint

.PHONY: apply index check

# sb-store finds what has changed, deleted files included, so this always runs.
apply: .indexed
	sb-store apply --prune schemabrain

.indexed:
	set -o pipefail; sb-introspect | sb-tag | sb-embed | sb-store
	touch $@

index:
	rm -f .indexed
	$(MAKE) -f $(firstword $(MAKEFILE_LIST)) apply

check:
	sb-doctor --drift
	sb-audit verify --checkpoint '$(CHECKPOINT)'
