package projection_test

import (
	"testing"

	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/internal/testdb"
	"github.com/roundtable/roundtable/pkg/eventstore"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/projection"
)

// BenchmarkFilterRunningRuns is the worst case of a list. The indexes by team and submitter leave running runs out, so
// it passes all 10,000 that a tenant may have, and none fits.
func BenchmarkFilterRunningRuns(b *testing.B) {
	for name, url := range map[string]string{"sqlite": "", "postgres": testdb.URL(b)} {
		b.Run(name, func(b *testing.B) {
			r := openReader(b, url)
			if err := r.Store.Commit(b.Context(), eventstore.Commit{Statements: []eventstore.Statement{{SQL: `
				WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 10000)
				INSERT INTO runs SELECT 'run_' || n, 'default', 'conv_' || n, 1, 'common', 'admin', n, 1, 0, 0, '', $1 FROM numbers`,
				Args: []any{make([]byte, 300)},
			}}}); err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				found, _, err := r.Runs(b.Context(), "default", &pb.ListRunsRequest{Team: "rare"}, projection.Page{Size: 50})
				if len(testbed.Must(found, err)(b)) > 0 {
					b.Fatal(found)
				}
			}
		})
	}
}
