package compat

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const project = "github.com/espejo-replica/espejo/"

// goAPI has a line for each exported name of each package that another module can import.
func goAPI(t *testing.T) (lines []string) {
	t.Helper()
	compiled := map[string]string{}
	for _, line := range goList(t, "{{if .GoFiles}}{{.ImportPath}} {{.Name}}{{end}}", "work") {
		if path, name, _ := strings.Cut(line, " "); name != "main" && !regexp.MustCompile(`/(internal|deploy|tests)/`).MatchString(path) {
			compiled[path] = goList(t, "{{.Export}}", "-export", path)[0]
		}
	}
	load := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) })
	for path := range compiled {
		pkg, err := load.Import(path)
		require.NoError(t, err)
		for _, name := range pkg.Scope().Names() {
			if token.IsExported(name) {
				for _, fact := range facts(pkg.Scope().Lookup(name)) {
					lines = append(lines, "go "+strings.TrimPrefix(path, project)+" "+name+fact)
				}
			}
		}
	}
	return lines
}

func goList(t *testing.T, format string, args ...string) []string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "go", append([]string{"list", "-f", format}, args...)...).Output()
	require.NoError(t, err)
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

// facts are what a caller may rely on. An interface is one fact, since a new method breaks those who implement it.
func facts(object types.Object) []string {
	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf(" const %s = %s", spell(object.Type()), object.Val().ExactString())}
	case *types.TypeName:
		return typeFacts(object.Type())
	default:
		return []string{" " + spell(object.Type())}
	}
}

func typeFacts(named types.Type) []string {
	found := []string{" type " + spell(named.Underlying())}
	if structure, ok := named.Underlying().(*types.Struct); ok {
		found = []string{" type struct"}
		for field := range structure.Fields() {
			if field.Exported() {
				found = append(found, "."+field.Name()+" "+spell(field.Type()))
			}
		}
	}
	for receiver, typ := range map[string]types.Type{"value": named, "pointer": types.NewPointer(named)} {
		for method := range types.NewMethodSet(typ).Methods() {
			if method.Obj().Exported() {
				found = append(found, fmt.Sprintf(".%s %s, on a %s", method.Obj().Name(), spell(method.Type()), receiver))
			}
		}
	}
	return found
}

// spell leaves out a function's parameter names, which no caller depends on.
func spell(typ types.Type) string {
	if function, ok := typ.(*types.Signature); ok {
		typ = types.NewSignatureType(nil, nil, nil, unnamed(function.Params()), unnamed(function.Results()), function.Variadic())
	}
	return types.TypeString(typ, (*types.Package).Name)
}

func unnamed(tuple *types.Tuple) *types.Tuple {
	var variables []*types.Var
	for variable := range tuple.Variables() {
		variables = append(variables, types.NewParam(token.NoPos, nil, "", variable.Type()))
	}
	return types.NewTuple(variables...)
}
