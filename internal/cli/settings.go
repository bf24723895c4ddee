package cli

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// tokenVariable has no flag, since every user of a machine can read a command line.
const tokenVariable = "ROUNDTABLE_TOKEN"

const environmentHelp = `
Every flag has a variable: --base-url is ROUNDTABLE_BASE_URL. The flag wins.
`

// configure fills in what the command line left out. A flag counts as Changed only if the command line gave it.
func (a *app) configure(cmd *cobra.Command) (err error) {
	flags := cmd.Flags()
	flags.VisitAll(func(f *pflag.Flag) { err = errors.Join(err, cmp.Or(readVariable(f), checkLimit(f))) })
	if flags.Changed("data") && !flags.Changed("server") {
		a.server = ""
	}
	for _, name := range []string{"data", "server", "tls-ca"} {
		if f := flags.Lookup(name); f != nil && f.Changed {
			a.again += " --" + name + " " + shellWord(f.Value.String())
		}
	}
	return err
}

func variableOf(f *pflag.Flag) string {
	return "ROUNDTABLE_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
}

func readVariable(f *pflag.Flag) error {
	name := variableOf(f)
	values := []string{os.Getenv(name)}
	if f.Changed || values[0] == "" || f.Annotations[cobra.FlagSetByCobraAnnotation] != nil {
		return nil
	}
	if f.Value.Type() == "stringArray" {
		values = filepath.SplitList(values[0])
	}
	for _, value := range values {
		if err := f.Value.Set(value); err != nil {
			return usagef("%s is not valid for --%s: %w", name, f.Name, err)
		}
	}
	return nil
}

// data returns the data folder, which need not exist.
func (a *app) data() (string, error) {
	if a.dataDir != "" {
		return a.dataDir, nil
	}
	if base := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(base) {
		return filepath.Join(base, "roundtable"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", usagef("there is no default data folder, because %w; name one with --data", err)
	}
	switch runtime.GOOS {
	case "darwin":
		return filepath.Join(home, "Library", "Application Support", "roundtable"), nil
	case "windows":
		return filepath.Join(cmp.Or(os.Getenv("LocalAppData"), home), "roundtable"), nil
	}
	return filepath.Join(home, ".local", "share", "roundtable"), nil
}

// command words a command that reaches the same runs as this one, ready to paste.
func (a *app) command(words ...string) string {
	return "roundtable " + strings.Join(words, " ") + a.again
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

func shellWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
