// Package sibling runs sb's other programs, which are installed in the same
// folder as the running one. Begin with [Runner.Pipe].
package sibling

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"sb/lib/cli"
)

// A Runner starts programs. The zero value finds them beside this one, and
// drops their messages.
type Runner struct {
	// Dir, if set, is the folder that has the programs.
	Dir string
	// Stderr takes their messages and progress bars. It must be safe for concurrent use.
	Stderr io.Writer
}

// A Stage is one program of a pipeline.
type Stage struct {
	// Args begins with the program's name.
	Args []string
	// Env holds NAME=value pairs to add. A secret goes here, since every user of
	// the machine can read Args.
	Env []string
}

// Program returns a stage that adds no variable.
func Program(args ...string) Stage { return Stage{Args: args} }

// Path returns the path of a program. It never looks on the PATH, which a host
// may not pass on, and which may lead to another release.
func (r Runner) Path(name string) (string, error) {
	dir, err := r.dir()
	if err != nil {
		return "", fmt.Errorf("find %s: %w", name, err)
	}
	path, err := exec.LookPath(filepath.Join(dir, name))
	if err != nil {
		return "", fmt.Errorf("there is no %s in %s\ninstall sb's programs into one folder", name, dir)
	}
	return path, nil
}

func (r Runner) dir() (string, error) {
	if r.Dir != "" {
		return filepath.Abs(r.Dir)
	}
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	self, err = filepath.EvalSymlinks(self)
	return filepath.Dir(self), err
}

// Pipe runs the stages, each on the output of the one before. The first has no
// input, and the last one's output goes to stdout, which may be nil. The
// programs end when ctx does, and on Linux also when this process is killed.
//
// A stage starts once the one before it has begun to write. sb's stages write
// nothing if they fail, so a failure is told once, by the stage that had it. The
// error is then a [cli.ExitError] with nothing more to say; see [Told].
func (r Runner) Pipe(ctx context.Context, stdout io.Writer, stages ...Stage) error {
	var cmds []*exec.Cmd
	for _, stage := range stages {
		cmd, err := r.command(ctx, stage)
		if err != nil {
			return err
		}
		cmds = append(cmds, cmd)
	}
	cmds[len(cmds)-1].Stdout = stdout
	// Linux takes the end of the thread that started a program for that of its parent.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	return runAll(cmds)
}

// Exec runs a program in place of this one, with the same streams and variables. It returns only
// if it cannot.
func (r Runner) Exec(name string, args []string) error {
	path, err := r.Path(name)
	if err != nil {
		return err
	}
	return fmt.Errorf("run %s: %w", name, replace(path, args))
}

// Told reports whether err is a failure that a program has told of on Stderr.
func Told(err error) bool {
	exit, ok := errors.AsType[*cli.ExitError](err)
	return ok && exit.Err == nil
}

// killDelay is how long a program has to tidy up, once it is asked to end.
const killDelay = 2 * time.Second

func (r Runner) command(ctx context.Context, stage Stage) (*exec.Cmd, error) {
	path, err := r.Path(stage.Args[0])
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, path, stage.Args[1:]...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), setsFlag), stage.Env...)
	cmd.Stderr, cmd.SysProcAttr = r.Stderr, endWithParent()
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, killDelay
	return cmd, nil
}

// setsFlag reports whether a NAME=value pair could set a flag. Such a variable
// was meant for another program: SB_PRUNE must not reach sb-store apply.
func setsFlag(pair string) bool {
	name, _, _ := strings.Cut(strings.ToUpper(pair), "=")
	return strings.HasPrefix(name, "SB_") && name != "SB_CACHE_DIR" && name != "SB_POSTGRES_BIN"
}

// runAll returns the failure of the earliest command that has one.
func runAll(cmds []*exec.Cmd) error {
	cmd, rest := cmds[0], cmds[1:]
	if len(rest) == 0 {
		return failure(cmd, cmd.Run())
	}
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return failure(cmd, err)
	}
	output := bufio.NewReader(pipe)
	later := failure(cmd, errors.New("it wrote nothing"))
	if _, err := output.Peek(1); err == nil {
		rest[0].Stdin = output
		later = runAll(rest)
		// If a later stage gave up, a broken pipe here would hide its failure.
		_, _ = io.Copy(io.Discard, pipe)
	}
	return cmp.Or(failure(cmd, cmd.Wait()), later)
}

func failure(cmd *exec.Cmd, err error) error {
	if err == nil {
		return nil
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		err = &cli.ExitError{Code: exit.ExitCode()}
	}
	return fmt.Errorf("%s: %w", filepath.Base(cmd.Path), err)
}
