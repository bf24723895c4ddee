package console

import (
	"net/http"
	"strings"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/report"
)

// maxListed is how many documents of each kind the coverage names. Unread ones are all named.
const maxListed = 100

// reply is a report in the parts that the pages lay out.
type reply struct {
	*pb.Run
	// Risks is the section "Gaps and risks" without the gaps, which open it and which the pages put in plainer words.
	Notice, Answer, Risks string
}

func replyOf(r *pb.Run) *reply {
	notice, answer, sections := report.Split(r.Report)
	const bullet = "\n- "
	items := strings.Split(sections["Gaps and risks"], bullet)
	risks := items[min(1+len(r.Report.Gaps), len(items)):]
	return &reply{r, notice, answer, strings.Join(append([]string{""}, risks...), bullet)}
}

// covered is the documents that were seen to the same extent.
type covered struct {
	badge
	Number, Unlisted int
	Documents        []*pb.Document
	X, Width         string
}

func reportPage(v *visit, r *runView) error {
	docs, err := everyPage(func(token string) ([]*pb.Document, string, error) {
		res, err := v.ListRunDocuments(v.ctx, &pb.ListRunDocumentsRequest{RunId: r.Id, PageSize: widestPage, PageToken: token})
		return res.GetDocuments(), res.GetNextPageToken(), err
	})
	if err != nil {
		return err
	}
	var sources []factView
	for _, id := range r.Report.CitedFacts {
		if fact := r.State.FindFact(id); fact != nil {
			sources = append(sources, factOf(r.State, fact))
		}
	}
	return v.showTab(r, "report", struct {
		Reply     *reply
		Coverage  []covered
		Conflicts []conflict
		Sources   []factView
	}{replyOf(r.Run), coverageOf(report.Cover(r.State, docs), len(docs)), conflictsOf(r.State), sources})
}

func coverageOf(c report.Coverage, total int) (groups []covered) {
	before := 0
	add := func(b badge, number int, docs []*pb.Document) {
		if number > 0 {
			groups = append(groups, covered{b, number, number - len(docs), docs, share(float64(before), float64(total)), share(float64(number), float64(total))})
			before += number
		}
	}
	named := func(paths []string) (docs []*pb.Document) {
		for _, path := range paths[:min(len(paths), maxListed)] {
			docs = append(docs, &pb.Document{Path: path})
		}
		return docs
	}
	add(badge{"Read whole", "good"}, len(c.Whole), named(c.Whole))
	add(badge{"Read in part", "busy"}, len(c.Part), named(c.Part))
	add(badge{"Never opened", "warn"}, len(c.Unopened), named(c.Unopened))
	add(badge{"Could not be read", "bad"}, len(c.Unread), c.Unread)
	return groups
}

// download sends the report, or the whole run as the file that `roundtable verify` checks.
func download(v *visit) error {
	res, err := v.GetRun(v.ctx, &pb.GetRunRequest{RunId: v.id()})
	if err != nil {
		return err
	}
	var content []byte
	file, r := v.r.PathValue("file"), res.Run
	switch {
	case file == "run.json":
		content, err = v.Export(v.ctx, r.Id)
	case file == "report.md" && r.Report != nil:
		content = []byte(r.Report.Markdown)
	case file == "report.html" && r.Report != nil:
		content, err = report.HTML(r)
	default:
		err = refusal{http.StatusNotFound, "This run has no such file."}
	}
	if err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "application/octet-stream")
	v.w.Header().Set("Content-Disposition", `attachment; filename="`+r.Id+"-"+file+`"`)
	_, _ = v.w.Write(content) // nobody is left to tell
	return nil
}
