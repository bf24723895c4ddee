//go:build unix

package clients

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/roundtable/roundtable/internal/testbed"
)

var seed = flag.Uint64("seed", 1, "the seed of the .gitignore files")

// randomTrees returns many small trees, each with .gitignore files at two depths.
func randomTrees() map[string]string {
	random := rand.New(rand.NewPCG(*seed, 0))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	patterns := func() (lines string) {
		for range 1 + random.IntN(4) {
			parts := make([]string, 1+random.IntN(3)*random.IntN(2))
			for i := range parts {
				parts[i] = pick("a", "b", "a", "b", "x.md", "*.md", "*", "**", "?", "[!a]", "y*")
			}
			lines += pick("", "", "!") + pick("", "", "/") + strings.Join(parts, "/") + pick("", "", "/", " ") + "\n"
		}
		return lines
	}
	files := map[string]string{}
	for i := range 100 {
		top := fmt.Sprintf("docs/%d/", i)
		files[top+".gitignore"], files[top+"a/.gitignore"] = patterns(), patterns()
		for _, name := range []string{"x.md", "y", "a/x.md", "a/a/x.md", "a/b/y", "a/b/a/x.md", "b/a", "b/b/x.md"} {
			files[top+name] = "The same text."
		}
	}
	return files
}

func TestEachClientSkipsWhatGitDoes(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	files, w := randomTrees(), &world{dir: t.TempDir()}
	w.write(t, files)
	git := exec.Command("sh", "-ec", "git init -q; git ls-files --others --exclude-per-directory=.gitignore -x .gitignore")
	git.Dir, git.Env = w.dir+"/docs", []string{"PATH=" + os.Getenv("PATH")}
	kept := strings.Fields(string(testbed.Must(git.Output())(t)))
	slices.Sort(kept)
	c := testCase{Files: files, Steps: []step{{call: call{Do: "upload", Paths: []string{"docs"}}, Want: want{Documents: kept}}}}
	inEachLanguage(t, c.play)
}
