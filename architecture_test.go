package tactus_test

import (
	"os"
	"os/exec"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/tactus-auth/tactus/internal/lib/must"
)

func TestImportsFollowTheArchitecturePage(t *testing.T) {
	const module = "github.com/tactus-auth/tactus"
	table, _, _ := strings.Cut(string(must.Have(os.ReadFile("docs/architecture.md"))(t)), "\n## ")
	rows := map[string]int{}
	for row, cells := range regexp.MustCompile(`(?m)^\| ([^|(]+)`).FindAllStringSubmatch(table, -1) {
		for _, name := range regexp.MustCompile("`(.+?)`").FindAllStringSubmatch(cells[1], -1) {
			rows[path.Join(module, name[1])] = row
		}
	}
	rowOf := func(pkg string) int {
		for dir := pkg; dir == pkg || dir != module; dir = path.Dir(dir) {
			if row, listed := rows[dir]; listed {
				return row
			}
		}
		t.Fatalf("the page does not list %s", pkg)
		return 0
	}

	listing := must.Have(exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output())(t)
	for line := range strings.Lines(string(listing)) {
		packages := strings.Fields(line)
		row := rowOf(packages[0])
		for _, imported := range packages[1:] {
			if strings.HasPrefix(imported, module) && rowOf(imported) > row {
				t.Errorf("%s imports %s, which the page lists below it", packages[0], imported)
			}
		}
	}
}
