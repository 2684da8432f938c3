package text

import (
	"context"
	"runtime"
	"sync"
)

// A batch is large enough to hide the cost of handing it over, and small enough
// that the last ones keep every worker busy.
const (
	batchBytes    = 128 << 10
	documentBytes = 32 // the cost of an empty document, in bytes of text
)

// maxScanners is more workers than one reader can keep busy. Each more would only
// hold text and learn the vocabulary again.
const maxScanners = 16

// Progress is the state of a job on text.
type Progress struct {
	Stage Stage
	Done  int // units of the stage so far
}

// A Stage is a part of a job.
type Stage int

const (
	// Reading counts documents.
	Reading Stage = iota
	// Factoring counts the iterations of the solver.
	Factoring
)

// A scanner spreads a corpus over workers, and collects what they make of it.
type scanner[R any] struct {
	workers  int
	progress func(Progress)
	// onID, if not nil, sees each id in order.
	onID func(string)
	// newWorker returns the function that one goroutine applies to its batches.
	newWorker func() func(texts []string) R
}

// scan returns the result of each batch, in the order of the corpus. The caller
// reads, and takes a batch itself whenever the other workers have enough, so only
// a few batches of text exist at once.
func (s scanner[R]) scan(ctx context.Context, docs Corpus) ([]*R, error) {
	type batch struct {
		texts  []string
		result *R
	}
	if s.workers <= 0 {
		s.workers = runtime.GOMAXPROCS(0)
	}
	s.workers = min(s.workers, maxScanners)
	var (
		queue   = make(chan batch, 4*(s.workers-1))
		helpers sync.WaitGroup
		results []*R
		texts   []string
		own     = s.newWorker()
	)
	drain := func(work func([]string) R) {
		for b := range queue {
			if ctx.Err() == nil {
				*b.result = work(b.texts)
			}
		}
	}
	seen := 0
	submit := func(share bool) {
		b := batch{texts, new(R)}
		seen += len(texts)
		results, texts = append(results, b.result), make([]string, 0, len(texts))
		if share && len(results) < s.workers {
			helpers.Go(func() { drain(s.newWorker()) })
		}
		select {
		case queue <- b:
		default:
			*b.result = own(b.texts)
		}
		if s.progress != nil {
			s.progress(Progress{Stage: Reading, Done: seen})
		}
	}
	read := func() error {
		defer close(queue) // even if the corpus panics, the helpers end
		size := 0
		for doc, err := range docs {
			if err != nil {
				return err
			}
			if err := ctx.Err(); err != nil {
				return err
			}
			if s.onID != nil {
				s.onID(doc.ID)
			}
			texts = append(texts, doc.Text)
			if size += documentBytes + len(doc.Text); size >= batchBytes {
				submit(true)
				size = 0
			}
		}
		submit(false)
		return nil
	}
	err := read()
	drain(own)
	helpers.Wait()
	if err != nil {
		return nil, err
	}
	return results, ctx.Err()
}
