package bus

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"testing"
	"testing/synctest"
)

func TestABufferedPipePassesEverythingOnInOrder(t *testing.T) {
	near, far := net.Pipe()
	p, random := buffer(near), rand.NewChaCha8([32]byte{})
	defer p.Close()
	sent := make([]byte, 5*maxUnsentBytes)
	_, _ = random.Read(sent)
	go func() {
		piece := make([]byte, 0, 9000)
		for rest := sent; len(rest) > 0; rest = rest[len(piece):] {
			piece = append(piece[:0], rest[:min(len(rest), 1+int(random.Uint64()%9000))]...)
			_, _ = p.Write(piece)
		}
	}()
	got := make([]byte, len(sent))
	if _, err := io.ReadFull(far, got); err != nil || !bytes.Equal(got, sent) {
		t.Errorf("other bytes came, and %v", err)
	}
}

func TestAWriteWaitsOnlyForRoomAndEndsWithThePipe(t *testing.T) {
	for _, closeFarEnd := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			near, far := net.Pipe()
			p := buffer(near)
			var writes int
			var err error
			go func() {
				for ; err == nil; writes++ {
					_, err = p.Write(make([]byte, maxUnsentBytes))
				}
			}()
			// One write is being passed on, and one fills the buffer.
			if synctest.Wait(); writes != 2 {
				t.Errorf("%d writes ended with no reader", writes)
			}
			if closeFarEnd {
				far.Close()
			} else {
				p.Close()
			}
			if synctest.Wait(); !errors.Is(err, io.ErrClosedPipe) && !errors.Is(err, net.ErrClosed) {
				t.Errorf("got %v", err)
			}
		})
	}
}
