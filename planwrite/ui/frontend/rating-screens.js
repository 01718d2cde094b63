// The screens that a rater sees. Each takes what the server sent, and `go(action, details)`.
// A pair also takes the answers `ticked` so far, `keep(answers)`, and the `signal` of its end.

import { button, element } from "./dom.js";

const CHOICES = { a: "Story A", equal: "Equal", b: "Story B" };
const GRADES = { "much-a": "A much better", "slightly-a": "A slightly better", equal: "Equal", "slightly-b": "B slightly better", "much-b": "B much better" };
const GRADE_SHORTCUTS = { 1: "much-a", 2: "slightly-a", 3: "equal", e: "equal", 4: "slightly-b", 5: "much-b" };
const SHORTCUTS = { 1: "a", a: "a", 2: "equal", e: "equal", 3: "b", b: "b" };

const heading = (text) => element("h1", { tabindex: -1 }, text);
const prose = (text) => text.split(/\n\s*\n/).map((paragraph) => element("p", {}, paragraph));

function storyPair(texts) {
  const card = (text, index) =>
    element("article", {}, element("h2", {}, `Story ${"AB"[index]}`), prose(text));
  return element("div.stories", {}, texts.map(card));
}

// The example is model-written.
function example() {
  return element(
    "section.example",
    {},
    element("h3", {}, "An example, for the title “The Umbrella”"),
    storyPair([
      "Jo forgot her umbrella on the bus. It poured all the way home. Next morning the driver held it out to her, still dry.",
      "Jo went to the shop. Jo bought a hat. Jo went to the shop and was happy to buy a fish.",
    ]),
    element("p", {}, "Story A keeps to its title and its events follow on. Story B wanders and repeats itself, so Story A is the better on most questions."),
  );
}

function welcome({ consent, instructions, items, practice, mayStop }, go) {
  const length = `You will be shown up to ${items} ${items === 1 ? "pair" : "pairs"} of stories.`;
  return [
    heading("Compare short stories"),
    element("h3", {}, "Taking part"),
    ...prose(consent),
    element("h3", {}, "What to do"),
    ...prose(instructions),
    element("p", {}, length, mayStop && " You can finish after any of them.", practice > 0 && ` Before that, you get ${practice} to practise on.`),
    example(),
    button("I agree: start", () => go("consent"), ".primary"),
  ];
}

function pair({ ticket, title, stories, questions, graded, reasons, longest, instructions, practice, done, items, mayStop }, go, { ticked, keep, signal }) {
  const groups = questions.map((question, index) =>
    element(
      graded[index] ? "div.question.graded" : "div.question",
      { role: "radiogroup", "aria-labelledby": `question-${index}` },
      element("span", { id: `question-${index}` }, question),
      element(
        "div.options",
        {},
        Object.entries(graded[index] ? GRADES : CHOICES).map(([value, label]) =>
          element("label", {}, element("input", { type: "radio", name: `q${index}`, value, checked: ticked[index] === value }), label),
        ),
      ),
    ),
  );
  const reason = reasons !== "none" && element("textarea", { rows: 2, maxlength: longest }, ticked[questions.length]);
  const lacksReason = () => reasons === "required" && !reason.value.trim();
  const sheet = () => ({ ticket, answers: groups.map(answerOf), reason: reason ? reason.value : "" });
  const missing = element("p.alert", { role: "alert" });
  const submit = element("button.primary", {}, "Submit");
  const answerOf = (group) => group.querySelector(":checked")?.value;

  function onchange() {
    missing.textContent = "";
    keep([...groups.map(answerOf), sheet().reason]);
  }

  function finish() {
    const answers = groups.map(answerOf);
    if (answers.every(Boolean) && !lacksReason()) return go("finish", sheet());
    if (!answers.some(Boolean) && !sheet().reason) return go("finish");
    missing.replaceChildren(
      "This pair is only partly answered. Answer the rest for it to count.",
      button("Finish without it", () => go("finish")),
    );
  }

  function onsubmit(event) {
    event.preventDefault();
    const blank = groups.find((group) => !answerOf(group));
    if (!blank && !lacksReason()) return go("submit", sheet());
    missing.textContent = blank ? "Answer every question before you submit." : "Give a reason, in a few words, before you submit.";
    (blank?.querySelector("input") ?? reason).focus();
  }

  function onkeydown(event) {
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const [target] = event.composedPath();
    if (event.key === "Enter" && !target.closest("a, button, input, summary")) return onsubmit(event);
    const group = target.closest(".question") ?? groups.find((g) => !answerOf(g));
    const choice = (graded[groups.indexOf(group)] ? GRADE_SHORTCUTS : SHORTCUTS)[event.key.toLowerCase()];
    if (!choice || !group || target === reason) return;
    event.preventDefault(); // The key must not be typed into the reason that gets the focus.
    group.querySelector(`[value=${choice}]`).click();
    (groups[groups.indexOf(group) + 1]?.querySelector(":checked, input") ?? (reason || submit)).focus();
  }

  // A click can put the focus anywhere. A preview shares its page, and takes only its own keys.
  if (signal) document.addEventListener("keydown", onkeydown, { signal });

  return element(
    "form",
    { onsubmit, onchange, oninput: onchange, autocomplete: "off", ...(!signal && { onkeydown, tabindex: -1 }) },
    element(
      "div.progress",
      {},
      element("progress", { value: done, max: items, "aria-label": "Progress" }),
      element("span", {}, practice ? `Practice ${done + 1} of ${items}` : `Pair ${done + 1} of up to ${items}`),
    ),
    heading(title),
    storyPair(stories),
    groups,
    reason && element("label.typed", {}, reasons === "required" ? "Why? A few words are enough." : "Why? You may leave this empty.", reason),
    missing,
    element(
      "div.bar",
      {},
      submit,
      element("span.keys", {}, `Keys: ${keysFor(graded)} answers and moves on; Enter submits.`),
      mayStop && button("Finish here", finish, ".quiet"),
    ),
    element("details", {}, element("summary", {}, "Instructions"), prose(instructions)),
  );
}

function keysFor(graded) {
  if (!graded.includes(true)) return "A, E or B";
  return graded.includes(false) ? "an option's number, counted from 1," : "a number from 1 to 5";
}

function feedback({ title, stories, question, given, expected, agrees, feedback }, go) {
  const labels = { ...CHOICES, ...GRADES };
  return [
    heading(agrees ? "That is our answer too" : "Our answer differs"),
    element("p", {}, `${question} You chose: ${labels[given]}. Our answer: ${labels[expected]}.`),
    ...(feedback ? prose(feedback) : []),
    button("Go on", () => go("show"), ".primary"),
    element("h3", {}, title),
    storyPair(stories),
  ];
}

function background({ when, questions, longest }, go) {
  const field = ({ question, options }, index) => {
    const name = `q${index}`;
    if (!options.length) return element("label.typed", {}, question, element("input", { name, maxlength: longest }));
    const option = (value, label = value) => element("label", {}, element("input", { type: "radio", name, value }), label);
    return element(
      "div.question.graded",
      { role: "radiogroup", "aria-labelledby": `question-${index}` },
      element("span", { id: `question-${index}` }, question),
      element("div.options", {}, options.map((value) => option(value)), option("", "Prefer not to say")),
    );
  };

  function onsubmit(event) {
    event.preventDefault();
    const answers = new FormData(event.target);
    go("tell", { when, background: questions.map((_, index) => answers.get(`q${index}`) ?? "") });
  }

  return element(
    "form",
    { onsubmit, autocomplete: "off" },
    heading(when === "first" ? "Before you begin" : "Before you go"),
    element("p", {}, "You may pass over any of these questions."),
    questions.map(field),
    element("div.bar", {}, element("button.primary", {}, "Go on")),
  );
}

function finished({ code, rater, done, returnUrl, more }, go) {
  return [
    heading("Thank you"),
    element("p", {}, `Your answers on ${done} ${done === 1 ? "pair" : "pairs"} are saved, as rater ${rater}. Your completion code is:`),
    element("p.code", {}, code),
    returnUrl && element("p", {}, element("a.return", { href: returnUrl, rel: "noreferrer" }, "Return to Prolific")),
    more && button("Rate more pairs", () => go("resume")),
  ];
}

function nothing({ closed }, go) {
  const why = closed ? "This study is not taking more answers." : "Every pair is rated or being rated just now.";
  return [
    heading("Nothing to rate"),
    element("p", {}, `Thank you for coming. ${why} If you came from Prolific, please return your submission.`),
    !closed && button("Look again", () => go("show")),
  ];
}

export const SCREENS = { welcome, background, pair, feedback, finished, nothing };
