// Runner is lowrank's side of the race. The script race.py starts it as one of
//
//	runner generate WORKLOAD PATH   write a seeded matrix or corpus
//	runner serve COMMAND            answer requests as workers.py describes
//
// where COMMAND is the lowrank program, which runs the jobs that start from a file.
package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/lowrank-go/lowrank/bench/workload"
	"github.com/lowrank-go/lowrank/kernels"
)

func main() {
	log.SetFlags(0)
	err := errors.New("usage: runner generate WORKLOAD PATH | runner serve COMMAND")
	switch args := os.Args[1:]; {
	case len(args) == 3 && args[0] == "generate":
		err = generate(args[1], args[2])
	case len(args) == 2 && args[0] == "serve":
		err = (&server{command: args[1]}).serve()
	}
	if err != nil {
		log.Fatal(err)
	}
}

func generate(name, path string) error {
	if kind, docs, terms, err := workload.Parse(name); err == nil && kind == "corpus" {
		var text bytes.Buffer
		lines := json.NewEncoder(&text)
		for topic, words := range workload.Corpus(docs, terms, 200) {
			if err := lines.Encode(map[string]any{"label": topic, "text": words}); err != nil {
				return err
			}
		}
		return os.WriteFile(path, text.Bytes(), 0o644)
	}
	a, err := workload.Named(name)
	if err != nil {
		return err
	}
	return save(path, a)
}

func (s *server) serve() error {
	requests := bufio.NewScanner(os.Stdin)
	for requests.Scan() {
		if err := s.answer(requests.Text()); err != nil {
			fmt.Println("error:", strings.Join(strings.Fields(err.Error()), " "))
		}
	}
	return requests.Err()
}

func (s *server) answer(line string) error {
	r, err := parse(line)
	if err != nil {
		return err
	}
	run, err := s.prepare(r)
	if err != nil {
		return err
	}
	fmt.Printf("lowrank's %v kernels under %s\n", kernels.Active(), runtime.Version())
	start := time.Now()
	write, err := run()
	seconds := time.Since(start).Seconds()
	if err == nil && r.keep {
		err = write()
	}
	if err == nil {
		fmt.Println(seconds)
	}
	return err
}
