package cli

import (
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"
)

const (
	// pageSize is the most that the API gives at once.
	pageSize     = 500
	defaultLimit = 50
)

func addLimit(cmd *cobra.Command, limit *uint) {
	cmd.Flags().UintVar(limit, "limit", defaultLimit, "list at most `N`; 0 lists all")
}

const momentForms = `2026-03-01 or "2026-03-01 14:30" in local time, RFC 3339, or an age such as 36h`

// moment reads the value of a flag that takes a time. It is nil if the flag is not set.
func moment(flag, text string) (*timestamppb.Timestamp, error) {
	if text == "" {
		return nil, nil
	}
	if age, err := time.ParseDuration(text); err == nil && age >= 0 {
		return timestamppb.New(time.Now().Add(-age)), nil
	}
	for _, layout := range []string{time.DateOnly, "2006-01-02 15:04", time.DateTime, time.RFC3339} {
		if at, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return timestamppb.New(at), nil
		}
	}
	return nil, usagef("--%s %q is not a time; write %s", flag, text, momentForms)
}

func pageFor(limit uint) int32 {
	if limit == 0 {
		return pageSize
	}
	return int32(min(limit, pageSize))
}

// collect reads the pages of a list until it has limit items, or all of them if limit is zero.
func collect[T any](limit uint, page func(token string) (items []T, next string, err error)) (all []T, err error) {
	for token := ""; ; {
		var items []T
		if items, token, err = page(token); err != nil {
			return nil, err
		}
		if all = append(all, items...); limit > 0 && uint(len(all)) >= limit {
			return all[:limit], nil
		} else if token == "" {
			return all, nil
		}
	}
}

// list prints a response under --json, and otherwise its items as a table. header has a word for each column.
func list[T any](a *app, response proto.Message, items []T, plural, header string, row func(T) []string) error {
	switch {
	case a.json:
		return printJSON(response)
	case len(items) == 0:
		a.err.Say("There are no %s.", plural)
		return nil
	}
	rows := make([][]string, len(items))
	for i, item := range items {
		rows[i] = row(item)
	}
	a.out.Table(strings.Fields(header), rows)
	return nil
}
