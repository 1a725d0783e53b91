export const topics = [
  "Describe your way to work",
  "Explain how to cook a meal",
  "What did you do last Sunday?",
  "Describe the room you are in",
  "Where would you like to go?",
  "What is your oldest memory?",
];
