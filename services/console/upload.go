package console

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/roundtable/roundtable/pkg/documents/disk"
)

const (
	// maxListingBytes has room for the names of a few hundred thousand files.
	maxListingBytes = 32 << 20
	siftTimeout     = 20 * time.Second
)

// attachment is an uploaded file, as the script gets it and as the form sends it back.
type attachment struct {
	Path   string `json:"path"`
	Digest string `json:"digest"`
	Unread string `json:"unread,omitempty"`
}

// upload takes one file as soon as it is chosen, so that the person learns whether it can be read before the run starts.
func (c *Console) upload(v *visit) error {
	file, limit := attachment{Path: v.query("path")}, c.config.DocumentBytes
	tooLarge := refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("It is larger than the limit of %s.", humanize.IBytes(uint64(limit)))}
	if v.r.ContentLength > limit {
		return tooLarge
	}
	put, err := v.Put(v.ctx, file.Path, http.MaxBytesReader(v.w, v.r.Body, limit))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return tooLarge
	} else if err != nil {
		return err
	}
	file.Digest, file.Unread = put.Digest, put.UnreadReason
	return v.reply(file)
}

// sift takes the names in a folder, and answers with those to upload: the ones that the command line would take.
func (c *Console) sift(v *visit) error {
	if !v.me.Submits() {
		return refusal{http.StatusForbidden, "Uploading needs the submitter role."}
	}
	var listing disk.Listing
	err := json.NewDecoder(http.MaxBytesReader(v.w, v.r.Body, maxListingBytes)).Decode(&listing)
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("The names of its files take more than %s. Choose a smaller folder.", humanize.IBytes(maxListingBytes))}
	} else if err != nil {
		return unreadable(err)
	}
	ctx, stop := context.WithTimeoutCause(v.ctx, siftTimeout, fmt.Errorf("its .gitignore files take more than %s to apply; choose a smaller folder", siftTimeout))
	defer stop()
	taken, err := listing.Collect(ctx, c.config.Documents)
	if err != nil {
		return refusal{http.StatusBadRequest, sentence(cmp.Or(context.Cause(ctx), err).Error())}
	} else if len(taken) == 0 {
		return refusal{http.StatusBadRequest, "It has no files but hidden ones and those that .gitignore excludes."}
	}
	return v.reply(taken)
}

func (v *visit) reply(value any) error {
	v.w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(v.w).Encode(value)
}
