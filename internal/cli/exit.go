package cli

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"

	"connectrpc.com/connect/v2"
)

// The exit codes, besides 0.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitWaiting     = 3
	exitGaps        = 4
	exitInterrupted = 130
)

// exitError ends a command with a code. err is nil if all has been said.
type exitError struct {
	code int
	err  error
}

func (e exitError) Error() string { return fmt.Sprint(e.err) }

func usagef(format string, args ...any) error { return usage(fmt.Errorf(format, args...)) }

// usage marks an error, if there is one, as a fault in what the command was given.
func usage(err error) error {
	if err == nil {
		return nil
	}
	return exitError{exitUsage, err}
}

// exit says what went wrong, if anything, and returns the exit code.
func (a *app) exit(ctx context.Context, err error) int {
	exit, decided := errors.AsType[exitError](err)
	switch {
	case err == nil:
		return 0
	case decided:
	case ctx.Err() != nil:
		return exitInterrupted
	case connect.CodeOf(err) == connect.CodeInvalidArgument:
		exit = exitError{exitUsage, err}
	default:
		exit = exitError{exitFailed, err}
	}
	if exit.err != nil {
		a.err.Fail(a.explain(exit.err))
	}
	return exit.code
}

// explain words an error from the API with its cause and remedy.
func (a *app) explain(err error) string {
	failure, ok := errors.AsType[*connect.Error](err)
	if !ok {
		return err.Error()
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Sprintf("the certificate of %s is not trusted: %v; name its issuer with --tls-ca FILE", a.address, untrusted.Err)
	}
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return fmt.Sprintf("cannot reach the server at %s: %v; check the address, and that `roundtable serve` is running there", a.address, network.Err)
	}
	switch {
	case failure.Code() == connect.CodeUnauthenticated && os.Getenv(tokenVariable) != "":
		return fmt.Sprintf("%s was refused: %s; an admin can make a token with `roundtable tokens create`", tokenVariable, failure.Message())
	case failure.Code() == connect.CodeUnauthenticated:
		return fmt.Sprintf("%s does not know the data folder's admin token; set %s, or name the server's folder with --data", a.address, tokenVariable)
	case failure.Code() == connect.CodeNotFound && strings.HasPrefix(failure.Message(), "there is no run "):
		return failure.Message() + "; `" + a.command("runs list") + "` shows the ids"
	case !failure.IsRemote() && a.address != "":
		return fmt.Sprintf("%s did not answer as a Roundtable server does (%v); check the address, and http against https", a.address, err)
	}
	return failure.Message()
}
