package surface_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"
)

func goNames(t *testing.T) (lines []string) {
	for _, path := range glob(t, "*.go", "tablefn/*.go", "prepared/*.go") {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for _, decl := range file.Decls {
			lines = append(lines, prefixed(file.Name.Name+".", goDeclaration(decl))...)
		}
	}
	return lines
}

func goDeclaration(decl ast.Decl) (lines []string) {
	switch d := decl.(type) {
	case *ast.FuncDecl:
		name := d.Name.Name
		if d.Recv != nil {
			name = strings.TrimPrefix(types.ExprString(d.Recv.List[0].Type), "*") + "." + name
		}
		if d.Name.IsExported() && token.IsExported(name) {
			lines = append(lines, name+" "+types.ExprString(d.Type))
		}
	case *ast.GenDecl:
		var values []ast.Expr // a constant with no value repeats the one before
		for position, spec := range d.Specs {
			switch s := spec.(type) {
			case *ast.TypeSpec:
				lines = append(lines, goType(s)...)
			case *ast.ValueSpec:
				if s.Values != nil {
					values = s.Values
				}
				for i, name := range s.Names {
					line := name.Name + " " + d.Tok.String()
					if d.Tok == token.CONST {
						line += " = " + strings.ReplaceAll(types.ExprString(values[i]), "iota", fmt.Sprint(position))
					}
					if name.IsExported() {
						lines = append(lines, line)
					}
				}
			}
		}
	}
	return lines
}

func goType(s *ast.TypeSpec) []string {
	if !s.Name.IsExported() {
		return nil
	}
	kind, members := types.ExprString(s.Type), &ast.FieldList{}
	switch typ := s.Type.(type) {
	case *ast.StructType:
		kind, members = "struct", typ.Fields
	case *ast.InterfaceType:
		kind, members = "interface", typ.Methods
	}
	lines := []string{s.Name.Name + " type " + kind}
	for _, member := range members.List {
		typ := types.ExprString(member.Type)
		if member.Names == nil && token.IsExported(typ) {
			lines = append(lines, s.Name.Name+"."+typ+" embedded")
		}
		for _, name := range member.Names {
			if name.IsExported() {
				lines = append(lines, s.Name.Name+"."+name.Name+" "+typ)
			}
		}
	}
	return lines
}
