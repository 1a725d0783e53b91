package main

import (
	"os"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// coarsenTimers lets the kernel end this process's sleeps up to a millisecond late, unless
// the operator has chosen another timer slack. While any request is in progress, Go's monitor
// thread otherwise wakes over 10,000 times a second, which on a virtual machine is a sixth
// of a server's processor time.
//
// Threads inherit the setting, and that one is running already, so the program has to
// start again in the same process. If any step fails, it goes on as it is.
func coarsenTimers() {
	const usual, wanted = 50 * time.Microsecond, time.Millisecond
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	slack, _ := unix.PrctlRetInt(unix.PR_GET_TIMERSLACK, 0, 0, 0, 0)
	program, err := os.Executable()
	if err == nil && time.Duration(slack) == usual && unix.Prctl(unix.PR_SET_TIMERSLACK, uintptr(wanted), 0, 0, 0) == nil {
		_ = syscall.Exec(program, os.Args, os.Environ())
	}
}
