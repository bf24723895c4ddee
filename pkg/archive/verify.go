package archive

import (
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/roundtable/roundtable/pkg/documents"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/promises"
	"github.com/roundtable/roundtable/pkg/run"
)

// Summary counts what Verify has checked.
type Summary struct {
	RunID string
	// Documents counts those that evidence came from; the file holds only the digests of the others.
	Events, Facts, Quotes, Documents int
	// Differences lists, for a run of an earlier edition, what this version would judge, word or extract otherwise.
	// Those parts of the file are taken as recorded.
	Differences []string
}

// Verify re-checks an export, and needs nothing else. Its error has a line for each fault. The layout of the JSON, its
// line ends and a byte order mark do not matter. docs/promises.md says what a pass does and does not prove.
func Verify(file []byte, limits ...documents.Option) (Summary, error) {
	return verify(file, run.Edition, limits)
}

// verifier collects what is found in an export.
type verifier struct {
	*pb.Export
	// earlier is true if the run is of an earlier edition than the checks and wording at hand.
	earlier     bool
	faults      []error
	differences []string
}

// fault notes something, unless it is nil, that no version could have written.
func (v *verifier) fault(err error) { v.faults = append(v.faults, err) }

// differs notes something that this version would not have written.
func (v *verifier) differs(err error) {
	if v.earlier {
		v.differences = append(v.differences, err.Error())
	} else {
		v.fault(err)
	}
}

func verify(file []byte, edition uint32, limits []documents.Option) (Summary, error) {
	export, err := decode(file)
	if err != nil {
		return Summary{}, err
	}
	v := &verifier{Export: export, earlier: export.Events[0].GetRunSubmitted().GetEdition() < edition}
	v.fault(checkDigests(export))
	v.fault(promises.Check(promises.History{Events: export.Events}))
	var cited int
	state := v.rejudge()
	if state != nil {
		cited = v.checkSources(state, limits)
	}
	if err := errors.Join(v.faults...); err != nil {
		return Summary{}, err
	}
	summary := Summary{RunID: state.ID, Events: len(state.Log), Facts: len(state.Facts), Documents: cited, Differences: v.differences}
	for _, fact := range state.Facts {
		for _, c := range fact.Evidence {
			if c.Quote != "" {
				summary.Quotes++
			}
		}
	}
	return summary, nil
}

func decode(file []byte) (*pb.Export, error) {
	export := &pb.Export{}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), file)
	if err == nil {
		err = protojson.Unmarshal(text, export)
	}
	if err != nil {
		// A file of a later format is better named as such than by the first field that is new.
		_ = protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(text, export)
	}
	switch {
	case export.Format != Format && strings.HasPrefix(export.Format, "roundtable-export/"):
		return nil, fmt.Errorf("the file has the format %.40q, and this version of Roundtable reads %q", export.Format, Format)
	case err != nil:
		return nil, fmt.Errorf("the file is not a Roundtable export, or is damaged: %w; `roundtable runs export RUN` writes one", err)
	case export.Format != Format || export.Run == nil || len(export.Events) == 0:
		return nil, errors.New("the file is not a Roundtable export: it lacks the format, the run or the events")
	}
	return export, nil
}

func checkDigests(export *pb.Export) error {
	digests, err := chain(export.Events)
	if err != nil {
		return err
	}
	for i, digest := range digests[:min(len(digests), len(export.EventDigests))] {
		if digest != export.EventDigests[i] {
			return fmt.Errorf("event %d (%.40s) has been altered: it does not match its digest", i+1, export.Events[i].Type)
		}
	}
	if len(digests) != len(export.EventDigests) {
		return fmt.Errorf("events have been added or removed: there are %d, and %d digests", len(digests), len(export.EventDigests))
	}
	return nil
}
