// Command canonicalizer hashes, prints and compares catalogue snapshots.
package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/espejo-replica/espejo/canonicalizer"
)

const help = `canonicalizer hashes, prints and compares catalogue snapshots.

Usage:
  canonicalizer hash FILE   the global hash, then each catalogue's hash and rows
  canonicalizer json FILE   the canonical JSON: exactly the bytes that are hashed
  canonicalizer diff A B    the rows in which two snapshots differ

A snapshot is a JSON object with "version" (1 or 2) and "catalogos". - is standard input.

Flags:
  --json            print the result of hash or diff as JSON
  --encoding NAME   of a file with no BOM: utf-8 (default), utf-16le, utf-16be,
                    windows-1252 or iso-8859-1
  --version         print the program's version

Exit status: 0 all is well, 1 the snapshots differ or one cannot be read, 2 wrong usage.

Examples:
  canonicalizer hash snapshot.json
  canonicalizer diff yesterday.json - < today.json
`

const (
	exitOK = iota
	exitFinding
	exitUsage
)

// version is set by the linker in a release.
var version string

// A command prints its result for so many snapshots, and says whether that is a finding.
type command struct {
	files int
	print func(out io.Writer, snapshots []*canonicalizer.Snapshot, asJSON bool) (finding bool, err error)
}

var commands = map[string]command{
	"hash": {1, printHashes},
	"json": {1, printCanonical},
	"diff": {2, printDiff},
}

type invocation struct {
	command
	paths           []string
	asJSON, version bool
	decode          decoder
}

func main() { os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	call, err := parseArgs(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprint(stdout, help)
		return exitOK
	case err != nil:
		fmt.Fprintf(stderr, "canonicalizer: %v\nRun canonicalizer --help for usage.\n", err)
		return exitUsage
	case call.version:
		fmt.Fprintln(stdout, "canonicalizer", programVersion())
		return exitOK
	}
	finding, err := call.execute(stdin, stdout)
	if err != nil {
		fmt.Fprintf(stderr, "canonicalizer: %v\n", err)
	}
	if err != nil || finding {
		return exitFinding
	}
	return exitOK
}

func parseArgs(args []string) (call invocation, err error) {
	flags := flag.NewFlagSet("canonicalizer", flag.ContinueOnError)
	flags.Usage = func() {}
	flags.SetOutput(discard{})
	flags.BoolVar(&call.asJSON, "json", false, "")
	flags.BoolVar(&call.version, "version", false, "")
	encoding := flags.String("encoding", "utf-8", "")
	var words []string
	for ; ; args = flags.Args()[1:] { // flags may come anywhere
		if err := flags.Parse(args); err != nil || call.version {
			return call, err
		}
		if flags.NArg() == 0 {
			break
		}
		words = append(words, flags.Arg(0))
	}
	if len(words) == 0 {
		return call, errors.New("name a command: hash, json or diff")
	}
	call.command, call.paths = commands[words[0]], words[1:]
	switch {
	case words[0] == "help":
		return call, flag.ErrHelp
	case call.print == nil:
		return call, fmt.Errorf("unknown command %q: use hash, json or diff", words[0])
	case len(call.paths) != call.files:
		return call, fmt.Errorf("%s takes %d file(s), got %d", words[0], call.files, len(call.paths))
	case call.files == 2 && call.paths[0] == "-" && call.paths[1] == "-":
		return call, errors.New("only one of the files can be standard input")
	}
	call.decode, err = decoderFor(*encoding)
	return call, err
}

// discard stands in for io.Discard, which is newer than this module's go line.
type discard struct{}

func (discard) Write(p []byte) (int, error) { return len(p), nil }

func (call invocation) execute(stdin io.Reader, stdout io.Writer) (finding bool, err error) {
	snapshots := make([]*canonicalizer.Snapshot, len(call.paths))
	for i, path := range call.paths {
		if snapshots[i], err = readSnapshot(path, stdin, call.decode); err != nil {
			return false, err
		}
	}
	out := bufio.NewWriter(stdout)
	if finding, err = call.print(out, snapshots, call.asJSON); err != nil {
		return false, err
	}
	return finding, out.Flush()
}

func programVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
