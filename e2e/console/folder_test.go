package console

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/node"
	"github.com/roundtable/roundtable/pkg/team"
)

// folder writes files, given as text by path, to a new folder.
func folder(t *testing.T, name string, files map[string]string) string {
	dir, content := filepath.Join(t.TempDir(), name), fstest.MapFS{}
	for path, text := range files {
		content[path] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(dir, content); err != nil {
		t.Fatal(err)
	}
	return dir
}

// repository is a folder of which the command line takes reports/incident.md and one more file.
func repository(t *testing.T, path, text string) string {
	dir := folder(t, "work", map[string]string{
		"reports/incident.md": testbed.Incident, path: text, ".env": "KEY=secret", ".git/config": "[core]",
		".gitignore": "build/", "build/out.txt": "Built.", "reports/.gitignore": "*.key", "reports/private.key": "secret",
	})
	if err := os.Symlink(file(t, "outside.txt", "secret"), filepath.Join(dir, "link.txt")); err != nil {
		t.Fatal(err)
	}
	return dir
}

func (b *tab) drop(paths ...string) {
	b.t.Helper()
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: paths, DragOperationsMask: 1}
	for _, step := range []input.DispatchDragEventType{input.DispatchDragEventTypeDragEnter, input.DispatchDragEventTypeDragOver, input.DispatchDragEventTypeDrop} {
		testbed.Must(chromedp.Call(b.ctx, input.DispatchDragEvent, input.DispatchDragEventParams{Type: step, X: 600, Y: 250, Data: data}))(b.t)
	}
}

func documentsOfLatest(t *testing.T, s *testbed.Server) (paths []string) {
	r := testbed.Must(s.ListRuns(t.Context(), &pb.ListRunsRequest{}))(t).Runs[0]
	for _, doc := range testbed.Must(s.ListRunDocuments(t.Context(), &pb.ListRunDocumentsRequest{RunId: r.Id}))(t).Documents {
		paths = append(paths, doc.Path)
	}
	return paths
}

func TestDroppedFilesAndFoldersAreAllKept(t *testing.T) {
	config := node.Config{Limits: node.DefaultLimits, Teams: []*team.Team{testbed.Team(t, testbed.TeamFile(script.New(t, script.Good), ""))}}
	config.Limits.Documents = 3
	s, notes := testbed.Start(t, config), file(t, "notes.txt", "Other notes.")
	b := signIn(t, s.URL, testbed.Token)
	b.write("Your question", "Why?")
	b.drop(repository(t, "notes.txt", "Notes."))
	b.sees(".composer output", "2 files")
	b.drop(notes)
	b.drop(notes, folder(t, "many", map[string]string{"a": "a", "b": "b", "c": "c", "d": "d"}))
	b.sees(".files li", "many/", "More than 3 files")
	b.press("Start")
	b.sees(".problem", "“many/” was not sent")
	b.look("dropped")
	b.press("Remove many/")
	b.press("Start")
	b.sees(".coverage")
	if got := documentsOfLatest(t, s); !slices.Equal(got, []string{"notes (2).txt", "notes.txt", "reports/incident.md"}) {
		t.Errorf("the run got %q", got)
	}
}

func TestAFolderGoesToTheChosenTeamAsTheCommandLineWouldSendIt(t *testing.T) {
	const large = 5 << 20 // more than one call of the API carries
	dir := repository(t, "video.bin", string(make([]byte, large)))
	s := testbed.Start(t, node.Config{Teams: []*team.Team{
		testbed.Team(t, "name: dry\nmodels: {main: {provider: offline}}\nseats: [{id: alpha, role: Finds causes}]"),
		testbed.Team(t, testbed.TeamFile(script.New(t, script.Good), "")),
	}})
	b := signIn(t, s.URL, testbed.Token)
	b.write("Your question", "Why?")
	b.reach("Add a folder")
	b.do(chromedp.SetUploadFiles(chromedp.CSS("input[webkitdirectory]"), []string{dir}))
	b.sees(".composer output", "2 files")
	b.sees(".left-out", "6 files in “work” left out")
	b.sees(".files li:first-child", "video.bin", "Cannot be read")
	b.reach("dry")
	b.do(chromedp.KeyEvent(kb.ArrowDown))
	b.look("teams")
	b.press("Start")
	b.sees(".coverage", "reports/incident.md", "video.bin")

	r := testbed.Must(s.ListRuns(t.Context(), &pb.ListRunsRequest{}))(t).Runs[0]
	docs := testbed.Must(s.ListRunDocuments(t.Context(), &pb.ListRunDocumentsRequest{RunId: r.Id}))(t).Documents
	if r.Team != "test" || len(docs) != 2 || docs[0].Path != "reports/incident.md" || docs[1].Size != large {
		t.Errorf("the team %s got %v", r.Team, docs)
	}
}
