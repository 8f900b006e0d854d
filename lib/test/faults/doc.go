// Package faults holds only tests. They run the real binaries on Linux while
// processes are killed, disks fill, Postgres misbehaves and input is hostile,
// and ask for the right answer or a named error.
package faults
