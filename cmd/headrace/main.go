// Headrace cleans, checks, joins and summarises CSV, JSON Lines and logs, as a stream.
package main

import (
	"os"

	"github.com/headrace/headrace/internal/catalog"
	"github.com/headrace/headrace/internal/cli"
)

func main() { os.Exit(cli.Main(catalog.New())) }
