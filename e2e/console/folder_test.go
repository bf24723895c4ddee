package console

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/node"
	"github.com/roundtable/roundtable/pkg/team"
)

func TestAFolderGoesToTheChosenTeamWithoutItsHiddenFiles(t *testing.T) {
	const large = 5 << 20 // more than one call of the API carries
	dir := t.TempDir()
	if err := os.CopyFS(dir, fstest.MapFS{
		"reports/incident.md": {Data: []byte(testbed.Incident)}, "video.bin": {Data: make([]byte, large)},
		".env": {Data: []byte("KEY=secret")}, ".git/config": {Data: []byte("[core]")},
	}); err != nil {
		t.Fatal(err)
	}
	s := testbed.Start(t, node.Config{Teams: []*team.Team{
		testbed.Team(t, "name: dry\nmodels: {main: {provider: offline}}\nseats: [{id: alpha, role: Finds causes}]"),
		testbed.Team(t, testbed.TeamFile(script.New(t, script.Good), "")),
	}})
	b := signIn(t, s.URL, testbed.Token)
	b.write("Your question", "Why?")
	b.reach("Add a folder")
	b.do(chromedp.SetUploadFiles(chromedp.CSS("input[webkitdirectory]"), []string{dir}))
	b.sees(".composer output", "2 files")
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
