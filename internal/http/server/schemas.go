package server

import (
	"reflect"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/browser"
	"github.com/tactus-auth/tactus/internal/evidence/entry"
	"github.com/tactus-auth/tactus/internal/evidence/keystrokes"
	"github.com/tactus-auth/tactus/internal/evidence/pointer"
	"github.com/tactus-auth/tactus/timeline"
)

// SDKs are generated from the API's description, so this file adds to its schemas what Go's
// types do not say.

// defineEnums must come before any schema that uses them.
func defineEnums(r huma.Registry) {
	defineEnum(r, tactus.Match, tactus.Uncertain, tactus.Mismatch, tactus.Insufficient, tactus.Learning)
	defineEnum(r, tactus.Allow, tactus.Challenge, tactus.Deny)
	defineEnum(r, tactus.Low, tactus.Normal, tactus.High)
	defineEnum(r, tactus.EventStart, tactus.EventVerdict, tactus.EventCheck, tactus.EventConfirm, tactus.EventReject, tactus.EventEnd, tactus.EventFraud, tactus.EventPaste)
	defineEnum(r,
		tactus.NoTyping, tactus.TooFewKeystrokes, tactus.TimerTooCoarse, tactus.ThinProfile, tactus.DifferentPerson, tactus.DifferentDevice,
		tactus.NewDevice, tactus.NewInputMode, tactus.WeakEvidence, tactus.TooShortToMatch, tactus.NoHoldTimes, tactus.CoarseTimer,
		tactus.TouchKeyboard, tactus.Replay, tactus.Automation, tactus.TooManyAttempts, tactus.Rejected, tactus.Relearning,
		tactus.StaleEvidence, tactus.NewBrowser, tactus.BadProof, tactus.Forced)
}

func defineEnum[T ~string](r huma.Registry, values ...T) {
	r.Map()[reflect.TypeFor[T]().Name()] = enumOf(values)
	r.RegisterTypeAlias(reflect.TypeFor[T](), reflect.TypeFor[reference[T]]())
}

// A reference stands for the schema that is named after T.
type reference[T any] struct{}

func (reference[T]) Schema(huma.Registry) *huma.Schema { return named(reflect.TypeFor[T]().Name()) }

func named(name string) *huma.Schema { return &huma.Schema{Ref: "#/components/schemas/" + name} }

func enumOf[T ~string](values []T) *huma.Schema {
	s := &huma.Schema{Type: huma.TypeString}
	for _, value := range values {
		s.Enum = append(s.Enum, string(value))
	}
	return s
}

func listOf(item *huma.Schema) *huma.Schema { return &huma.Schema{Type: huma.TypeArray, Items: item} }

func bounded(list *huma.Schema, least, most int) *huma.Schema {
	list.MinItems, list.MaxItems = &least, &most
	return list
}

func objectOf(properties map[string]*huma.Schema, required ...string) *huma.Schema {
	return &huma.Schema{Type: huma.TypeObject, Properties: properties, Required: required, AdditionalProperties: false}
}

// refineSchemas must follow every route.
func refineSchemas(r huma.Registry, channels evidence.Channels) {
	schemas := r.Map()
	schemas["Export"].Properties["presses"] = listOf(listOf(r.Schema(reflect.TypeFor[admin.KeyedPress](), true, "")))
	refineChannels(r, channels)

	// Every result has these but a window's.
	for _, name := range []string{"Result", "SessionState", "Change", "HistoryEvent"} {
		schemas[name].Required = append(schemas[name].Required, "account", "browser")
	}
	delete(schemas["Window"].Properties, "account")
	delete(schemas["Window"].Properties, "browser")
	schemas["IdentifyRequest"].Required = append(schemas["IdentifyRequest"].Required, "keys")

	delete(schemas["ErrorDetail"].Properties, "value") // withoutValues removes it
	for _, name := range []string{"ErrorModel", "ForgeryProblem"} {
		schemas[name].Properties["type"].Default = nil // or generators take it to be always there
		schemas[name].Required = []string{"status", "title", "detail"}
	}

	for _, s := range schemas {
		forbidNullLists(s)
		s.PrecomputeMessages()
	}
}

// forbidNullLists undoes huma's guess that any of Go's slices may be nil.
func forbidNullLists(s *huma.Schema) {
	if s.Type == huma.TypeArray {
		s.Nullable = false
		forbidNullLists(s.Items)
	}
	for _, property := range s.Properties {
		forbidNullLists(property)
	}
}

// An inputForm is a channel's input as a request has it, and as an export does.
type inputForm struct{ sent, exported *huma.Schema }

func defineInputForms(r huma.Registry) map[string]inputForm {
	schemas := r.Map()
	schemas["Entry"] = objectOf(map[string]*huma.Schema{
		"field": {Type: huma.TypeString, MinLength: new(1), MaxLength: new(timeline.MaxFieldBytes), Description: "Names the text that is typed on every visit."},
		"keys":  bounded(Keys{}.Schema(r), timeline.MinEntryKeys, timeline.MaxEntryKeys),
	}, "field", "keys")
	schemas["PointerStep"] = bounded(listOf(&huma.Schema{Type: huma.TypeInteger}), 3, 3)
	schemas["PointerStep"].Description = "[gap, distance, turn], as the collector makes them."
	schemas["KeystrokeRuns"] = objectOf(map[string]*huma.Schema{"runs": listOf(Keys{}.Schema(r)), "touches": Touches{}.Schema(r)}, "runs")
	schemas["DeviceExport"].Properties["touches"] = Touches{}.Schema(r)
	return map[string]inputForm{
		keystrokes.Typing: {exported: named("KeystrokeRuns")},
		keystrokes.Touch:  {exported: named("KeystrokeRuns")},
		entry.Name:        {listOf(named("Entry")), objectOf(map[string]*huma.Schema{"entries": listOf(named("Entry"))})},
		pointer.Name:      {listOf(named("PointerStep")), listOf(named("PointerStep"))},
	}
}

// refineChannels lets the input of a channel that has no form be any value.
func refineChannels(r huma.Registry, channels evidence.Channels) {
	schemas, forms := r.Map(), defineInputForms(r)
	var names, modes []string
	parts, inputs, events := map[string]*huma.Schema{}, map[string]*huma.Schema{}, &huma.Schema{}
	for _, c := range channels {
		spec := c.Spec()
		if spec.Name == browser.Name {
			continue // Browsers are listed apart from devices, and give no score.
		}
		form, known := forms[spec.Name]
		if !known {
			form = inputForm{&huma.Schema{}, &huma.Schema{}}
		}
		names, modes = append(names, spec.Name), slices.Concat(modes, spec.Modes)
		if parts[spec.Name], inputs[spec.Name] = named("Evidence"), form.exported; spec.Decode != nil {
			schemas["Sample"].Properties[spec.Field], schemas["Events"].Properties[spec.Field] = form.sent, form.sent
			events.AnyOf = append(events.AnyOf, form.exported)
		}
	}
	schemas["Channel"], schemas["Mode"], schemas["EvidenceByChannel"] = enumOf(names), enumOf(modes), objectOf(parts)
	schemas["SessionExport"].Properties["input"], schemas["DeviceExport"].Properties["events"] = objectOf(inputs), events
	for _, s := range schemas {
		for property, schema := range map[string]string{"channel": "Channel", "mode": "Mode", "evidence": "EvidenceByChannel"} {
			if s.Properties[property] != nil {
				s.Properties[property] = named(schema)
			}
		}
	}
}
