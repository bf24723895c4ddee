// Example puts a question about a folder to a team: go run ./clients/go/example QUESTION FOLDER
package main

import (
	"bufio"
	"context"
	"fmt"
	"log"
	"os"

	"github.com/roundtable/roundtable/pkg/client"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("give a question and a folder")
	}
	ctx, terminal := context.Background(), bufio.NewScanner(os.Stdin)
	input := func(format string, args ...any) string {
		fmt.Printf(format, args...)
		terminal.Scan()
		return terminal.Text()
	}

	c, err := client.Open(client.Config{}) // reads ROUNDTABLE_SERVER and ROUNDTABLE_TOKEN
	if err != nil {
		log.Fatal(err)
	}
	run, err := c.Ask(ctx, &pb.SubmitRunRequest{Request: os.Args[1]}, os.Args[2])

	for err == nil && run.EndedAt == nil {
		if len(run.Approvals) == 0 {
			run, err = c.Answer(ctx, run.Id, input("%q ", run.Question))
		} else if call := run.Approvals[0]; input("Run %s with %s? [y/N] ", call.Tool, call.Arguments) == "y" {
			run, err = c.Approve(ctx, call.Id, "")
		} else {
			run, err = c.Deny(ctx, call.Id, "Not now.")
		}
	}

	if err != nil {
		log.Fatal(err)
	} else if run.Report == nil {
		log.Fatal("There is no report: ", run.Error.GetMessage())
	}
	fmt.Println(run.Report.Markdown)
}
