package mem

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestCheck(t *testing.T) {
	if err := Check("a small job", 1e6); err != nil {
		t.Error(err)
	}
	if got := fmt.Sprint(Check("the job", 2.5e15)); !strings.HasPrefix(got, "the job needs about 2.5 PB of memory") {
		t.Errorf("got %q", got)
	}
}

func TestAppend(t *testing.T) {
	var got, want []int32
	for i := range int32(100) {
		var err error
		if got, err = Append(got, []int32{i, -i}, 50); err != nil {
			t.Fatal(err)
		}
		if want = append(want, i, -i); !slices.Equal(got, want) || len(got) <= 50 && cap(got) != 50 {
			t.Fatalf("got %v with capacity %d, want %v", got, cap(got), want)
		}
	}
}
