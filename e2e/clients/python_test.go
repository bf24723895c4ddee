//go:build unix

package clients

import "testing"

func TestTheBlockingPythonClient(t *testing.T) {
	t.Parallel()
	cmd, w := python.command(t, "$PROJECT/venv/bin/python $PROJECT/blocking.py"), newWorld(t)
	cmd.Env = w.environment(w.URL)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v:\n%s", err, out)
	}
}
