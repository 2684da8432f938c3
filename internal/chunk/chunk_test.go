package chunk

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
)

func numberedLines(text []byte, lo, hi int) []byte {
	for i := lo; i < hi; i++ {
		text = append(strconv.AppendInt(text, int64(i+1), 10), '\n')
	}
	return text
}

func TestBlocksComeInOrderWithTheirLines(t *testing.T) {
	const n = 500_000
	var written, read bytes.Buffer
	if err := Write(&written, n, 777, numberedLines); err != nil {
		t.Fatal(err)
	}
	want := numberedLines(nil, 0, n)
	err := Read(&written, 1, WholeLines, func(first *int, b Block) (err error) {
		line, _, _ := bytes.Cut(b.Text, []byte{'\n'})
		*first, err = strconv.Atoi(string(line))
		return err
	}, func(first *int, b Block) error {
		if read.Write(b.Text); *first != b.Line {
			t.Errorf("line %d is numbered %d", *first, b.Line)
		}
		return nil
	})
	if err != nil || !bytes.Equal(read.Bytes(), append(want, '\n')) {
		t.Errorf("the text does not read back: %v", err)
	}
}

func TestErrorsStopTheStream(t *testing.T) {
	text, broken := strings.Repeat("line\n", blockSize), errors.New("broken")
	accept := func(*int, Block) error { return nil }
	r := io.MultiReader(strings.NewReader(text), iotest.ErrReader(broken))
	if err := Read(r, 1, WholeLines, accept, accept); !errors.Is(err, broken) {
		t.Errorf("Read returns %v, not its reader's error", err)
	}
	closed, w := io.Pipe()
	_ = closed.CloseWithError(broken)
	if err := Write(w, 1<<30, 10, numberedLines); !errors.Is(err, broken) {
		t.Errorf("Write returns %v, not its writer's error", err)
	}
}
