package main

// #include "transform_bridge.h"
import "C"

import (
	"encoding/json"
	"unsafe"

	"github.com/headrace/headrace/prepared"
)

//export hr_transform_recipe_from_json
func hr_transform_recipe_from_json(text *C.const_byte, size C.size_t, limits *C.const_limits, out **C.hr_transform_recipe, fault **C.hr_transform_error) C.hr_transform_code {
	return report(fault, func() error {
		bounds, err := limitsOf(limits)
		if !empty(out) {
			return errNull
		} else if err != nil {
			return err
		}
		recipe, err := prepared.ParseRecipe(view(text, size), bounds)
		if err == nil {
			*out = wrap[C.hr_transform_recipe](recipe)
		}
		return err
	})
}

//export hr_transform_analyzer_create
func hr_transform_analyzer_create(recipe *C.const_recipe, schema *C.const_schema_view, runtime *C.const_runtime, out **C.hr_transform_analyzer, fault **C.hr_transform_error) C.hr_transform_code {
	return report(fault, func() error {
		if !empty(out) || recipe == nil {
			return errNull
		}
		s, err := sessionFor(schema, runtime)
		if err != nil {
			return err
		}
		if s.analyzer, err = unwrap[*prepared.Recipe](recipe).Analyzer(s.schema, s.limits); err == nil {
			*out = wrap[C.hr_transform_analyzer](s)
		}
		return err
	})
}

//export hr_transform_analyzer_push
func hr_transform_analyzer_push(analyzer *C.hr_transform_analyzer, given *C.const_table_view, fault **C.hr_transform_error) C.hr_transform_code {
	return report(fault, func() error {
		if analyzer == nil {
			return errNull
		}
		s := unwrap[*session](analyzer)
		table, err := s.tableOf(given)
		if err != nil {
			return err
		}
		return s.analyzer.Push(s, table)
	})
}

//export hr_transform_analyzer_finalize
func hr_transform_analyzer_finalize(analyzer *C.hr_transform_analyzer, out **C.hr_transform_plan, fault **C.hr_transform_error) C.hr_transform_code {
	return report(fault, func() error {
		if !empty(out) || analyzer == nil {
			return errNull
		}
		s := unwrap[*session](analyzer)
		plan, err := s.analyzer.Finalize(s)
		if err == nil {
			*out = wrapPlan(plan)
		}
		return err
	})
}

//export hr_transform_plan_import
func hr_transform_plan_import(file *C.const_byte, size C.size_t, runtime *C.const_runtime, out **C.hr_transform_plan, fault **C.hr_transform_error) C.hr_transform_code {
	return report(fault, func() error {
		if !empty(out) {
			return errNull
		}
		s, err := newSession(runtime)
		if err != nil {
			return err
		}
		plan, err := prepared.Import(view(file, size), s.limits)
		if err == nil {
			*out = wrapPlan(plan)
		}
		return err
	})
}

func wrapPlan(plan *prepared.Plan) *C.hr_transform_plan {
	wrapped := wrap[C.hr_transform_plan](plan)
	text := func(s string) (*C.uint8_t, C.size_t) {
		return (*C.uint8_t)(unsafe.Pointer(C.CString(s))), C.size_t(len(s))
	}
	for which, document := range [][]byte{plan.InputSchemaJSON(), plan.OutputSchemaJSON()} {
		var fields []prepared.Field
		_ = json.Unmarshal(document, &fields) // the plan wrote it
		views := allocate[C.hr_field_view_v1](len(fields))
		for i, f := range fields {
			v := &views[i]
			v.abi_version, v.struct_size = abiVersion, C.sizeof_hr_field_view_v1
			v.id_utf8, v.id_bytes = text(f.ID)
			v.name_utf8, v.name_bytes = text(f.Name)
			for code, dtype := range dtypes() {
				if dtype == f.DType {
					v.dtype = code
				}
			}
		}
		wrapped.schemas[which] = C.hr_transform_schema{count: C.size_t(len(views)), fields: &views[0]}
	}
	return wrapped
}

// give hands out bytes that are made from a plan.
func give(plan *C.hr_transform_plan, limits *C.hr_transform_limits_v1, out **C.uint8_t, size *C.size_t, write func(*prepared.Plan, prepared.Limits) ([]byte, error)) error {
	if hasSize := empty(size); !empty(out) || !hasSize || plan == nil {
		return errNull
	}
	bounds, err := limitsOf(limits)
	if err != nil {
		return err
	}
	data, err := write(unwrap[*prepared.Plan](plan), bounds)
	if err == nil {
		*out, *size = (*C.uint8_t)(unsafe.Pointer(C.CString(string(data)))), C.size_t(len(data))
	}
	return err
}

//export hr_transform_plan_export
func hr_transform_plan_export(plan *C.const_transform_plan, limits *C.const_limits, out **C.uint8_t, size *C.size_t, fault **C.hr_transform_error) C.hr_transform_code {
	return report(fault, func() error { return give(plan, limits, out, size, (*prepared.Plan).Export) })
}

var errWhich = invalid("which must be 1 for the input or 2 for the output")

//export hr_transform_plan_schema_json
func hr_transform_plan_schema_json(plan *C.const_transform_plan, which C.uint32_t, limits *C.const_limits, out **C.uint8_t, size *C.size_t, fault **C.hr_transform_error) C.hr_transform_code {
	return report(fault, func() error {
		return give(plan, limits, out, size, func(p *prepared.Plan, _ prepared.Limits) ([]byte, error) {
			switch which {
			case C.HR_TRANSFORM_SCHEMA_INPUT:
				return p.InputSchemaJSON(), nil
			case C.HR_TRANSFORM_SCHEMA_OUTPUT:
				return p.OutputSchemaJSON(), nil
			}
			return nil, errWhich
		})
	})
}

//export hr_transform_plan_recipe_sha256
func hr_transform_plan_recipe_sha256(plan *C.const_transform_plan, limits *C.const_limits, hex *C.char, fault **C.hr_transform_error) C.hr_transform_code {
	return report(fault, func() error {
		if !empty(hex) || plan == nil {
			return errNull
		}
		_, err := limitsOf(limits)
		if err == nil {
			copy(view(hex, 65), unwrap[*prepared.Plan](plan).RecipeSHA256()+"\x00")
		}
		return err
	})
}

//export hr_transform_plan_schema
func hr_transform_plan_schema(plan *C.const_transform_plan, which C.uint32_t, out **C.const_schema, fault **C.hr_transform_error) C.hr_transform_code {
	return report(fault, func() error {
		if !empty(out) || plan == nil {
			return errNull
		} else if which != C.HR_TRANSFORM_SCHEMA_INPUT && which != C.HR_TRANSFORM_SCHEMA_OUTPUT {
			return errWhich
		}
		*out = &plan.schemas[which-1]
		return nil
	})
}

//export hr_transform_schema_field_count
func hr_transform_schema_field_count(schema *C.const_schema) C.size_t {
	if schema == nil {
		return 0
	}
	return schema.count
}

//export hr_transform_schema_field
func hr_transform_schema_field(schema *C.const_schema, index C.size_t, out *C.hr_field_view_v1, fault **C.hr_transform_error) C.hr_transform_code {
	return report(fault, func() error {
		if !empty(out) || index >= hr_transform_schema_field_count(schema) {
			return invalid("there is no such field")
		}
		*out = unsafe.Slice(schema.fields, schema.count)[index]
		return nil
	})
}

//export hr_transform_apply_create
func hr_transform_apply_create(plan *C.const_transform_plan, schema *C.const_schema_view, runtime *C.const_runtime, out **C.hr_transform_apply, fault **C.hr_transform_error) C.hr_transform_code {
	return report(fault, func() error {
		if !empty(out) || plan == nil {
			return errNull
		}
		s, err := sessionFor(schema, runtime)
		if err != nil {
			return err
		}
		if s.applier, err = unwrap[*prepared.Plan](plan).Apply(s.schema, s.limits); err == nil {
			*out = wrap[C.hr_transform_apply](s)
		}
		return err
	})
}

//export hr_transform_apply_run
func hr_transform_apply_run(apply *C.hr_transform_apply, given *C.const_table_view, out *C.hr_owned_dense_v1, fault **C.hr_transform_error) C.hr_transform_code {
	return report(fault, func() error {
		if !empty(out) || apply == nil {
			return errNull
		}
		s := unwrap[*session](apply)
		table, err := s.tableOf(given)
		if err == nil {
			err = s.applier.Expect(table.Rows)
		}
		if err != nil {
			return err
		}
		count := max(table.Rows, 0) * s.applier.Width()
		room := C.malloc(C.size_t(8 * count))
		result, err := s.applier.RunInto(s, table, unsafe.Slice((*float64)(room), count))
		if err != nil || count == 0 {
			C.free(room)
			room = nil
		}
		if err == nil {
			*out = C.hr_owned_dense_v1{
				abi_version: abiVersion, struct_size: C.sizeof_hr_owned_dense_v1, dtype: C.HR_VIEW_FLOAT64,
				rows: C.size_t(result.Rows), columns: C.size_t(result.Columns), data: room, data_bytes: C.size_t(8 * count),
			}
		}
		return err
	})
}
