package postgres

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// oldestMajor is the oldest Postgres that the demo and the tests run on.
const oldestMajor = 14

// packageFolders are where packages put servers, often off the PATH.
var packageFolders = []string{
	"/usr/lib/postgresql/*/bin",
	"/usr/pgsql-*/bin",
	"/usr/libexec/postgresql*",
	"/usr/local/pgsql/bin",
	"/opt/homebrew/opt/postgresql*/bin",
	"/usr/local/opt/postgresql*/bin",
	"/Applications/Postgres.app/Contents/Versions/*/bin",
	"/Library/PostgreSQL/*/bin",
	`C:\Program Files\PostgreSQL\*\bin`,
}

// An installation is a folder of server programs.
type installation struct {
	bin   string
	major int
}

func (s *Server) locate(ctx context.Context) (installation, error) {
	if s.Bin != "" {
		return inspect(ctx, s.Bin)
	}
	return locate(ctx)
}

// locate returns the Postgres in SB_POSTGRES_BIN, else the newest one
// installed, else a downloaded one.
func locate(ctx context.Context) (installation, error) {
	if err := checkAccount(); err != nil {
		return installation{}, err
	}
	if bin := os.Getenv("SB_POSTGRES_BIN"); bin != "" {
		install, err := inspect(ctx, bin)
		if err != nil {
			return install, fmt.Errorf("SB_POSTGRES_BIN: %w\nit must name the folder of initdb, pg_ctl and postgres, and one that any account can enter if you are root", err)
		}
		return install, nil
	}
	folders := filepath.SplitList(os.Getenv("PATH"))
	for _, pattern := range packageFolders {
		matches, _ := filepath.Glob(pattern) // the patterns are well formed
		folders = append(folders, matches...)
	}
	if install, ok := newest(ctx, folders); ok || ctx.Err() != nil {
		return install, ctx.Err()
	}
	return download(ctx)
}

func newest(ctx context.Context, folders []string) (best installation, ok bool) {
	for _, folder := range folders {
		if !filepath.IsAbs(folder) {
			continue
		}
		if install, err := inspect(ctx, folder); err == nil && install.major > best.major {
			best, ok = install, true
		}
	}
	return best, ok
}

var versionLine = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// inspect checks that a folder holds a server that the server's account can run.
func inspect(ctx context.Context, folder string) (install installation, err error) {
	if folder, err = filepath.Abs(folder); err != nil {
		return install, err
	}
	server, err := exec.LookPath(filepath.Join(folder, "postgres"))
	if err != nil {
		return install, fmt.Errorf("%s has no program named postgres", folder)
	}
	if server, err = filepath.EvalSymlinks(server); err != nil {
		return install, err
	}
	install.bin = filepath.Dir(server)
	for _, program := range []string{"initdb", "pg_ctl"} {
		if _, err := exec.LookPath(filepath.Join(install.bin, program)); err != nil {
			return install, fmt.Errorf("%s has no program named %s", install.bin, program)
		}
	}
	out, err := install.run(ctx, "postgres", "--version")
	if err != nil {
		return install, err
	}
	if m := versionLine.FindStringSubmatch(out); m != nil {
		install.major, _ = strconv.Atoi(m[1]) // 0 is refused below
	}
	if install.major < oldestMajor {
		return install, fmt.Errorf("need Postgres %d or later, found %q", oldestMajor, strings.TrimSpace(out))
	}
	return install, nil
}

// hasExtension looks in the layouts that packagers use. Not all ship pg_config.
func (in installation) hasExtension(name string) bool {
	major := strconv.Itoa(in.major)
	shares := []string{
		"../share", "../share/postgresql", "../share/pgsql", "../share/postgresql@" + major,
		"../../share/postgresql" + major, "../../../../share/postgresql/" + major,
	}
	return slices.ContainsFunc(shares, func(share string) bool {
		return exists(filepath.Join(in.bin, share, "extension", name+".control"))
	})
}

// command prepares a program to run under the server's account. It gets none of
// the caller's secrets, and none of the PG variables that would redirect it.
func (in installation) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(in.bin, program), args...)
	cmd.Dir = in.bin
	cmd.Env = []string{"LC_ALL=C"}
	for _, name := range []string{"PATH", "LD_LIBRARY_PATH", "COMSPEC"} {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	cmd.SysProcAttr = processAttributes()
	return cmd
}

func (in installation) run(ctx context.Context, program string, args ...string) (string, error) {
	out, err := in.command(ctx, program, args...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w%s", program, err, strings.TrimRight("\n"+string(out), "\r\n"))
	}
	return string(out), nil
}
