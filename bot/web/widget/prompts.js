// What the widget itself asks below the messages: an address while the customer waits, and a rating at the end.
// `act(path, body)` tells the server, and shows what went wrong if it refuses.

function fieldForm(label, properties, save) {
  const input = el("input", properties);
  const onsubmit = (event) => {
    event.preventDefault();
    save(input.value);
  };
  return el("form", { onsubmit }, el("label", {}, label, input), el("button.save", {}, WORDS.save));
}

function emailPrompt({ email }, act) {
  // Saving an empty box withdraws the address.
  const box = { type: "email", value: email ?? "", required: !email, autocomplete: "email" };
  const save = (value) => (value === email ? form.replaceWith(saved) : act("/email", { email: value }));
  const form = el("div.prompt", {}, fieldForm(WORDS.askEmail, box, save));
  const onclick = () => {
    saved.replaceWith(form);
    form.querySelector("input").focus();
  };
  const saved = el("p.note", {}, `${WORDS.emailSaved} ${email} `, el("button", { onclick }, WORDS.edit));
  return email ? saved : form;
}

function ratingPrompt({ solved, rating, has_comment }, act) {
  const group = (kind, label, buttons) => el(`div.${kind}`, { role: "group", "aria-label": label }, el("p", {}, label), ...buttons);
  const verdicts = [true, false].map((value) => {
    const onclick = () => act("/end", { solved: value });
    return el("button", { onclick, "aria-pressed": value === solved }, value ? WORDS.yes : WORDS.no);
  });
  const stars = [1, 2, 3, 4, 5].map((value) => {
    const star = iconButton("button", "star", WORDS[`rating${value}`], () => act("/rating", { rating: value }));
    star.setAttribute("aria-pressed", value === rating);
    return star;
  });
  const comment = (text) => act("/rating", { rating, comment: text });
  return el(
    "div.prompt",
    {},
    group("verdicts", WORDS.askSolved, verdicts),
    group("stars", rating ? WORDS.rated : WORDS.askRating, stars),
    rating && !has_comment && fieldForm(WORDS.askComment, { required: true, maxLength: 2000 }, comment),
  );
}
