package terminal

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"golang.org/x/term"

	"github.com/roundtable/roundtable/internal/words"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// Prompter puts a run's questions and approvals to the person at a terminal. Its methods return io.EOF if the person
// leaves the matter for later, and the context's error if that ends first.
type Prompter struct {
	screen *Screen
	in     *bufio.Reader
	// reading is set while a line is being read, which may outlast the prompt that asked for it.
	reading chan typed
}

type typed struct {
	line string
	err  error
}

// NewPrompter returns nil unless standard input and the screen are both a terminal.
func NewPrompter(screen *Screen) *Prompter {
	if !screen.terminal || !term.IsTerminal(int(os.Stdin.Fd())) {
		return nil
	}
	return &Prompter{screen: screen, in: bufio.NewReader(os.Stdin)}
}

func (p *Prompter) read(ctx context.Context, prompt string) (string, error) {
	select {
	case <-p.reading: // it was typed for a prompt that is gone, and must not answer this one
		p.reading = nil
	default:
	}
	if p.reading == nil {
		p.reading = make(chan typed, 1)
		go func(to chan<- typed) {
			line, err := p.in.ReadString('\n')
			to <- typed{strings.TrimSpace(line), err}
		}(p.reading)
	}
	fmt.Fprint(p.screen.styled, prompt+accent.Render(" › "))
	var got typed
	select {
	case got = <-p.reading:
		p.reading = nil
	case <-ctx.Done():
		got.err = ctx.Err()
	}
	if got.err != nil {
		p.screen.print("")
	}
	return got.line, got.err
}

// Answer asks a run's question.
func (p *Prompter) Answer(ctx context.Context, r *pb.Run) (*pb.AnswerRunRequest, error) {
	p.screen.Question(r)
	hint := "Ctrl-D leaves it for later."
	if r.QuestionTask != "" {
		hint = "/gap lets the task end as a gap. " + hint
	}
	p.screen.print(faint.Render("  " + hint))
	for {
		line, err := p.read(ctx, "Answer")
		switch {
		case err != nil:
			return nil, err
		case line == "/gap" && r.QuestionTask != "":
			return &pb.AnswerRunRequest{RunId: r.Id, Task: r.QuestionTask, AcceptGap: true}, nil
		case line != "":
			return &pb.AnswerRunRequest{RunId: r.Id, Task: r.QuestionTask, Answer: line}, nil
		}
	}
}

// Decide shows the calls of one turn, and returns a decision on all of them or on the first. No key is a default.
func (p *Prompter) Decide(ctx context.Context, batch []*pb.Approval) (*pb.DecideApprovalRequest, error) {
	req := &pb.DecideApprovalRequest{ApprovalId: batch[0].Id}
	for i, a := range batch {
		p.screen.Approval(a)
		p.screen.print("")
		if i > 0 {
			req.MoreApprovalIds = append(req.MoreApprovalIds, a.Id)
		}
	}
	options := "[a]pprove, [e]dit, [d]eny or [l]ater"
	if len(batch) > 1 {
		options = fmt.Sprintf("These %d calls: [a]pprove all, [d]eny all, [o]ne at a time or [l]ater", len(batch))
	}
	for {
		line, err := p.read(ctx, options)
		if err != nil {
			return nil, err
		}
		switch strings.ToLower(line) {
		case "a", "approve", "y", "yes":
			req.Approve = true
			return req, nil
		case "d", "deny", "n", "no":
			req.Reason, err = p.read(ctx, "Why? The seat is told")
			return req, err
		case "l", "later":
			return nil, io.EOF
		case "o", "one":
			p.screen.print("")
			return p.Decide(ctx, batch[:1])
		case "e", "edit":
			if len(batch) > 1 {
				continue
			}
			if req.Arguments, err = p.edit(ctx, batch[0].Arguments); req.Arguments != "" || err != nil {
				req.Approve = true
				return req, err
			}
		}
	}
}

// edit returns new arguments that the person has seen and approved, or none.
func (p *Prompter) edit(ctx context.Context, arguments string) (edited string, err error) {
	if editor := strings.Fields(cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"))); len(editor) == 0 {
		if edited, err = p.read(ctx, "The new arguments, as JSON on one line"); err != nil {
			return "", err
		}
	} else if edited, err = inEditor(editor, words.Exact(arguments)+"\n"); err != nil {
		p.screen.Say("Cannot edit with %s: %v", editor[0], err)
		return "", nil
	}
	if err := json.Unmarshal([]byte(edited), new(map[string]json.RawMessage)); err != nil {
		p.screen.Say("That is not a JSON object: %v", err)
		return "", nil
	}
	p.screen.arguments("Edited to", edited)
	line, err := p.read(ctx, "Approve the call with these? [y]es or [n]o")
	if err != nil || !strings.EqualFold(line, "y") && !strings.EqualFold(line, "yes") {
		return "", err
	}
	return edited, nil
}

func inEditor(editor []string, text string) (string, error) {
	f, err := os.CreateTemp("", "roundtable-arguments-*.json")
	if err != nil {
		return "", err
	}
	defer os.Remove(f.Name())
	_, err = f.WriteString(text)
	if err = cmp.Or(err, f.Close()); err != nil {
		return "", err
	}
	cmd := exec.Command(editor[0], append(editor[1:], f.Name())...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stderr, os.Stderr // standard output may be the report's file
	if err := cmd.Run(); err != nil {
		return "", err
	}
	edited, err := os.ReadFile(f.Name())
	return string(edited), err
}
