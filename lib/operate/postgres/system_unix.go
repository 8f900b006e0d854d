//go:build unix

package postgres

import (
	"context"
	"errors"
	"os"
	"os/user"
	"strconv"
	"sync"
	"syscall"
)

// account returns who runs the server in place of root, whom Postgres refuses.
// It is nil for any other user, and for a root who has nobody to turn to.
var account = sync.OnceValue(func() *syscall.Credential {
	if os.Geteuid() != 0 {
		return nil
	}
	for _, name := range []string{"postgres", "nobody"} {
		u, err := user.Lookup(name)
		if err != nil {
			continue
		}
		// macOS spells nobody's ids as -2.
		uid, errUID := strconv.ParseInt(u.Uid, 10, 64)
		gid, errGID := strconv.ParseInt(u.Gid, 10, 64)
		if errUID == nil && errGID == nil {
			return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		}
	}
	return nil
})

func checkAccount() error {
	if os.Geteuid() == 0 && account() == nil {
		return errors.New("it does not run as root, and there is no account named postgres or nobody")
	}
	return nil
}

func processAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Credential: account()}
}

// chownToServer gives a file to the server's account.
func chownToServer(chown func(uid, gid int) error) error {
	if a := account(); a != nil {
		return chown(int(a.Uid), int(a.Gid))
	}
	return nil
}

// createLog opens an empty log and locks it. Every process of the server
// inherits the lock with the file, so it is held exactly as long as one lives,
// which no pid can tell.
func createLog(home string) (*os.File, error) {
	log, err := os.OpenFile(logPath(home), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(log.Fd()), syscall.LOCK_EX); err != nil {
		return nil, errors.Join(err, log.Close())
	}
	return log, nil
}

// alive reports whether any process of the server is left, until ctx ends.
func alive(ctx context.Context, home string) bool {
	log, err := os.Open(logPath(home))
	if err != nil {
		return false
	}
	defer log.Close()
	return ctx.Err() == nil && errors.Is(syscall.Flock(int(log.Fd()), syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

// authArgs trusts whoever can enter the socket's folder.
func authArgs(string) []string { return []string{"--auth-local=trust"} }

// readAddress returns the address at which a running server would be.
func readAddress(home string, settings []string) (address, error) {
	return address{host: socketPath(home), port: portIn(settings, "5432")}, nil
}

// newAddress returns the address for a server that is about to start.
func newAddress(home string, settings []string) (address, error) { return readAddress(home, settings) }
