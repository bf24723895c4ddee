// Command dist builds the release archives and their checksums. `make dist` runs it at the top of a checkout.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	program   = "./cmd/roundtable"
	checksums = "SHA256SUMS"
)

func main() {
	log.SetFlags(0)
	version := flag.String("version", "", "the version, for the names of the archives")
	ldflags := flag.String("ldflags", "", "the linker's flags")
	out := flag.String("out", "dist", "the folder to write to")
	flag.Parse()
	if err := os.MkdirAll(*out, 0o755); err != nil {
		log.Fatal(err)
	}
	for _, platform := range flag.Args() {
		goos, goarch, ok := strings.Cut(platform, "/")
		if !ok {
			log.Fatalf("%q is no platform; write OS/ARCH, such as linux/amd64", platform)
		}
		if err := (target{goos, goarch}).release(*out, *version, *ldflags); err != nil {
			log.Fatalf("%s: %v", platform, err)
		}
	}
	if err := sum(*out); err != nil {
		log.Fatal(err)
	}
}

type target struct{ os, arch string }

// goCommand runs go for the target, with no cgo and with go.mod's own versions, and returns what it prints.
func (t target) goCommand(args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "GOOS="+t.os, "GOARCH="+t.arch, "CGO_ENABLED=0", "GOWORK=off"), os.Stderr
	out, err := cmd.Output()
	return strings.TrimSpace(string(out)), err
}

func (t target) release(out, version, ldflags string) error {
	name := strings.Join([]string{"roundtable", strings.ReplaceAll(version, "/", "-"), t.os, t.arch}, "_")
	binary, extension, pack := "roundtable", ".tar.gz", writeTar
	if t.os == "windows" {
		binary, extension, pack = "roundtable.exe", ".zip", writeZip
	}
	log.Println(filepath.Join(out, name+extension))
	scratch, err := os.MkdirTemp("", "dist")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if _, err := t.goCommand("build", "-trimpath", "-ldflags", ldflags, "-o", filepath.Join(scratch, binary), program); err != nil {
		return err
	}
	built, buildErr := os.ReadFile(filepath.Join(scratch, binary))
	licence, licenceErr := os.ReadFile("LICENSE")
	notices, err := t.notices()
	if err := errors.Join(buildErr, licenceErr, err); err != nil {
		return err
	}
	archive, err := os.Create(filepath.Join(out, name+extension))
	if err != nil {
		return err
	}
	return errors.Join(pack(archive, []entry{
		{name + "/" + binary, 0o755, built}, {name + "/LICENSE", 0o644, licence}, {name + "/THIRD_PARTY_NOTICES", 0o644, notices},
	}), archive.Close())
}

// sum writes the checksum of every file in a folder, as sha256sum does.
func sum(dir string) error {
	files, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	var lines []byte
	for _, file := range files {
		if file.Name() == checksums || strings.HasPrefix(file.Name(), ".") || file.IsDir() {
			continue
		}
		content, err := os.ReadFile(filepath.Join(dir, file.Name()))
		if err != nil {
			return err
		}
		lines = fmt.Appendf(lines, "%x  %s\n", sha256.Sum256(content), file.Name())
	}
	return os.WriteFile(filepath.Join(dir, checksums), lines, 0o644)
}
