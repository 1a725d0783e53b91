package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

// A document is as much of OpenAPI as the SDKs need.
type document struct {
	Paths      map[string]map[string]operation
	Components struct{ Schemas map[string]*schema }
}

type operation struct {
	Parameters []struct {
		Name   string
		Schema *schema
	}
}

// query returns an object with a property for each parameter.
func (o operation) query() *schema {
	s := &schema{Properties: map[string]*schema{}}
	for _, parameter := range o.Parameters {
		s.Properties[parameter.Name] = parameter.Schema
	}
	return s
}

type schema struct {
	Ref         string `json:"$ref"`
	Type        typeNames
	Description string
	Enum        []string
	Items       *schema
	Properties  map[string]*schema
	Required    []string
	Values      *schema `json:"additionalProperties"`
}

// UnmarshalJSON takes the schemas true and false for empty ones.
func (s *schema) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return nil
	}
	type plain schema
	return json.Unmarshal(data, (*plain)(s))
}

// typeNames are written as one name or as a list.
type typeNames []string

func (t *typeNames) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		data = fmt.Appendf(nil, "[%s]", data)
	}
	return json.Unmarshal(data, (*[]string)(t))
}

func (s *schema) fields() []string { return slices.Sorted(maps.Keys(s.Properties)) }

// withDependencies lists some schemas, each after those that it refers to.
func withDependencies(schemas map[string]*schema, roots []string) (names []string) {
	var visit func(*schema)
	visit = func(s *schema) {
		if s == nil {
			return
		}
		if name := path.Base(s.Ref); s.Ref != "" && !slices.Contains(names, name) {
			visit(schemas[name])
			names = append(names, name)
		}
		visit(s.Items)
		visit(s.Values)
		for _, field := range s.fields() {
			visit(s.Properties[field])
		}
	}
	for _, root := range roots {
		visit(&schema{Ref: root})
	}
	return names
}

// A notation is how a language writes types. Its formats take the inner type.
type notation struct {
	scalars                               map[string]string
	enumSeparator                         string
	enumFormat, listFormat, mappingFormat string
}

// typeOf panics at a schema that it cannot write, rather than give a looser type.
func (n notation) typeOf(s *schema) string {
	if s.Ref != "" {
		return path.Base(s.Ref)
	}
	var choices []string
	for _, name := range s.Type {
		switch {
		case name == "string" && s.Enum != nil:
			var quoted []string
			for _, value := range s.Enum {
				quoted = append(quoted, strconv.Quote(value))
			}
			choices = append(choices, fmt.Sprintf(n.enumFormat, strings.Join(quoted, n.enumSeparator)))
		case name == "array":
			choices = append(choices, fmt.Sprintf(n.listFormat, n.typeOf(s.Items)))
		case name == "object" && s.Properties == nil:
			choices = append(choices, fmt.Sprintf(n.mappingFormat, n.typeOf(s.Values)))
		default:
			choices = append(choices, n.scalars[name])
		}
	}
	if choices == nil || slices.Contains(choices, "") {
		panic(fmt.Sprintf("cannot write the type of %+v", *s))
	}
	return strings.Join(choices, " | ")
}
