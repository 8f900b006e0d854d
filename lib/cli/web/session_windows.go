package web

import "syscall"

func ownSession() *syscall.SysProcAttr { return nil }
