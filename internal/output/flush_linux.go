package output

import (
	"os"

	"golang.org/x/sys/unix"
)

// startFlush asks the disk to start on what a file holds, and does not wait. A failure shows at the sync.
func startFlush(file *os.File) {
	if raw, err := file.SyscallConn(); err == nil {
		go raw.Control(func(fd uintptr) { _ = unix.SyncFileRange(int(fd), 0, 0, unix.SYNC_FILE_RANGE_WRITE) }) //nolint:errcheck // a closed file needs no flush
	}
}
