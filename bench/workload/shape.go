package workload

import (
	"errors"
	"strconv"
	"strings"
)

// Shape is the size of Roundtable's job, written as SEATSxTURNS. In all turns but its last, a seat reads a document.
type Shape struct{ Seats, Turns int }

// Reference is the shape of the reference run.
var Reference = Shape{Branches, 2}

func (s Shape) String() string { return strconv.Itoa(s.Seats) + "x" + strconv.Itoa(s.Turns) }

// Set makes Shape a flag.
func (s *Shape) Set(text string) error {
	seats, turns, _ := strings.Cut(text, "x")
	s.Seats, _ = strconv.Atoi(seats)
	if s.Turns, _ = strconv.Atoi(turns); s.Seats < 2 || s.Turns < 2 {
		return errors.New("a shape is like 3x2, with at least two of each")
	}
	return nil
}
