package nmf

import (
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/par"
)

// A workspace is the workers of a call, and the scratch of some stage of it. The
// zero value works on the caller, in memory that is left to the garbage collector.
type workspace struct {
	*par.Pool
	arena *mem.Arena
}

// newWorkspace returns the workspace of a call, which must close it.
func newWorkspace(workers int) workspace { return workspace{par.New(workers), new(mem.Arena)} }

func (ws workspace) close() {
	ws.Close()
	ws.release()
}

// stage returns a workspace with the same workers, and scratch of its own to release.
func (ws workspace) stage() workspace { return workspace{ws.Pool, new(mem.Arena)} }

func (ws workspace) release() { ws.arena.Release() }

// passGrain is the number of elements in a task of a pass over an array.
const passGrain = 1 << 16

// zeros returns n zeros that last until ws is released.
func (ws workspace) zeros[T mem.Number](n int) []T {
	s := ws.arena.Borrow[T](n)
	par.Clear(ws.Pool, s)
	return s
}

// perWorker holds a value for each worker, made when it is first needed.
type perWorker[S any] struct {
	made  []*S
	make  func(workspace) *S
	arena *mem.Arena
}

func newPerWorker[S any](ws workspace, f func(workspace) *S) perWorker[S] {
	return perWorker[S]{make([]*S, ws.Workers()), f, ws.arena}
}

func (w perWorker[S]) get(worker int) *S {
	if w.made[worker] == nil {
		w.made[worker] = w.make(workspace{arena: w.arena})
	}
	return w.made[worker]
}
