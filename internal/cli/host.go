package cli

import (
	"context"
	"os"
	"os/signal"
	"time"

	"github.com/headrace/headrace/internal/host"
)

// host is the child process of the Python and Node.js packages.
func (c *Command) host(ctx context.Context, _ []string) error {
	// A terminal's Ctrl-C reaches the child too, but what it means is the parent's to decide.
	signal.Ignore(os.Interrupt)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// The parent's end closes the input, unless a fork of it still holds the pipe.
	go func(parent int) {
		for ctx.Err() == nil && os.Getppid() == parent {
			time.Sleep(time.Second)
		}
		stop()
	}(os.Getppid())
	return host.NewServer(c.Catalog).Serve(ctx, c.Stdin, c.Stdout)
}
