package main

import (
	"fmt"
	"slices"
	"strings"
)

func typeScript(schemas map[string]*schema, names []string) string {
	n := notation{
		scalars:    map[string]string{"string": "string", "integer": "number", "number": "number", "boolean": "boolean", "null": "null"},
		enumFormat: "%s", enumSeparator: " | ", listFormat: "Array<%s>", mappingFormat: "Record<string, %s>",
	}
	out := &strings.Builder{}
	fmt.Fprintf(out, "// %s\n", header)
	for _, name := range names {
		s := schemas[name]
		if s.Properties == nil {
			fmt.Fprintf(out, "\nexport type %s = %s;\n", name, n.typeOf(s))
			continue
		}
		fmt.Fprintf(out, "\nexport interface %s {\n", name)
		for _, field := range s.fields() {
			property := s.Properties[field]
			if property.Description != "" {
				fmt.Fprintf(out, "  /** %s */\n", property.Description)
			}
			if !slices.Contains(s.Required, field) {
				field += "?"
			}
			fmt.Fprintf(out, "  %s: %s;\n", field, n.typeOf(property))
		}
		out.WriteString("}\n")
	}
	return out.String()
}

func python(schemas map[string]*schema, names []string) string {
	n := notation{
		scalars:    map[string]string{"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"},
		enumFormat: "Literal[%s]", enumSeparator: ", ", listFormat: "list[%s]", mappingFormat: "dict[str, %s]",
	}
	out := &strings.Builder{}
	fmt.Fprintf(out, "# %s\n\nfrom typing import Literal, NotRequired, TypeAlias, TypedDict\n", header)
	for _, name := range names {
		s := schemas[name]
		if s.Properties == nil {
			fmt.Fprintf(out, "\n\n%s: TypeAlias = %s\n", name, n.typeOf(s))
			continue
		}
		fmt.Fprintf(out, "\n\nclass %s(TypedDict):\n", name)
		for _, field := range s.fields() {
			property := s.Properties[field]
			annotation := n.typeOf(property)
			if !slices.Contains(s.Required, field) {
				annotation = "NotRequired[" + annotation + "]"
			}
			fmt.Fprintf(out, "    %s: %s\n", field, annotation)
			if property.Description != "" {
				fmt.Fprintf(out, "    \"\"%q\"\"\n", property.Description)
			}
		}
	}
	return out.String()
}
