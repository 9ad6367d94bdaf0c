// How one message looks.

const SPEAKERS = { customer: "You", bot: "Bot", agent: "Support team" };

function messageNode({ role, text, kind, sources, created_at }) {
  const body = role === "bot" ? markdown(text) : el("div.text.plain", {}, text);
  body.dir = "auto";
  const cited = kind === "answer" && sources.length > 0 && el("div.sources", {}, ...sources.map(sourceNode));
  const byline = [SPEAKERS[role], created_at && when(new Date(created_at * 1000))].filter(Boolean).join(" · ");
  return el(
    `div.message.${role}`,
    {},
    el("span.unseen", {}, `${SPEAKERS[role]}: `),
    el("div.bubble", {}, body, cited),
    role !== "customer" && el("div.byline", { "aria-hidden": true }, byline),
  );
}

function when(date) {
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], { hour: "numeric", minute: "2-digit", ...(!today && { day: "numeric", month: "short" }) });
}

function sourceNode({ title, document, page, quote, url }) {
  const place = [title && document, page && `page ${page}`].filter(Boolean).join(" · ");
  const name = el("span.source", {}, el("b", {}, title || document), " ", el("small", {}, place));
  return el(
    "details",
    { ontoggle: ({ target }) => target.open && target.scrollIntoView({ block: "nearest" }) },
    el("summary", {}, icon("document"), el("span.unseen", {}, "Source: "), name, icon("down")),
    el("blockquote.plain", { dir: "auto" }, quote),
    url && link(url, "Open the source"),
  );
}

function draftNode({ text, problem, failed }, retry, edit) {
  const node = messageNode({ role: "customer", text });
  const action = (label, onclick) => el("button", { onclick }, label);
  if (failed) {
    node.classList.add("failed");
    node.append(
      el("div.byline", { role: "alert" }, `Not sent. ${problem}`),
      el("div.byline", {}, action("Try again", retry), action("Edit", edit)),
    );
  } else if (problem) {
    node.append(el("div.byline", { role: "status" }, `${problem} Retrying…`));
  }
  return node;
}
