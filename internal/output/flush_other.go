//go:build !linux

package output

import "os"

func startFlush(*os.File) {}
