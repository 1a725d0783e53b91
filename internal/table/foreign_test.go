package table

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tactus-auth/tactus/timeline"
)

// A foreignLog is typing as some other program writes it, and the --columns that its refusal must suggest.
type foreignLog struct{ text, columns string }

// each joins what row makes of each keystroke and the one before it.
func each(keys timeline.Segment, row func(i int, before, k timeline.Keystroke) string) string {
	var text strings.Builder
	for i, k := range keys {
		text.WriteString(row(i, keys[max(i-1, 0)], k) + "\n")
	}
	return text.String()
}

var (
	placeholder = regexp.MustCompile(`\{[a-z ]+\}`)
	dateForms   = map[string]string{"iso": time.RFC3339Nano, "sql": "2006-01-02 15:04:05.000", "clock": "15:04:05,000"}
)

func foreignLogs(keys timeline.Segment) map[string]foreignLog {
	// rows fills in a template for each keystroke.
	rows := func(template string) string {
		return each(keys, func(i int, before, k timeline.Keystroke) string {
			return placeholder.ReplaceAllStringFunc(template, func(text string) string {
				name, form, _ := strings.Cut(strings.Trim(text, "{}"), " ")
				value := map[string]float64{
					"press": k.Press, "release": k.Release, "hold": k.Hold(), "gap": k.Press - before.Press, "flight": k.Press - before.Release,
					"next": keys[min(i+1, len(keys)-1)].Press - k.Press, "n": float64(i),
					"linux": []float64{20, 35, 18, 57, 16, 22, 23}[i%7], "usb": []float64{23, 11, 8, 44, 20, 24, 12}[i%7],
				}[name]
				if layout, ok := dateForms[form]; ok {
					return time.UnixMilli(1.7e12 + int64(value)).In(time.FixedZone("", 3600)).Format(layout)
				}
				switch {
				case name == "key":
					return []string{"t", "h", "e", "Space", "q", "u", "i"}[i%7]
				case form == "ticks":
					return fmt.Sprintf("%011.0f0000", value)
				case form == "s":
					value /= 1000
				}
				return fmt.Sprint(value)
			})
		})
	}
	array := func(elements string) string { return "[\n" + strings.TrimSuffix(elements, ",\n") + "]\n" }
	return map[string]foreignLog{
		"other names":       {"id;KeyDownTime;KeyUpTime\n" + rows("{n};{press};{release}"), "press_ms=KeyDownTime,release_ms=KeyUpTime"},
		"seconds":           {"Log, March\nchar,from,to\n" + rows("{key},{press s},{release s}"), "key=char,press_ms=from:s,release_ms=to:s"},
		"holds in seconds":  {"press_ms,hold_ms\n" + rows("{press},{hold s}"), "hold_ms=hold_ms:s"},
		"only holds in ms":  {"press_ms,hold_ms\n" + rows("{press s},{hold}"), "press_ms=press_ms:s"},
		"gaps":              {"HT,FT\n" + rows("{hold},{gap}"), "hold_ms=HT,gap_ms=FT"},
		"gaps to the next":  {"HT,FT\n" + rows("{hold s},{next s}"), "hold_ms=HT:s,gap_ms=FT:s"},
		"pairs of keys":     {"key1,key2,DU.key1.key1,DD.key1.key2\n" + strings.Replace(rows("a,b,{hold s},{next s}"), ",0\n", ",0.2\n", 1), "hold_ms=dukey1key1:s,gap_ms=ddkey1key2:s:next"},
		"ticks":             {rows("636{press ticks}\t0\t{key}\n636{release ticks}\t1\t{key}"), "type=#2:0=down:1=up,key=#3,time_ms=#1:ticks"},
		"flights":           {"dwell,flight\n" + rows("{hold},{flight}"), "hold_ms=dwell,flight_ms=flight"},
		"gaps as presses":   {"press_ms,hold_ms\n" + rows("{gap},{hold}"), "gap_ms=press_ms"},
		"direction":         {"EID,key,direction,time\n" + rows("{n},{key},0,{press}\n{n},{key},1,{release}"), "type=direction:0=down:1=up,time_ms=time"},
		"named types":       {"at,what,key\n" + rows("{press},KEY_PRESS,{key}\n{release},KEY_RELEASE,{key}"), "type=what:key_press=down:key_release=up,time_ms=at"},
		"no header":         {rows("{key} KeyDown {press}\r\n{key}  KeyUp {release}\r"), "type=#2,key=#1,time_ms=#3"},
		"titled, no header": {"Exported by a logger\n\n" + rows("{press},0;{release},0"), "press_ms=#1,release_ms=#2"},
		"pandas's header":   {",0,1\n" + rows("{n},{press},{release}"), "press_ms=0,release_ms=1"},
		"JSON array":        {array(rows(" {\n" + `"down": {press}, "up": {release}, "key": "{key}]"` + "\n },")), "press_ms=down,release_ms=up"},
		"JSON pairs":        {strings.ReplaceAll(array(rows("[{press},{release}],")), "\n", ""), "press_ms=#1,release_ms=#2"},
		"ISO dates":         {"down,up\n" + rows("{press iso},{release iso}"), "press_ms=down,release_ms=up"},
		"SQL dates":         {"time,dwell\n" + rows("{press sql},{hold}"), "press_ms=time,hold_ms=dwell"},
		"times of day":      {"down;up\n" + rows("{press clock};{release clock}"), "press_ms=down,release_ms=up"},
		"Linux's codes":     {"keycode," + header + rows("{linux},{press},{release}") + "42,5,90\n", "keycode=keycode:linux"},
		"USB's codes":       {"keycode," + header + rows("{usb},{press},{release}"), "key=keycode"},
	}
}

var suggestion = regexp.MustCompile(`The columns are .+; try --columns '?([^']+)'?$`)

// fromZero starts a sample's clock at its first press, and rounds to a tenth of a millisecond.
func fromZero(t timeline.Timeline) timeline.Timeline {
	start := t.Segments[0][0].Press
	return t.Map(func(k timeline.Keystroke) timeline.Keystroke {
		return timeline.Keystroke{Press: math.Round(10*(k.Press-start)) / 10, Release: math.Round(10*(k.Release-start)) / 10}
	})
}

func TestARefusalSuggestsColumnsThatRead(t *testing.T) {
	for _, n := range []int{40, 1500} { // The second is more than a preview and a window.
		keys := typing(1, n, 1000)
		for name, log := range foreignLogs(keys) {
			t.Run(fmt.Sprint(name, "/", n), func(t *testing.T) {
				_, _, err := readText(log.text, "")
				found := suggestion.FindStringSubmatch(fmt.Sprint(err))
				if found == nil || found[1] != log.columns {
					t.Fatalf("got %v, want a refusal that suggests %s", err, log.columns)
				}
				got, report := mustRead(t, log.text, log.columns)
				if report.Doubt != "" {
					t.Error(report)
				}
				got[0].Timeline, got[0].Labels = fromZero(got[0].Timeline), nil
				wantSamples(t, got, Sample{Subject: "stdin", Timeline: fromZero(of(keys))})
			})
		}
	}
}

func TestEssaysInOneTable(t *testing.T) {
	rows := lines("a1,%s,%s,q,q", typing(1, 20, 0), 1) + lines("b2,%s,%s,q,q", typing(2, 20, 0), 1)
	if got, _ := mustRead(t, "id,down_time,up_time,down_event,up_event\n"+rows, ""); len(got) != 2 {
		t.Errorf("got %d samples", len(got))
	}
	if _, _, err := readText("student,down_time,up_time,down_event,up_event\n"+rows, ""); err == nil || !strings.Contains(err.Error(), "subject=student") {
		t.Errorf("got %v", err)
	}
}

func TestColumnsByNumberSkipAHeader(t *testing.T) {
	keys := typing(1, 30, 0)
	got, _ := mustRead(t, "Title,,\nsubject,a,b\n"+lines("ann,%s,%s", keys, 1), "press_ms=#2,release_ms=#3")
	wantSamples(t, got, Sample{Subject: "ann", Timeline: of(keys)})
}

func TestTwoPeopleAreNeverOneInSilence(t *testing.T) {
	ann, bob := typing(1, 20, 0), typing(2, 20, 0)
	rows := lines("ann,%s,%s", ann, 1) + lines("bob,%s,%s", bob, 1)
	for _, name := range []string{"user", "Participant_ID", "e-mail"} {
		_, _, err := readText(name+","+header+rows, "")
		found := suggestion.FindStringSubmatch(fmt.Sprint(err))
		if found == nil || !strings.Contains(err.Error(), "several people") {
			t.Fatalf("%s: got %v", name, err)
		}
		got, _ := mustRead(t, name+","+header+rows, found[1])
		wantSamples(t, got, Sample{Subject: "ann", Timeline: of(ann)}, Sample{Subject: "bob", Timeline: of(bob)})
	}
	for _, c := range []struct{ text, spec, doubt string }{
		{"Proband," + header + rows, "", "--columns subject=Proband"},
		{rows, "press_ms=#2,release_ms=#3", "--columns 'subject=#1,press_ms=#2,release_ms=#3'"},
		{"user," + header + rows, "subject=-", ""},
		{"user," + header + lines("ann,%s,%s", ann, 1) + "Total,,\n", "", ""},
	} {
		got, report := mustRead(t, c.text, c.spec)
		if len(got) != 1 || (report.Doubt == "") != (c.doubt == "") || !strings.Contains(report.String(), c.doubt) {
			t.Errorf("%.30q: %d samples and %v, want one and the doubt %q", c.text, len(got), report, c.doubt)
		}
	}
}

func TestDoubtsAreReported(t *testing.T) {
	keys := typing(1, 12, 0)
	twice := lines("1,%s,%s", keys, 1) + lines("2,%s,%s", typing(2, 12, 0), 1)
	for _, c := range []struct{ text, spec, doubt string }{
		{"press_ms,Ende\n" + lines("%s,%s", keys, 1), "", `without holds, though "Ende"`},
		{"press_ms,Ende\n" + lines("%s,%s", keys, 1), "release_ms=-", ""},
		{"subject," + header + "ann,100,200\nAnn,300,400\n", "", `"ann" and "Ann" count as two`},
		{"time_ms;type\n770;move\n880;move\n990;move\n1.100;move\n", "", "decimal point"},
		{"field,entry," + header + lines(",1,%s,%s", keys, 1), "", "no field"},
		{"entry," + header + twice, "subject=-", "need both"},
	} {
		if _, report := mustRead(t, c.text, c.spec); (report.Doubt == "") != (c.doubt == "") || !strings.Contains(report.String(), c.doubt) {
			t.Errorf("%.30q: got %v, want the doubt %q", c.text, report, c.doubt)
		}
	}
}

func TestRoundedTimesAreRefused(t *testing.T) {
	rounded := each(typing(1, 120, 0), func(i int, _, _ timeline.Keystroke) string {
		at := fmt.Sprint(157_903+i/15, "0000000")
		return fmt.Sprint(100+i/15, " ;", at, " ;", []string{at, at, at, at, ""}[i%5])
	})
	seconds := each(typing(1, 120, 0), func(_ int, _, k timeline.Keystroke) string {
		return "1;" + strings.Repeat(time.UnixMilli(int64(k.Press)).Format(time.DateTime)+";", 2)
	})
	for _, rows := range []string{rounded, seconds} {
		_, _, err := readText("userid;keyDown;keyUp\n"+rows, "press_ms=keyDown,release_ms=keyUp,subject=userid")
		if err == nil || !strings.Contains(err.Error(), "spreadsheet rounded") {
			t.Errorf("%.40q: got %v", rows, err)
		}
	}
}

func TestAnUnknownGapStartsASegment(t *testing.T) {
	got, _ := mustRead(t, "gap_ms,hold_ms\n-1,90\n200,80\n-1,70\n150,60\n,50\n,,\nNA,NA", "")
	wantSamples(t, got, Sample{Subject: "stdin", Timeline: of(
		timeline.Segment{{Press: 0, Release: 90}, {Press: 200, Release: 280}},
		timeline.Segment{{Press: 0, Release: 70}, {Press: 150, Release: 210}},
		timeline.Segment{{Press: 0, Release: 50}})})
}

func TestAWheelThatIsLoggedAsAButton(t *testing.T) {
	text := "record timestamp,client timestamp,button,state,x,y\n"
	var want []timeline.PointerEvent
	for i := range 30 {
		what, e := "NoButton,Move", at(float64(125*i), timeline.Move, float64(100+7*i), 200)
		if late := i - 26; late >= 0 {
			what = []string{"Left,Pressed", "Left,Released", "Scroll,Down", "Scroll,Up"}[late]
			e.Type = []timeline.PointerType{timeline.ButtonDown, timeline.ButtonUp, timeline.Scroll, timeline.Scroll}[late]
		}
		text, want = text+fmt.Sprintf("%v,%v,%s,%v,%v\n", e.Time/1000+0.002, e.Time/1000, what, e.X, e.Y), append(want, e)
	}
	const columns = "type=state,key=button,time_ms=clienttimestamp:s"
	if _, _, err := readText(text, ""); err == nil || !strings.HasSuffix(err.Error(), columns) {
		t.Errorf("got %v", err)
	}
	got, _ := mustRead(t, text, columns)
	wantSamples(t, got, Sample{Subject: "stdin", Pointer: want})
}

// wideTable writes each entry as a row, in seconds, as the CMU data set does.
func wideTable(names, cells string, entries ...timeline.Segment) string {
	for i := range entries[0] {
		if i > 0 {
			names += fmt.Sprintf(",DD.%c.%c,UD.%[1]c.%[2]c", 'z'-i+1, 'z'-i)
		}
		names += fmt.Sprintf(",H.%c", 'z'-i)
	}
	for n, keys := range entries {
		names += "\n" + fmt.Sprintf(cells, n+1)
		for i, k := range keys {
			if i > 0 {
				names += fmt.Sprintf(",%.4f,%.4f", (k.Press-keys[i-1].Press)/1000, (k.Press-keys[i-1].Release)/1000)
			}
			names += fmt.Sprintf(",%.4f", k.Hold()/1000)
		}
	}
	return names
}

func TestARowForEachEntry(t *testing.T) {
	want := Sample{Subject: "s1", Session: "1"}
	var entries []timeline.Segment
	numbered := "user" + strings.Repeat(",press-%d,release-%d", 11) + "\n"
	var order []any // as a program that sorts names would leave them
	places := []int{0, 1, 10, 2, 3, 4, 5, 6, 7, 8, 9}
	for _, i := range places {
		order = append(order, i, i)
	}
	numbered = fmt.Sprintf(numbered, order...)
	for seed := range uint64(3) {
		keys := fromZero(of(typing(seed, 11, 0))).Segments[0]
		entries, want.Entries = append(entries, keys), append(want.Entries, timeline.Entry{Field: wideField, Keys: keys})
		numbered += "s1"
		for _, i := range places {
			numbered += fmt.Sprint(",", keys[i].Press, ",", keys[i].Release)
		}
		numbered += "\n"
	}
	got, _ := mustRead(t, wideTable("subject,sessionIndex,rep", "s1,1,%d", entries...), "")
	wantSamples(t, got, want)

	want.Session = ""
	other := wideTable("user,try", "s1,%d", entries...)
	for text, columns := range map[string]string{other: "subject=user,hold_ms=H.*:s,gap_ms=DD.*:s", numbered: "subject=user,press_ms=press-*,release_ms=release-*"} {
		if _, _, err := readText(text, ""); err == nil || !strings.HasSuffix(err.Error(), "'"+columns+"'") {
			t.Errorf("got %v", err)
		}
		got, _ = mustRead(t, text, columns)
		wantSamples(t, got, want)
	}
	got, _ = mustRead(t, other, "subject=user,hold_ms=H.*:s,flight_ms=UD.*:s")
	wantSamples(t, got, want)

	entries[1] = slices.Clone(entries[1])
	entries[1][4].Release = math.NaN()
	if got, report := mustRead(t, wideTable("subject,sessionIndex,rep", "s1,1,%d", entries...), ""); len(got[0].Entries) != 2 {
		t.Errorf("with a hole in one entry, got %v", report)
	}
}
