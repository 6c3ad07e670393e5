package store

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string) *Store {
	t.Helper()
	s, err := Open(t.Context(), dir)
	must(t, err)
	return s
}

// crashed returns a copy of an open store's folder, as a crash would leave it.
func crashed(t *testing.T, dir string) string {
	t.Helper()
	copied := t.TempDir()
	must(t, os.CopyFS(copied, os.DirFS(dir)))
	return copied
}

func TestChangesSurviveACrash(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	defer s.Close()
	const awkward = `it's"; DROP TABLE objects; --\`
	must(t, Apply(t.Context(), s, "word", map[string]*string{"a": new("1"), "b": new("2"), awkward: new(awkward + "\x00")}))
	must(t, Apply(t.Context(), s, "word", map[string]*string{"a": nil, "b": new("3")}))
	must(t, Apply(t.Context(), s, "other", map[string]*string{"b": new("4")}))

	again := open(t, crashed(t, dir))
	defer again.Close()
	got, err := Load[string](t.Context(), again, "word")
	must(t, err)
	if diff := cmp.Diff(map[string]*string{"b": new("3"), awkward: new(awkward + "\x00")}, got); diff != "" {
		t.Error(diff)
	}
}

func TestFolderInUseIsRefused(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	if _, err := Open(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "another server") {
		t.Errorf("got %v", err)
	}
	must(t, s.Close())
	must(t, open(t, dir).Close())
}

func TestNewerFormatIsRefusedUntouched(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	defer s.Close()
	must(t, s.file.Update(t.Context(), "UPDATE format SET version = version + 1"))
	// The change is still in the log, which opening for writing would fold into the file.
	dir = crashed(t, dir)
	before := contents(t, dir)
	if _, err := Open(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "format version 2") {
		t.Errorf("got %v", err)
	}
	if !cmp.Equal(before, contents(t, dir)) {
		t.Error("the folder changed")
	}
}

func contents(t *testing.T, dir string) map[string]string {
	paths, err := filepath.Glob(filepath.Join(dir, "*", "*"))
	must(t, err)
	files := map[string]string{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		must(t, err)
		files[path] = string(data)
	}
	return files
}
