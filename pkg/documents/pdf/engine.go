package pdf

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// engines holds PDFium for each limit on its memory, of which a server has one.
var engines sync.Map

// engine compiles PDFium when the first PDF comes. That takes seconds, so the machine code is kept in the user's cache
// folder. It holds nothing of any document.
func engine(memoryBytes uint64) (pdfium.Pool, error) {
	once, _ := engines.LoadOrStore(memoryBytes, sync.OnceValues(func() (pdfium.Pool, error) {
		config := wazero.NewRuntimeConfig().WithMemoryLimitPages(uint32(memoryBytes / pageBytes))
		if dir, err := os.UserCacheDir(); err == nil {
			if pool, err := startCached(config, filepath.Join(dir, "roundtable", "pdfium")); err == nil {
				return pool, nil
			}
		}
		return start(config)
	}))
	return once.(func() (pdfium.Pool, error))()
}

func startCached(config wazero.RuntimeConfig, dir string) (pdfium.Pool, error) {
	cache, err := wazero.NewCompilationCacheWithDir(dir)
	if err != nil {
		return nil, err
	}
	pool, err := start(config.WithCompilationCache(cache))
	if err != nil {
		_ = os.RemoveAll(dir) // if it is damaged, the next process writes it anew
	}
	return pool, err
}

func start(config wazero.RuntimeConfig) (pdfium.Pool, error) {
	ctx := experimental.WithMemoryAllocator(context.Background(), experimental.MemoryAllocatorFunc(newMemory))
	return webassembly.Init(webassembly.Config{
		Context:  experimental.WithCompilationWorkers(ctx, runtime.GOMAXPROCS(0)),
		MaxTotal: -1,
		// Left nil, this would let PDFium see the whole file system.
		FSConfig: wazero.NewFSConfig(),
		Stdout:   io.Discard,
		Stderr:   io.Discard,
		RuntimeConfig: config.WithCloseOnContextDone(true).
			WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling),
	})
}

// newInstance returns a sandbox for one file, so that no file sees what another left in memory. It stops when ctx
// ends, even within a call.
func newInstance(ctx context.Context, memoryBytes uint64) (instance pdfium.Pdfium, release func(), err error) {
	pool, err := engine(memoryBytes)
	if err == nil {
		instance, err = pool.GetInstanceWithContext(ctx)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%w: %w", ErrEngine, err)
	}
	kill := sync.OnceFunc(func() { _ = instance.Kill() })
	stop := context.AfterFunc(ctx, kill)
	return instance, func() { stop(); kill() }, nil
}
