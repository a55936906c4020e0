package jsontext

import (
	"strings"

	"github.com/headrace/headrace/internal/column"
	"github.com/headrace/headrace/internal/diag"
)

// Dotted is a field inside a nested column, named as in user.address.city or tags.0.
type Dotted struct {
	// Field has the whole dotted name.
	Field column.Field

	column int
	path   Path
}

// FindDotted resolves a name that is no column, and marks the column that it lies in as needed.
// The result is nil, with no error, unless the name starts with a nested column's.
func FindDotted(schema column.Schema, name string) (*Dotted, error) {
	index := longestPrefix(schema, name)
	if index < 0 || !schema[index].Type.IsNested() && schema[index].Children == nil {
		return nil, nil
	}
	schema.Need(index)
	d := &Dotted{Field: schema[index], column: index}
	for d.Field.Name != name {
		if err := d.descend(name); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// descend moves one level towards the name.
func (d *Dotted) descend(name string) error {
	prefix, children := d.Field.Name+".", d.Field.Children
	rest := name[len(prefix):]
	if d.Field.Type == column.TypeList {
		key, _, _ := strings.Cut(rest, ".")
		if d.path = d.path.with(key); d.path[len(d.path)-1].place < 0 {
			return diag.Usage("%q is a list, so it has no field %q", d.Field.Name, key).AtWord(name).
				WithFix("Name an item by its place from 0, as in %s0.", prefix)
		}
		if d.Field = (column.Field{}); len(children) > 0 {
			d.Field = children[0]
		}
		d.Field.Name = prefix + key
		return nil
	}
	index := longestPrefix(children, rest)
	if index < 0 {
		var known []string
		for _, child := range children {
			known = append(known, prefix+child.Name)
		}
		err := diag.Unknown("column", name, known)
		return err.WithFix("%s A key that the sample lacks is declared on the input codec, with types=%s:string.", err.Fix, diag.Shorten(name))
	}
	d.path, d.Field = d.path.with(children[index].Name), children[index].Named(prefix+children[index].Name)
	return nil
}

// longestPrefix returns the field whose name is all of a dotted name or most of its start, or -1.
func longestPrefix(fields []column.Field, name string) int {
	best := -1
	for i := range fields {
		rest, found := strings.CutPrefix(name, fields[i].Name)
		if found && (rest == "" || rest[0] == '.') && (best < 0 || len(fields[i].Name) > len(fields[best].Name)) {
			best = i
		}
	}
	return best
}

// Cells returns the field's cell in each row, which is absent where the path leads nowhere.
func (d *Dotted) Cells(b *column.Batch) column.Vector {
	parents, out := b.Cells(d.column), column.NewBuilder(b.Arena, b.Len)
	var buf []byte
	for row := range b.Len {
		d.path.Find(FromCell(parents.At(row)), &buf).Put(out, row)
	}
	return out.Vector
}

// Declare gives the field of a dotted name a type, and adds it if it is new. It reports whether
// the name lies in a column of objects.
func Declare(fields []column.Field, name string, stated column.Type) bool {
	index := longestPrefix(fields, name)
	if index < 0 || fields[index].Name == name {
		return false
	}
	parent := &fields[index]
	if parent.Type != column.TypeStruct && (parent.Type == column.TypeList || parent.Children == nil) {
		return false
	}
	rest := name[len(parent.Name)+1:]
	if !Declare(parent.Children, rest, stated) {
		parent.Children, _ = column.Schema(parent.Children).With(nest(rest, parent.Children, stated))
	}
	return true
}

// nest returns the field of a name, with a level for each dot unless a sibling has that very name.
func nest(name string, siblings column.Schema, stated column.Type) column.Field {
	key, rest, deeper := strings.Cut(name, ".")
	if !deeper || siblings.Index(name) >= 0 {
		return column.Field{Name: name, Type: stated}
	}
	return column.Field{Name: key, Type: column.TypeStruct, Children: []column.Field{nest(rest, nil, stated)}}
}
