package demo

import (
	"fmt"

	"github.com/tactus-auth/tactus"
)

const docsURL = "https://github.com/tactus-auth/tactus/blob/main/docs/"

// A story is what the page says, and what it offers to do next. Each heading is chosen by
// the verdict before anything else, so that it cannot contradict the badge. The room
// for a heading is one line of a small phone, and that for advice is four.
type story struct {
	Heading, Advice string
	Main, Other     control
}

// A control is a link, or a button that calls the action of that name.
type control struct{ Label, Call, Link string }

var (
	tryIt     = control{Label: "Try it yourself", Call: "start"}
	watchIt   = control{Label: "Watch a simulation", Link: Path + "simulation"}
	signIn    = control{Label: "Sign in", Call: "sign-in"}
	itWasMe   = control{Label: "It was me", Call: "confirm"}
	skip      = control{Label: "Skip to the end", Call: "finish"}
	addIt     = control{Label: "Add it to your site", Call: "finish"}
	newTopic  = control{Label: "Another topic", Call: "topic"}
	toWriting = control{Label: "Skip to writing", Call: "write"}
	toFriend  = control{Label: "Hand over", Call: "invite-friend"}
)

// Story is for the template.
func (v view) Story() story {
	switch {
	case v.Phase == welcome:
		return story{
			"It knows you by your rhythm.",
			"A thief may have your password, but types and moves the mouse in their own way. Tactus goes by when and how input happens, never by what you enter.",
			tryIt, watchIt,
		}
	case v.Phase == finished:
		s := story{
			"Now add it to your site",
			"It takes one script tag and two calls from your backend. Tactus is a single program that you host, so no input goes to anyone else.",
			control{Label: "The integration guide", Link: docsURL + "integration.md"}, control{Label: "Go back", Call: "go-back"},
		}
		if v.Simulated {
			s.Other = tryIt
		}
		return s
	case v.Simulated:
		return v.simulatedStory()
	case obstacle(v.State) != "":
		return v.obstacleStory()
	case v.Phase == ownerVisits:
		return v.ownerVisitStory()
	case v.Phase == friendVisits:
		return v.friendVisitStory()
	}
	return v.writingStory()
}

func (v view) obstacleStory() story {
	retry := itWasMe
	if v.Phase.signsIn() {
		retry = control{Label: "Try again", Call: "sign-out"}
	}
	switch obstacle(v.State) {
	case tactus.TimerTooCoarse:
		return story{
			"This browser's timer is too coarse",
			"It rounds times so much that everyone's rhythm looks alike, as some privacy settings do. Tactus will not guess. Try another browser, or watch the simulation.",
			watchIt, skip,
		}
	case tactus.Automation:
		return story{"This reads as a program", "The input is too fast or too even for a person, or a program controls this browser. Tactus learns nothing from it.", watchIt, retry}
	}
	return story{"This reads as a recording", "Tactus has seen these timings before, and nobody repeats themselves so exactly. It learns nothing from them.", retry, watchIt}
}

func (v view) ownerVisitStory() story {
	const enough = 5 // sign-ins, after which more help little
	again := control{Label: "Sign in again", Call: "sign-out"}
	switch signedOut := v.Token == ""; {
	case signedOut && v.SignIns == 0:
		return story{
			"Sign in for the first time",
			"Type your email address, or any text that your fingers know by heart. It stays in this page: Tactus gets only the times at which keys went down and up.",
			signIn, toWriting,
		}
	case signedOut && v.SignIns < tactus.MinEntries:
		return story{"Sign in once more", "Type the same text, as you usually would. Two sign-ins are enough for Tactus to judge the third.", signIn, toWriting}
	case signedOut:
		return story{"Now nobody vouches for you", "To the site, this could be anyone with your password. Type the same text, and see what your rhythm says.", signIn, toWriting}
	case v.Vouched && v.State.Verdict == tactus.Learning:
		return story{
			fmt.Sprintf("Learning sign-in %d of %d", v.SignIns+1, tactus.MinEntries),
			"A site would have asked for a second factor, so Tactus takes this to be you. It learns your rhythm, your mouse and this browser.",
			again, watchIt,
		}
	case v.State.Verdict == tactus.Match:
		return story{"It knew you", "The site can let you in with no second factor. Now see whether a friend who knows your password gets the same welcome.", toFriend, again}
	}
	s := story{
		"Not sure that this is you",
		"A site would ask for a second factor. Going on stands for passing it, so this sign-in is learnt too. Tactus is much surer after five.",
		again, toFriend,
	}
	if v.State.Verdict == tactus.Mismatch {
		s.Heading = "This reads as someone else"
		s.Advice = "A slip or a pause can do that while the profile is new. A site would ask for a second factor, and going on stands for passing it."
	} else if v.SignIns+1 >= enough {
		s.Main, s.Other = toFriend, again
	}
	return s
}

func (v view) friendVisitStory() story {
	next, again := control{Label: "Next: longer writing", Call: "write"}, control{Label: "Let them try again", Call: "sign-out"}
	switch v.State.Verdict {
	case "":
		return story{
			"Let a friend sign in as you",
			"They have your password, your browser and your keyboard. Tactus is not told. On your own? Type it with one hand.",
			signIn, toWriting,
		}
	case tactus.Mismatch:
		return story{"It knew that was not you", "The password was right and the browser was yours, but the rhythm was not. The site asks for a second factor, which a thief does not have.", next, again}
	case tactus.Match:
		return story{"It took your friend for you", "That can happen, most often while a profile is new. Tactus is a risk signal, not a password. More input tells people apart better.", next, again}
	}
	return story{"Not sure, so not let in", "No evidence is never a match. The rhythm did not show that this is you, so the site asks for a second factor, which a thief does not have.", next, again}
}

func (v view) writingStory() story {
	handOver := control{Label: "Mark the handover", Call: "hand-over"}
	switch verdict := v.State.Verdict; {
	case v.Phase == enrolling && verdict == tactus.Learning:
		return story{
			"Your turn: write for a minute",
			"Free typing lets Tactus keep watch after the sign-in. Write as you usually do, and leave the mistakes in. Pasting and dictation do not count.",
			newTopic, skip,
		}
	case v.Phase == enrolling:
		return story{"Learning has stopped", "Tactus can no longer take this typing for the owner's: the rhythm or the keyboard changed, or too long has passed. If it was you, say so and type on.", itWasMe, skip}
	case verdict == tactus.Mismatch && v.Phase == friendWrites:
		return story{"It noticed the change of hands", caughtAdvice, addIt, itWasMe}
	case verdict == tactus.Mismatch:
		return story{"This reads as someone else", "A site would now ask for a second factor, and no more typing can clear that. If it was you after all, say so, and Tactus learns from what you type next.", addIt, itWasMe}
	case verdict == tactus.Learning:
		return story{"Learning how you type now", "You passed the second factor, so the site lets you go on. Type a few sentences more, and Tactus will judge again.", newTopic, skip}
	case v.Phase == friendWrites && verdict == tactus.Match:
		return story{"Friend's turn: still reads as you", friendAdvice, newTopic, skip}
	case v.Phase == friendWrites:
		return story{"Friend's turn: not sure who this is", friendAdvice, newTopic, skip}
	case verdict == tactus.Match:
		return story{"It knows you. Pass the keyboard", "Let a friend carry on, as if you had left your desk. Marking the handover only draws a line on the chart: Tactus is not told.", handOver, skip}
	case verdict == tactus.Uncertain:
		return story{"Not sure who this is. Keep typing", "A match takes steady evidence, over 50 keystrokes or more. If none comes, say that it was you, which stands for a second factor.", handOver, itWasMe}
	}
	return story{"Keep typing, and it will judge", "This session could be anyone's, like one opened with a stolen cookie. Only your typing can show that it is yours.", handOver, skip}
}

const (
	caughtAdvice = "Same session, same browser, same keyboard, and nothing told Tactus of the handover. The rhythm alone gave it away, so the site asks for a second factor."
	friendAdvice = "Let them write a few sentences. Your own keyboard is the hardest test: a friend who types much like you can take minutes to notice, or pass."
)

func (v view) simulatedStory() (s story) {
	verdict := v.State.Verdict
	switch {
	case v.Vouched:
		s = story{Heading: "Tactus learns an owner", Main: control{Label: "Next: the owner returns"}}
		s.Advice = "Five short visits, each with a second factor. These people are made up, and picked because they show it clearly. The mouse is fitted to a made-up site."
	case v.Phase == ownerVisits:
		s = story{Heading: "The owner returns", Main: control{Label: "Next: a thief"}}
		s.Advice = "This time there is no second factor: just a sign-in, some clicks and 30 keystrokes. Each adds its evidence."
	case v.Phase == friendVisits:
		s = story{Heading: "A thief has the password", Main: control{Label: "Next: longer writing"}}
		s.Advice = "The same visit, by another person on another computer. The password is right, so most sites would let them in."
	case v.Phase == ownerWrites:
		s = story{Heading: "The owner writes", Main: control{Label: "Next: the takeover"}}
		s.Advice = "Tactus keeps watch after the sign-in, and judges afresh every 25 keystrokes. Soon the owner will leave the desk unlocked."
	default:
		s = story{Heading: "A stranger takes the keyboard", Main: control{Label: "Add it to your site"}}
		s.Advice = "Same session, same browser, same keyboard. Nothing tells Tactus of the handover."
	}
	switch {
	case v.Phase == ownerVisits && verdict == tactus.Match:
		s.Heading = "It knows the owner"
	case v.Phase == friendVisits && verdict == tactus.Mismatch:
		s.Heading = "Right password, wrong person"
	case v.Phase == friendWrites && verdict == tactus.Mismatch:
		s.Heading, s.Advice = "It noticed the change of hands", caughtAdvice
	}
	if s.Main.Link, s.Other = v.Next, tryIt; v.Playing {
		s.Main = control{Call: "pause"}
	}
	return s
}
