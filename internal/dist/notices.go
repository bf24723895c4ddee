package main

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const preface = `Roundtable is built from the software below, unmodified, and each part is under its own licence.
The source of a Go module, including any under the Mozilla Public License, is at its name and version:
go mod download NAME@VERSION
`

// pdfium holds the licences of what is inside go-pdfium's WebAssembly file, which that module does not carry.
//
//go:embed pdfium-licences.txt
var pdfium string

var legalName = regexp.MustCompile(`(?i)^(licen[sc]e|copying|notice|patents)([-_][\w-]+)?(\.(txt|md))?$`)

// notices returns the licence and notice files of Go and of every package that is linked for the target. Equal texts
// are given once. A package with none is an error.
func (t target) notices() ([]byte, error) {
	listed, err := t.goCommand("list", "-deps", "-f",
		"{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}}\t{{.Dir}}\t{{$.Dir}}{{end}}{{end}}", program)
	if err != nil {
		return nil, err
	}
	root, err := t.goCommand("env", "GOROOT")
	if err != nil {
		return nil, err
	}
	holders := map[string][]string{pdfium: {"PDFium"}}
	for line := range strings.SplitSeq("Go\t"+root+"\t"+root+"\n"+listed, "\n") {
		fields := strings.Split(line, "\t")
		texts, err := legalTexts(fields[1], fields[2])
		if err != nil {
			return nil, err
		} else if len(texts) == 0 {
			return nil, fmt.Errorf("%s has no licence file in %s", fields[0], fields[1])
		}
		for _, text := range texts {
			if !slices.Contains(holders[text], fields[0]) {
				holders[text] = append(holders[text], fields[0])
			}
		}
	}
	var sections []string
	for text, names := range holders {
		sections = append(sections, fmt.Sprintf("\n%s\n%s\n\n%s", strings.Repeat("=", 80), strings.Join(names, "\n"), text))
	}
	slices.Sort(sections)
	return []byte(preface + strings.Join(sections, "")), nil
}

// legalTexts reads the licence and notice files in a package's folder, and in those above it up to its module's.
func legalTexts(module, dir string) (texts []string, err error) {
	for ; len(dir) >= len(module); dir = filepath.Dir(dir) {
		files, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			if file.IsDir() || !legalName.MatchString(file.Name()) {
				continue
			}
			text, err := os.ReadFile(filepath.Join(dir, file.Name()))
			if err != nil {
				return nil, err
			}
			texts = append(texts, string(text))
		}
	}
	return texts, nil
}
