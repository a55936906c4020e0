package engine

// Version is the release of Headrace, in every host.
const Version = "0.1.0"

// MaxThreads bounds Options.Threads.
const MaxThreads = 1024
