package column

// TypeCounts counts sampled cells by their types.
type TypeCounts [TypeStruct + 1]int

// Merged is the type that holds all the cells.
func (c *TypeCounts) Merged() (merged Type) {
	for kind, count := range c {
		if count > 0 {
			merged = merged.Merge(Type(kind))
		}
	}
	return merged
}

// Mostly is Field.Mostly for cells of which no other type holds all.
func (c *TypeCounts) Mostly() Type {
	total := 0
	for _, count := range c {
		total += count
	}
	switch {
	case 2*(c[TypeInt]+c[TypeFloat]) > total:
		return TypeFloat
	case 2*(c[TypeDate]+c[TypeTimestamp]) <= total:
		return TypeUnknown
	case c[TypeTimestamp] > 0:
		return TypeTimestamp
	}
	return TypeDate
}
